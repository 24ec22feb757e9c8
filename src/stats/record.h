/* What a run hands to the results file. */
#pragma once

#include "stats/counters.h"
#include "trace/trace.h"

/* What bounds the blocks resident on an SM. */
#define OCCUPANCY_LIMITS(X) X(threads) X(blocks) X(registers) X(shared_memory) X(grid)
enum occupancy_limit {
#define X(name) LIMITED_BY_##name,
    OCCUPANCY_LIMITS(X)
#undef X
};

/* The same on all ranks. Times are core cycles since the run began. */
struct kernel_facts {
    uint32_t row;    /* its place among the kernels that are simulated, in list order */
    uint32_t kernel; /* in the trace */
    uint64_t start;  /* of the launch latency */
    uint64_t cycles;
    uint32_t blocks_per_sm;
    enum occupancy_limit occupancy_limit;
    uint32_t l1_bytes; /* after the carve-out */
    bool is_cut;       /* a limit stopped it early */
};

struct kernel_record {
    struct kernel_facts facts;
    /* When its last DRAM transfer ended. Write-backs outlast a kernel, so DRAM rates are over the
     * longer of the two spans. Ranks combine it by maximum, and all counters by sum. */
    uint64_t dram_end;
    const struct trace_kernel *kernel;
    struct trace_program program;
    uint32_t rows[SHEET_COUNT];
    uint64_t *sheets[SHEET_COUNT];
};

/* Fixed bins of model time. When the run outgrows them, neighbours merge. */
enum { TIMELINE_BINS = 1024, TIMELINE_FIRST_SHIFT = 5 };
struct timeline {
    uint64_t shift; /* a bin is 2^shift core cycles */
    uint64_t bins[TIMELINE_BINS][TIMELINE_COLUMNS];
};

#define REQUEST_KINDS(X) X(read) X(write) X(atomic) X(fill) X(write_back)
#define OUTCOMES(X) X(none) X(hit) X(merged) X(miss) X(bypass)
enum request_kind {
#define X(name) REQUEST_##name,
    REQUEST_KINDS(X)
#undef X
};
enum outcome {
#define X(name) OUTCOME_##name,
    OUTCOMES(X)
#undef X
};

/* A row of the request log: an SM's access to one line, or a fill or write-back that one caused. */
struct logged_request {
    uint64_t id;
    uint64_t parent; /* an access's is its warp instruction, shared by the accesses split from it;
                        a fill's or write-back's is the access */
    uint64_t stream, address;
    uint64_t issue_cycle;
    uint32_t kernel; /* its row */
    uint32_t pc;
    uint32_t stage_cycles[STAGE_COUNT];
    uint16_t sm, warp, channel, slice;
    uint16_t bytes, request_flits, reply_flits;
    uint8_t kind, space, l1_outcome, l2_outcome;
};

/* About the host, so never in the digest. */
struct rank_report {
    char host[64];
    uint64_t peak_memory_bytes, model_memory_bytes;
    double convert_seconds, compute_seconds, wait_seconds, exchange_seconds;
    uint64_t flits_sent; /* to other ranks */
    uint64_t windows;
};

/* Sheet sizes follow from the config and the program. */
struct kernel_record *record_new(const struct config *config, const struct trace_kernel *kernel,
                                 struct trace_program program);
void record_free(struct kernel_record *record);

unsigned sheet_columns(enum sheet sheet);

struct buffer;
/* Appends the non-zero rows and `dram_end`. */
void record_pack(const struct kernel_record *record, struct buffer *packed);
/* Adds what one record_pack wrote, and returns where it ends. */
const uint8_t *record_add_packed(struct kernel_record *record, const uint8_t *packed);

/* A kernel's part of the run's digest, which is the sum of these. It covers the facts and every
 * sheet but the optional curve, and does not depend on the order of the program. */
uint64_t record_digest(const struct kernel_record *record);

void timeline_init(struct timeline *timeline);
/* Merges bins until `cycle` has one. */
void timeline_reach(struct timeline *timeline, uint64_t cycle);
void timeline_add(struct timeline *sum, const struct timeline *part);

static inline uint64_t *timeline_at(struct timeline *timeline, uint64_t cycle)
{
    return timeline->bins[cycle >> timeline->shift];
}
