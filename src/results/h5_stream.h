/* A compressed dataset that grows along its first axis, a chunk of rows at a time. */
#pragma once

#include "results/h5_output.h"

struct h5_stream;

/* The dataset is created when its first chunk is written. A table may hold no FIELD_TEXT. */
struct h5_stream *stream_of_table(struct h5_output *output, const struct table_layout *layout);
struct h5_stream *stream_of_array(struct h5_output *output, struct array_layout layout);
void stream_free(struct h5_stream *stream); /* takes nullptr */

/* Rows may come in any order, each once; one that never comes is zeros. */
void stream_put(struct h5_stream *stream, uint64_t first, const void *rows, size_t count);
uint64_t stream_length(const struct h5_stream *stream);

/* Writes what is waiting, and closes the dataset. */
void stream_finish(struct h5_stream *stream);

/* Copies all that has been put into another file. */
void stream_copy_to(struct h5_stream *stream, struct h5_output *other);
/* Carries on from such a copy, made by a stream with the same signature. */
void stream_copy_from(struct h5_stream *stream, hid_t file);
uint64_t stream_signature(const struct h5_stream *stream);
