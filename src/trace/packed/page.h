/* A page as cursors read it. */
#pragma once

#include "trace/packed/format.h"
#include "trace/packed/program.h"

#include <sys/queue.h>

/* A shape is a hash of a sequence of operand kinds. Steps are paired only with operands of the
 * shape that they call for, so a cursor needs no checks of its own. */
struct piece {
    uint32_t start, step_count;    /* in the page's steps, or, with no steps, in its words */
    uint64_t shapes[STREAM_COUNT]; /* that steps call for; operands have theirs in the first */
};

struct piece_reference {
    uint64_t distance; /* bytes back to the page that holds it */
    uint32_t number;
    bool exists;
};

struct chunk {
    struct piece_reference steps, operands[STREAM_COUNT];
    bool ends_warp;
};

struct warp_start {
    uint64_t warp;
    uint32_t chunk;
};

struct page {
    uint32_t chunk_count, warp_count, piece_count;
    struct chunk *chunks;
    struct warp_start *warps;
    struct piece *pieces;
    struct trace_step *steps;
    int64_t *words;
    size_t bytes;

    /* The cache's. */
    uint32_t part, users;
    uint64_t offset, next_offset, idle_since;
    bool lends; /* a later page has taken a piece from it */
    LIST_ENTRY(page) in_bucket;
    TAILQ_ENTRY(page) in_idle;
};

/* `numbers` maps the part's instructions into the program. Returns one allocation, or nullptr for
 * content that makes no sense. */
struct page *page_decode(const struct buffer *content, const struct program *program,
                         const struct buffer *numbers);
