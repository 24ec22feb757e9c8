/* What reports make of the figures, worked out once for every format. */
#pragma once

#include "results/reader.h"
#include "stats/figures.h"

/* What the curve means for this workload, in a sentence. The caller frees it. */
char *explain_curve(const struct miss_curve *curve);

/* The cycles under which `share` of a latency row's reads fall, to within a bucket. */
double latency_percentile(const uint64_t row[LATENCY_COLUMNS], double share);

struct rank_use {
    double busy_share; /* of the ranks' time, what went to converting and computing */
    double imbalance;  /* the busiest rank's share of that, over the mean */
    /* The most ranks that are predicted to be at least half used, and a quarter faster than fewer;
     * 0 without a prediction. */
    uint32_t worthwhile_ranks;
    double worthwhile_speedup;
};

struct rank_use analyse_ranks(const struct run_outcome *outcome);

enum { INSTRUCTION_FIRST_STALL = INSTRUCTION_STALL_DEPENDENCY - STALL_DEPENDENCY };

typedef uint64_t instruction_weight(const struct results_instruction *instruction);
instruction_weight instruction_stalls, instruction_conflicts;

/* Puts the heaviest first, and returns how many weigh anything. */
size_t rank_instructions(struct results_instruction *instructions, size_t count,
                         instruction_weight *weigh);
