/* Figures derived from counters, worked out once for every format. Shares and ratios run from 0 to
 * 1, rates are per simulated second, and a figure with nothing to divide by is 0. */
#pragma once

#include "results/reader.h"

/* Each level counts what it serves itself, so a miss is never counted twice. */
enum level {
    LEVEL_INSTRUCTIONS,
    LEVEL_L1,
    LEVEL_SHARED,
    LEVEL_NETWORK,
    LEVEL_L2,
    LEVEL_DRAM,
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

/* What can be busy. The arithmetic pipes follow RESOURCE_FIRST_PIPE, in the order of PIPES. */
enum resource {
    RESOURCE_DRAM,
    RESOURCE_L2,
    RESOURCE_NETWORK_OUT,
    RESOURCE_NETWORK_BACK,
    RESOURCE_SHARED,
    RESOURCE_L1,
    RESOURCE_LSU,
    RESOURCE_ISSUE,
    RESOURCE_FIRST_PIPE,
    RESOURCE_BEFORE_PIPES = RESOURCE_FIRST_PIPE - 1,
#define X(name) RESOURCE_PIPE_##name,
    PIPES(X)
#undef X
        RESOURCE_COUNT
};

/* Where a scheduler's cycles go: first each enum stall, then these. Their shares sum to 1. */
enum { SLOT_IDLE = STALL_COUNT, SLOT_ISSUED, SLOT_COUNT };

/* The key is for scripts, the label for people. */
struct label {
    const char *key, *text;
};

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

void analyse(const struct config *config, const struct totals *totals, struct analysis *analysis);

/* What the curve means for this workload, in a sentence. The caller frees it. */
char *explain_curve(const struct miss_curve *curve);

/* The cycles under which `share` of a latency row's reads fall, to within a bucket. */
double latency_percentile(const uint64_t row[LATENCY_COLUMNS], double share);

struct rank_use {
    double busy_share; /* of the ranks' time, what went to converting and computing */
    double imbalance;  /* the busiest rank's share of that, over the mean */
    /* The most ranks that are predicted to be at least half used; 0 without a prediction. */
    uint32_t worthwhile_ranks;
    double worthwhile_speedup;
};

struct rank_use analyse_ranks(const struct run_outcome *outcome);
