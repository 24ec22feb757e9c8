/* Simulates a trace on a GPU, on all ranks, into a results file. */
#pragma once

#include "comm/comm.h"
#include "config/settings.h"
#include "partition/partition.h"
#include "stats/record.h"

#include <stdio.h>

#define DEFAULT_OUTPUT "results.h5"
enum { DEFAULT_CHECKPOINT_SECONDS = 600 };

struct checkpoint_options {
    double interval_seconds; /* 0 for none by time */
    uint64_t at_cycle;       /* one more, at this cycle; 0 for none */
    bool stops_run;          /* end with STATUS_INTERRUPTED after one on SIGUSR1 or at that cycle */
    bool resumes;            /* continue from the checkpoint, if there is one */
};

struct run_request {
    const char *trace_name;
    struct trace_options trace_options; /* the scratch folder defaults to the output's */
    const struct settings *settings;
    const char *gpu_name;
    const char *output;
    struct mapping mapping;
    const char *costs_from; /* an earlier results file whose costs guide the mapping, or nullptr */
    uint64_t window;        /* core cycles; 0 for the longest */
    struct checkpoint_options checkpoint;
    bool shows_progress;
    FILE *summary; /* where rank 0 prints it, or nullptr */
    /* If set, rank 0 calls it with each kernel's complete record, as kernels end. */
    void (*on_kernel)(void *context, const struct kernel_record *record);
    void *context;
};

/* Only rank 0's is filled in. */
struct run_result {
    char *warning;     /* about what was not timed truly, or nullptr. The caller frees it */
    const char *limit; /* the key of the limit that ended the run, or nullptr */
};

/* All ranks get the same verdict. */
bool run_simulation(const struct run_request *request, struct comm *comm, struct run_result *result,
                    struct error *error);

/* Where a run keeps its checkpoint: bfs.checkpoint.h5 for bfs.h5. The caller frees it. */
char *checkpoint_path_of(const char *output);
