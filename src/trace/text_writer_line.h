/* Spells the instruction lines of one kernel. */
#pragma once

#include "base/memory.h"
#include "trace/cursor.h"

struct line_writer {
    struct trace_program program;
    bool is_version_6; /* otherwise 5, as releases of Accel-Sim before 2.0 read it */
    bool has_source_lines;
    struct fixed_text *fixed; /* for each instruction */
};

void line_writer_init(struct line_writer *writer, const struct trace_kernel *kernel,
                      struct trace_program program);
void line_writer_free(struct line_writer *writer);

/* Appends the line of the cursor's step, and advances the cursor within its chunk. */
void line_writer_step(const struct line_writer *writer, struct warp_cursor *cursor,
                      struct buffer *out);
