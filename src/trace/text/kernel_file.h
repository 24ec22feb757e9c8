/* One kernel's file in any of the tracer's containers, and the conversion of a share of it. */
#pragma once

#include "trace/builder.h"
#include "trace/text/source.h"

enum layout { LAYOUT_GROUPED, LAYOUT_RAW, LAYOUT_TRACEZ };

struct kernel_file {
    struct source source;       /* left at the end of the header */
    struct trace_kernel header; /* owns the name */
    uint64_t tracer_version;
    bool has_line_numbers;
    enum layout layout;
};

/* Reads the header. Close the file even if this fails. */
bool kernel_file_open(struct kernel_file *file, const char *path, struct error *error);
void kernel_file_close(struct kernel_file *file);

bool is_comment(const char *line);
/* As source_peek. */
bool peek_past_comments(struct source *source, const char **line, struct error *error);

/* A stretch of a kernel, in parts of WHOLE_KERNEL. Stretches that meet share no block and miss
 * none, whichever measure of size a container goes by. */
struct share {
    uint32_t from, to;
};

enum { WHOLE_KERNEL = 1 << 16 };

static inline uint64_t share_of(uint64_t whole, uint32_t parts)
{
    return (uint64_t)((unsigned __int128)whole * parts / WHOLE_KERNEL);
}

/* The blocks that a share turned out to hold. */
struct blocks_seen {
    uint64_t count, first, last;
    uint32_t last_in_cluster[3]; /* the highest position in a cluster on each axis */
};

struct conversion {
    struct kernel_file *file;
    struct share share;
    const char *scratch_folder;
    struct builder *builder;
    struct blocks_seen seen;
};

/* These return what is wrong, or nullptr. */
const char *block_number(const struct trace_kernel *kernel, const uint32_t position[3],
                         uint64_t *block);
const char *conversion_enter_block(struct conversion *conversion, uint64_t block);
void conversion_note_cluster(struct conversion *conversion, const uint32_t position[3]);

bool convert_grouped(struct conversion *conversion, struct error *error);
bool convert_raw(struct conversion *conversion, struct error *error);
bool convert_tracez(struct conversion *conversion, struct error *error);
