/* A results file set against an Nsight Compute export. */
#pragma once

#include <jansson.h>

#include "compare/agreement.h"
#include "compare/match.h"
#include "compare/measures.h"
#include "report/selection.h"

struct given_pair {
    uint64_t kernel_id, launch_id;
};

struct compare_options {
    const char *export_path;
    enum decimal_mark mark;
    bool from_first; /* see match_launches */
    const struct given_pair *pairs;
    size_t pair_count;
};

struct compared_kernel {
    size_t ours, theirs; /* its places in the two lists of launches */
    double error;        /* by which kernels are ranked; NaN if there is none */
};

struct compared_counter {
    const struct measure *measure;
    char *metric;                 /* what the export calls it */
    double *simulated, *measured; /* for each compared kernel; NaN where the export lacks it */
    struct agreement agreement;
};

/* A launch that has no partner. */
struct unmatched {
    bool is_simulated;
    uint64_t id;
    const struct launch *launch;
};

struct comparison {
    const struct selection *selection;
    char *export_path; /* like the export's names and device, free of control characters */
    struct measures measures;
    struct nsight_export export;
    struct launch_list ours, theirs;

    size_t kernel_count;
    struct compared_kernel *kernels; /* worst first */
    const char *ranked_by;           /* "cycles", "seconds" or "all counters" */
    size_t counter_count;
    struct compared_counter counters[MOST_MEASURES];
    size_t unmatched_count;
    struct unmatched *unmatched;
    json_t *notes; /* sentences on what is doubtful */
};

/* Fails if no kernel can be matched, or no counter is in the export. */
struct comparison *compare_with_export(const struct selection *selection,
                                       const struct compare_options *options, struct error *error);
void comparison_free(struct comparison *comparison); /* takes nullptr */

const struct results_kernel *simulated_kernel(const struct comparison *comparison, size_t ours);
/* How a launch was matched, or why it was not. The caller frees it. */
char *explain_match(const struct launch *launch, bool is_simulated);
json_t *note_doubts(const struct comparison *comparison);
