/* A run under way on one rank: what the files of this folder share. */
#pragma once

#include "gpu/gpu.h"
#include "partition/scaling.h"
#include "results/writer.h"
#include "run/progress.h"
#include "run/run.h"
#include "run/unknown_opcodes.h"

struct simulation {
    const struct run_request *request;
    struct comm *comm;
    struct config config;
    struct trace *trace;
    uint32_t *owners;
    struct gpu *gpu;
    struct exchange exchange;
    struct results_writer *writer; /* on rank 0 */
    char *checkpoint_path;
    bool owns_checkpoint; /* this run wrote it or resumed from it */
    uint64_t window;
    uint64_t now;                 /* nothing before it is left to do */
    uint64_t thread_instructions; /* of the kernels already collected, on this rank */
    const char *limit;
    struct unknown_opcodes unknown_opcodes;
    uint64_t unresolved_waits; /* at mbarriers, in the kernels already collected */

    /* About the host. */
    struct progress progress;
    struct scaling *scaling;
    double started, last_checkpoint;
    double building_seconds; /* of this rank's units */
    struct rank_report report;
};

static inline bool is_first_rank(const struct simulation *simulation)
{
    return comm_rank(simulation->comm) == 0;
}

uint64_t thread_instructions_of(const struct kernel_record *record);

/* The calls below are collective, and give all ranks the same verdict. */

/* windows.c: runs until the trace, a limit or a signal ends it. */
bool run_windows(struct simulation *simulation, struct error *error);

/* collect.c: writes the ended kernels of rows below `row_limit`, and the requests logged so far. */
bool collect_kernels(struct simulation *simulation, uint64_t row_limit, struct error *error);
bool collect_requests(struct simulation *simulation, struct error *error);

/* outcome.c: publishes the results file or, given the model's state, a checkpoint. */
bool write_outcome(struct simulation *simulation, const struct buffer *state, struct error *error);

/* checkpoint.c */
bool save_checkpoint(struct simulation *simulation, struct error *error);
bool resume_from_checkpoint(struct simulation *simulation, struct error *error);
