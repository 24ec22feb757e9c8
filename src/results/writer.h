/* Writes a results file, on rank 0. Until it is published, the file has a temporary name. */
#pragma once

#include "base/memory.h"
#include "stats/totals.h"

struct results_writer;

/* What is known before the run. */
struct run_description {
    const struct config *config;
    const char *gpu_name, *config_text, *config_notes;
    const char *trace_name;
    uint64_t trace_identity;
    uint32_t model_version;
};

/* What is known at a checkpoint or at the end. */
struct run_outcome {
    bool is_complete;
    const char *stop_reason; /* the limit or signal that ended the run early, or "" */
    uint64_t cycles;         /* core cycles since the run began, gaps between kernels included */
    const struct timeline *timeline;
    double wall_seconds;
    uint64_t window_cycles;
    uint32_t rank_count;
    const struct rank_report *ranks;
    uint32_t cluster_count, partition_count;
    const uint32_t *owners; /* the rank of each cluster, then of each partition */
    const double *costs;    /* the host seconds that each of those took, estimated by sampling */
    /* Predicted speed-up over one rank, on 1, 2, 4... ranks. */
    uint32_t prediction_count;
    const double *predicted_speedups;
};

/* Fails at once if `path` cannot be written. An earlier file there stays until results_publish. */
struct results_writer *results_create(const char *path, const struct run_description *run,
                                      struct error *error);

/* Rows may come in any order. The writer keeps no pointer into the record. */
bool results_add_kernel(struct results_writer *writer, const struct kernel_record *record,
                        struct error *error);
bool results_add_requests(struct results_writer *writer, const struct logged_request *requests,
                          size_t count, struct error *error);
uint64_t results_digest(const struct results_writer *writer);
/* Of all the kernels added. Like the description, it outlasts results_publish. */
void results_totals(const struct results_writer *writer, struct totals *totals);
const struct run_description *results_description(const struct results_writer *writer);

/* Atomically writes to `path` a results file of what has been added, marked incomplete, that also
 * holds `state`, compressed and checksummed. The writer carries on. */
bool results_save_checkpoint(struct results_writer *writer, const char *path,
                             const struct run_outcome *outcome, const struct buffer *state,
                             struct error *error);
/* Takes over a checkpoint's kernels and requests into a new writer, and gives back its state.
 * Refuses another trace, config or model version, naming what differs. */
bool results_resume(struct results_writer *writer, const char *checkpoint_path,
                    struct buffer *state, struct error *error);

/* Renames the finished file into place. */
bool results_publish(struct results_writer *writer, const struct run_outcome *outcome,
                     struct error *error);
/* Removes the temporary file, if it was not published. Takes nullptr. */
void results_close(struct results_writer *writer);
