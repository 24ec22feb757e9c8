/* Counters summed over components: those of one kernel, or of several. */
#pragma once

#include "base/memory.h"
#include "stats/counts.h"
#include "stats/field.h"

enum { TOTAL_COLUMNS = SM_COLUMNS + L2_COLUMNS + DRAM_COLUMNS + GPU_COLUMNS };

/* The key is for scripts, the label for people. */
struct label {
    char key[24];
    const char *text;
};

struct totals {
    uint64_t kernels;
    uint64_t cycles;        /* core cycles in which any of the kernels ran */
    uint64_t dram_cycles;   /* the same, until their last write-backs had ended */
    uint64_t kernel_cycles; /* the sum of the kernels' own, which is more where they overlap */
    uint64_t launch_cycles;
    union {
        struct {
            uint64_t sm[SM_COLUMNS], l2[L2_COLUMNS], dram[DRAM_COLUMNS], gpu[GPU_COLUMNS];
        };
        uint64_t counters[TOTAL_COLUMNS];
    };
    uint64_t timed_reads, stage_cycles[STAGE_COUNT];
    /* Each kernel's busiest slice, in L2 cycles, and busiest channel, in DRAM cycles. */
    uint64_t busiest_slice_cycles, busiest_channel_cycles;
    uint64_t warp_slot_cycles;  /* the warps that an SM could hold, times its active cycles */
    uint64_t footprint_sectors; /* of the kernel with the largest, as kernels share data */
    uint64_t curve[CURVE_ROWS][CURVE_COLUMNS];
    struct label limiter; /* of a sum of kernels: the one that holds for the most cycles */
};

/* All of a kernel's totals but the curve. */
extern const struct field_list total_fields;

/* Describes counters[column]. */
const struct counter_info *total_info(unsigned column);

void totals_of_record(struct totals *totals, const struct kernel_record *record,
                      const struct config *config);

/* Sets what follows from total_fields for a single kernel. */
void totals_complete(struct totals *totals);

/* A sum of kernels, which may overlap in time. All zeros is an empty one. */
struct totals_sum {
    struct totals totals;
    struct buffer spans;
};

void totals_add(struct totals_sum *sum, const struct config *config, const struct totals *kernel,
                uint64_t start);
/* Counts cycles that several kernels share once, and frees what the sum holds. */
void totals_finish(struct totals_sum *sum, struct totals *totals);
