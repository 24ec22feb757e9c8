/* Figures derived from counters, worked out once for every format. Shares and ratios run from 0 to
 * 1, rates are per simulated second, and a figure with nothing to divide by is 0. */
#pragma once

#include "stats/totals.h"

/* Each level counts what it serves itself, so a miss is never counted twice. */
#define LEVELS(X)                                                                                  \
    X(INSTRUCTIONS, "instructions", "instructions")                                                \
    X(L1, "l1", "L1")                                                                              \
    X(SHARED, "shared", "shared memory")                                                           \
    X(NETWORK, "noc", "network")                                                                   \
    X(L2, "l2", "L2")                                                                              \
    X(DRAM, "dram", "DRAM")

enum level {
#define X(NAME, key, label) LEVEL_##NAME,
    LEVELS(X)
#undef X
        LEVEL_COUNT
};

/* One kind of access at one level: X(NAME, level, key, label). */
#define FLOWS(X)                                                                                   \
    X(GLOBAL_READ, INSTRUCTIONS, "global.read", "global reads")                                    \
    X(GLOBAL_WRITE, INSTRUCTIONS, "global.write", "global writes")                                 \
    X(GLOBAL_ATOMIC, INSTRUCTIONS, "global.atomic", "global atomics")                              \
    X(LOCAL_READ, INSTRUCTIONS, "local.read", "local reads")                                       \
    X(LOCAL_WRITE, INSTRUCTIONS, "local.write", "local writes")                                    \
    X(TEXTURE_READ, INSTRUCTIONS, "texture.read", "texture reads")                                 \
    X(CONSTANT_READ, INSTRUCTIONS, "constant.read", "constant reads")                              \
    X(L1_READ, L1, "l1.read", "reads")                                                             \
    X(L1_WRITE, L1, "l1.write", "writes")                                                          \
    X(SHARED_READ, SHARED, "shared.read", "reads")                                                 \
    X(SHARED_WRITE, SHARED, "shared.write", "writes")                                              \
    X(SHARED_ATOMIC, SHARED, "shared.atomic", "atomics")                                           \
    X(NETWORK_READ, NETWORK, "noc.read", "reads")                                                  \
    X(NETWORK_WRITE, NETWORK, "noc.write", "writes")                                               \
    X(NETWORK_ATOMIC, NETWORK, "noc.atomic", "atomics")                                            \
    X(L2_READ, L2, "l2.read", "reads")                                                             \
    X(L2_WRITE, L2, "l2.write", "writes")                                                          \
    X(L2_ATOMIC, L2, "l2.atomic", "atomics")                                                       \
    X(DRAM_READ, DRAM, "dram.read", "reads")                                                       \
    X(DRAM_WRITE, DRAM, "dram.write", "writes")

enum flow {
#define X(NAME, level, key, label) FLOW_##NAME,
    FLOWS(X)
#undef X
        FLOW_COUNT
};

/* What can be busy, apart from the arithmetic pipes. */
#define RESOURCES(X)                                                                               \
    X(DRAM, "dram", "DRAM bandwidth")                                                              \
    X(L2, "l2", "L2 bandwidth")                                                                    \
    X(NETWORK_OUT, "network_out", "the request network")                                           \
    X(NETWORK_BACK, "network_back", "the reply network")                                           \
    X(SHARED, "shared", "shared-memory bandwidth")                                                 \
    X(L1, "l1", "L1 bandwidth")                                                                    \
    X(LSU, "lsu", "the load-store unit")                                                           \
    X(ISSUE, "issue", "instruction issue")

/* clang-format off */
enum resource {
#define X(NAME, key, label) RESOURCE_##NAME,
    RESOURCES(X)
#undef X
#define X(name) RESOURCE_PIPE_##name,
    PIPES(X)
#undef X
    RESOURCE_COUNT,
    RESOURCE_FIRST_PIPE = RESOURCE_ISSUE + 1,
};
/* clang-format on */

/* Where a scheduler's cycles go: first each enum stall, then these. Their shares sum to 1. */
enum { SLOT_IDLE = STALL_COUNT, SLOT_ISSUED, SLOT_COUNT };
enum { SM_FIRST_STALL = SM_STALL_IDLE - STALL_COUNT };

extern const struct label level_labels[LEVEL_COUNT], flow_labels[FLOW_COUNT],
    resource_labels[RESOURCE_COUNT], slot_labels[SLOT_COUNT];
extern const enum level flow_levels[FLOW_COUNT];

struct traffic {
    uint64_t requests, sectors, bytes; /* shared memory has no sectors */
    double requests_per_second, sectors_per_second, bytes_per_second;
    double share_of_peak;
};

struct roofline {
    double flops_per_second, flops_per_dram_byte; /* of all precisions together */
    double peak_flops_per_second;                 /* for this mix of precisions; fp32's if none */
    double peak_dram_bytes_per_second;
};

struct miss_curve {
    bool is_known; /* false with the curve off, or with no read at a sampled slice */
    uint64_t capacity_bytes[CURVE_ROWS];
    double miss_ratio[CURVE_ROWS]; /* of L2 read sectors; a merged read is no miss */
    double compulsory_ratio;
    uint64_t footprint_bytes; /* of several kernels, the largest */
};

struct analysis {
    double seconds;
    double ipc, thread_ipc; /* warp and thread instructions of the whole GPU in a core cycle */
    struct traffic flows[FLOW_COUNT], levels[LEVEL_COUNT];
    double peak_bytes_per_second[LEVEL_COUNT];
    double l1_hit_rate, l2_hit_rate; /* of read sectors; a merged read is no hit */
    double row_hit_rate;
    double stage_means[STAGE_COUNT]; /* core cycles */
    double slot_shares[SLOT_COUNT];
    double active_share; /* of SM cycles, those with a block resident */
    double achieved_occupancy, theoretical_occupancy;
    double use[RESOURCE_COUNT]; /* the share of the time that each was busy, over the whole GPU */
    struct roofline roofline;
    struct miss_curve curve;
    struct label limiter; /* such as "dram" and "DRAM bandwidth", or "memory_latency" */
};

/* The figures that the results file and the reports hold for each kernel. */
extern const struct field_list figure_fields;

static inline double ratio_of(double part, double whole)
{
    return whole > 0 ? part / whole : 0;
}

void analyse(const struct config *config, const struct totals *totals, struct analysis *analysis);
