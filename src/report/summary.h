/* The few lines that end a run, and that head a text report. */
#pragma once

#include "results/writer.h"

#include <stdio.h>

/* Call it after results_publish, and before results_close. `path` is the file's. */
void report_summary(FILE *out, const struct results_writer *writer,
                    const struct run_outcome *outcome, const char *path);

/* The same lines without the file's name, for all kernels or for some. */
void write_overview(FILE *out, const struct run_description *run, const struct run_outcome *outcome,
                    const struct totals *totals, uint64_t run_instructions, uint64_t digest);
