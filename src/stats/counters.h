/* Counters come in sheets: a row for each component of one kind, a column for each counter. */
#pragma once

#include "config/config.h"

enum stall {
#define STALL(NAME, key, meaning) STALL_##NAME,
#include "stats/stalls.def"
#undef STALL
    STALL_COUNT
};

/* clang-format off */
#define SM(NAME, ...) SM_##NAME,
enum {
#include "stats/counters.def"
    SM_COLUMNS
};
#undef SM
#define L2(NAME, ...) L2_##NAME,
enum {
#include "stats/counters.def"
    L2_COLUMNS
};
#undef L2
#define DRAM(NAME, ...) DRAM_##NAME,
enum {
#include "stats/counters.def"
    DRAM_COLUMNS
};
#undef DRAM
#define BANK(NAME, ...) BANK_##NAME,
enum {
#include "stats/counters.def"
    BANK_COLUMNS
};
#undef BANK
#define GPU(NAME, ...) GPU_##NAME,
enum {
#include "stats/counters.def"
    GPU_COLUMNS
};
#undef GPU
#define CURVE(NAME, ...) CURVE_##NAME,
enum {
#include "stats/counters.def"
    CURVE_COLUMNS
};
#undef CURVE
#define INSTRUCTION(NAME, ...) INSTRUCTION_##NAME,
enum {
#include "stats/counters.def"
    INSTRUCTION_COLUMNS
};
#undef INSTRUCTION
#define TIMELINE(NAME, ...) TIMELINE_##NAME,
enum {
#include "stats/counters.def"
    TIMELINE_COLUMNS
};
#undef TIMELINE
/* clang-format on */

/* The model finds these by their distance from the first, so nothing may come between them. */
#define IN_A_ROW(first, last, count) static_assert((last) - (first) + 1 == (count))
IN_A_ROW(SM_SHARED_LOADS, SM_SHARED_ATOMICS, 3);
IN_A_ROW(SM_SHARED_LOAD_BYTES, SM_SHARED_ATOMIC_BYTES, 3);
IN_A_ROW(SM_SHARED_LOAD_CONFLICTS, SM_SHARED_ATOMIC_CONFLICTS, 3);
IN_A_ROW(SM_GLOBAL_LOADS, SM_GLOBAL_ATOMICS, 3);
IN_A_ROW(SM_GLOBAL_READ_SECTORS, SM_GLOBAL_ATOMIC_SECTORS, 3);
IN_A_ROW(SM_LOCAL_LOADS, SM_LOCAL_STORES, 2);
IN_A_ROW(SM_LOCAL_READ_SECTORS, SM_LOCAL_WRITE_SECTORS, 2);
IN_A_ROW(SM_TMA_READ_SECTORS, SM_TMA_ATOMIC_SECTORS, 3);
IN_A_ROW(SM_SENT_READ_SECTORS, SM_SENT_ATOMIC_SECTORS, 3);
IN_A_ROW(L2_READ_REQUESTS, L2_ATOMIC_REQUESTS, 3);
IN_A_ROW(L2_READ_SECTORS, L2_READ_MISSES, 4);
IN_A_ROW(L2_ATOMIC_SECTORS, L2_ATOMIC_MISSES, 4);
IN_A_ROW(DRAM_READ_REQUESTS, DRAM_WRITE_REQUESTS, 2);
IN_A_ROW(DRAM_READ_SECTORS, DRAM_WRITE_SECTORS, 2);
IN_A_ROW(BANK_READ_SECTORS, BANK_WRITE_SECTORS, 2);
IN_A_ROW(TIMELINE_DRAM_READ_SECTORS, TIMELINE_DRAM_WRITE_SECTORS, 2);

/* The stages of a read that leaves an SM. Each read is counted once in every stage, with zero
 * cycles where it skipped one, so the stages' means add up to the total's. */
#define STAGES(X)                                                                                  \
    X(L1, "l1", "From issue until the request is handed to the network.")                          \
    X(NETWORK_OUT, "network_out", "Until it has arrived whole at the L2 slice.")                   \
    X(L2_QUEUE, "l2_queue", "Until the slice looks it up.")                                        \
    X(L2, "l2", "In the slice, and between parts of the GPU.")                                     \
    X(DRAM_QUEUE, "dram_queue", "Waiting for the DRAM controller to start on its data.")           \
    X(DRAM, "dram", "In the DRAM, and on the fixed path there and back.")                          \
    X(NETWORK_BACK, "network_back", "From the reply until the SM can use the data.")               \
    X(TOTAL, "total", "From issue until the SM can use the data.")

enum stage {
#define X(NAME, key, meaning) STAGE_##NAME,
    STAGES(X)
#undef X
        STAGE_COUNT
};

/* A latency row is the sum of its reads' core cycles, then a histogram. Buckets 0 to 3 hold those
 * cycles; from there each doubling has four buckets. The last takes all that is longer. */
enum { LATENCY_SUM, LATENCY_FIRST_BUCKET, LATENCY_BUCKETS = 64 };
enum { LATENCY_COLUMNS = LATENCY_FIRST_BUCKET + LATENCY_BUCKETS };

static inline unsigned latency_bucket(uint32_t cycles)
{
    unsigned shift = 29 - (unsigned)__builtin_clz(cycles | 4);
    unsigned bucket = 4 * shift + (cycles >> shift);
    return bucket < LATENCY_BUCKETS ? bucket : LATENCY_BUCKETS - 1;
}

static inline uint32_t latency_bucket_start(unsigned bucket)
{
    return bucket < 4 ? bucket : (4 + bucket % 4) << (bucket / 4 - 1);
}

/* Curve row r has 2^(r - CURVE_ACTUAL_ROW) times the L2's sets: from 1/8 to 16 times. */
enum { CURVE_ROWS = 8, CURVE_ACTUAL_ROW = 3 };

enum sheet {
    SHEET_SM,          /* a row for each SM */
    SHEET_L2,          /* each slice, channel by channel */
    SHEET_DRAM,        /* each channel */
    SHEET_BANK,        /* each bank, channel by channel */
    SHEET_GPU,         /* one row */
    SHEET_LATENCY,     /* each stage */
    SHEET_CURVE,       /* each capacity */
    SHEET_INSTRUCTION, /* each instruction of the kernel's program */
    SHEET_COUNT
};
