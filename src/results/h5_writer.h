/* The writer's state, shared with checkpoints. */
#pragma once

#include "results/h5_stream.h"

/* The sheets come first, with the instructions' table in their sheet's place. */
enum { STREAM_TOTALS = SHEET_COUNT, STREAM_FIGURES, STREAM_REQUESTS, STREAM_COUNT };

struct results_writer {
    struct h5_output output;
    struct config config;
    struct run_description run; /* owns its texts */
    struct latency_columns latency_columns;
    struct h5_stream *streams[STREAM_COUNT];
    struct buffer kernels; /* rows of kernel_table, which own their names */
    struct totals_sum sum;
    uint64_t digest;
};

/* The two parts of a file that are not streams: what is known first, and what is known last. */
void writer_begin_file(const struct results_writer *writer, struct h5_output *output);
void writer_end_file(const struct results_writer *writer, struct h5_output *output,
                     const struct run_outcome *outcome);

void writer_keep_kernel(struct results_writer *writer, const struct results_kernel *kernel);

/* A file has a request log only if one was asked for. */
static inline bool writer_has_stream(const struct results_writer *writer, unsigned stream)
{
    return stream != STREAM_REQUESTS || writer->config.stats_request_sampling;
}
