/* Reads one warp of a loaded kernel, a bounded chunk at a time. This is the model's hot path. */
#pragma once

#include "trace/trace.h"

#include <stddef.h>

/* One executed warp instruction. */
struct trace_step {
    uint32_t instruction; /* in the kernel's program */
    uint32_t mask;
};

/* The j-th active lane is at base + j * stride, or, given offsets, at base + offsets[j]. */
struct lane_addresses {
    uint64_t base;
    int64_t stride;
    const int64_t *offsets; /* valid until the cursor next moves to another chunk */
};

/* A TMA transfer. Elements that touch are merged into runs. */
struct bulk_transfer {
    uint64_t mbarrier;  /* its shared address, or 0 */
    uint32_t bytes;     /* what the mbarrier is told, out-of-bounds bytes included */
    uint16_t multicast; /* target blocks by rank in the cluster; 0 without multicast */
    uint32_t run_count;
    uint64_t base;
    const int64_t *runs; /* pairs: offset from base, bytes. Valid as `offsets` is */
};

/* Shared-memory operands repeat from block to block and others do not, so they are kept apart. */
enum operand_stream { STREAM_OTHER, STREAM_SHARED, STREAM_COUNT };

static inline enum operand_stream operand_stream_of(const struct trace_instruction *instruction)
{
    return (enum operand_stream)instruction->stream;
}

/* The reader takes `*step`, then whichever operands its instruction has, then advances `step`. At
 * `end` it calls cursor_next_chunk. */
struct warp_cursor {
    const struct trace_step *step, *end;
    const int64_t *operands[STREAM_COUNT];
    struct warp_reader *reader; /* private to the trace */
};

/* Opens all the warps of a block, each with `step == end` if it is empty. Blocks are numbered x
 * fastest. A failure means a damaged file, and leaves the cursors closed. */
bool cursors_open_block(struct trace *trace, uint32_t kernel, uint64_t block,
                        struct warp_cursor *cursors, struct error *error);
/* After the last chunk, `step == end` stays true. */
bool cursor_next_chunk(struct warp_cursor *cursor, struct error *error);
/* A second cursor at the same step, to read ahead with. It has to be closed too. */
struct warp_cursor cursor_clone(const struct warp_cursor *cursor);
/* Closing a closed or zeroed cursor does nothing. */
void cursor_close(struct warp_cursor *cursor);

/* Steps before `step`, and a way back there for a newly opened cursor: for checkpoints. */
uint64_t cursor_position(const struct warp_cursor *cursor);
bool cursor_seek(struct warp_cursor *cursor, uint64_t position, struct error *error);

/* Addresses are two words: a base, then a 32-bit stride or this plus the distance to the offsets.
 */
constexpr int64_t OFFSETS_AHEAD = INT64_C(1) << 32;

static inline struct lane_addresses cursor_addresses(struct warp_cursor *cursor,
                                                     enum operand_stream stream,
                                                     [[maybe_unused]] uint32_t mask)
{
    const int64_t *words = cursor->operands[stream];
    cursor->operands[stream] = words + 2;
    if (words[1] < OFFSETS_AHEAD)
        return (struct lane_addresses){(uint64_t)words[0], words[1], nullptr};
    return (struct lane_addresses){(uint64_t)words[0], 0, words + (words[1] - OFFSETS_AHEAD)};
}

/* The register value that a barrier or mbarrier instruction acts on, from its lowest active lane.
 */
static inline uint64_t cursor_value(struct warp_cursor *cursor, enum operand_stream stream)
{
    return (uint64_t)*cursor->operands[stream]++;
}

struct bulk_transfer cursor_transfer(struct warp_cursor *cursor);
