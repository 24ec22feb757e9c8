/* The lines of Accel-Sim's standard output that its scripts read.
 *
 * Its job monitor takes words such as "failed" and "passed", anywhere in a line, for a verdict. */
#pragma once

#include "stats/totals.h"

#include <stdio.h>

/* Starts as zeros, apart from the first two. */
struct accel_sim_log {
    FILE *out;
    const struct config *config;
    struct totals run;   /* the counters of the kernels so far, and the cycles in which any ran */
    struct buffer spans; /* those cycles, as disjoint ranges in order */
};

void accel_sim_log_banner(FILE *out, const char *build);
/* Prints each line of `text` after the label. */
void accel_sim_log_remarks(FILE *out, const char *label, const char *text);
/* Kernels may overlap, and come in any order. `host_seconds` is the run's so far. */
void accel_sim_log_kernel(struct accel_sim_log *log, const struct kernel_record *record,
                          double host_seconds);
/* Scripts take these markers to mean that the log is whole. */
void accel_sim_log_end(FILE *out, bool has_met_limit);
void accel_sim_log_free(struct accel_sim_log *log);
