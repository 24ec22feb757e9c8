/* Runs the whole model in the working directory, and reads back what it wrote. */
#pragma once

#include "results/reader.h"
#include "run/run.h"
#include "stats/figures.h"
#include "support/plain_gpu.h"
#include "support/tiny_trace.h"

/* Fills in the output and the GPU's name where the request has none. */
bool try_run(struct run_request request, struct comm *comm, struct error *error);
/* These fail the test if the run does. */
struct results *open_results(const char *path);
struct results *run_alone(struct run_request request);
/* The caller frees these. */
uint64_t *read_sheet(const struct results *results, enum sheet sheet, uint32_t kernel);
struct logged_request *read_requests(const struct results *results);

/* The rest run on the plain GPU with some changes. */
struct results *run_plain(const char *trace, const char *const *changes);
/* Of the last kernel. */
struct totals totals_of(const char *trace, const char *const *changes);
uint64_t cycles_of(const char *trace, const char *const *changes);
struct analysis analysis_of(const char *trace, const char *const *changes);
/* The cycles by which more instructions lengthen a warp. */
uint64_t cost_of(const char *before, const char *added, const char *const *changes);
/* For a run that must fail as bad input. */
struct error refusal_of(const char *trace, const char *const *changes);

/* What each level sends, the next receives, and all parts add up to their totals. */
void assert_conserved(const struct results *results);
