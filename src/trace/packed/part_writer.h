/* Lays chunks out in pages, storing each repeated piece once, and ends the part with its summary.
 */
#pragma once

#include "trace/packed/format.h"
#include "trace/packed/program.h"
#include "trace/packed/store.h"

/* A chunk's operands of one stream. */
struct operand_run {
    struct buffer words;    /* int64_t, as a cursor reads them, but naming a pattern by its hash */
    struct buffer tags;     /* uint32_t for each operand: its instruction, shifted, and its kind */
    struct buffer patterns; /* struct pattern, each once, in order of first use */
};

struct pattern {
    int64_t hash; /* too large for a stride */
    size_t count;
    int64_t offsets[];
};

static inline const struct pattern *pattern_after(const struct pattern *pattern)
{
    return (const void *)(pattern->offsets + pattern->count);
}

static inline const struct pattern *patterns_end(const struct operand_run *run)
{
    return run->patterns.size ? (const void *)(run->patterns.data + run->patterns.size)
                              : (const void *)run->patterns.data;
}

struct chunk_contents {
    uint64_t warp; /* in the grid */
    bool starts_warp, ends_warp;
    const struct trace_step *steps;
    uint32_t step_count;
    const struct operand_run *operands; /* by stream */
};

/* Digests of ranges add up to the digest of the whole, wherever the ranges are cut. */
struct part_totals {
    uint64_t warp_instructions, digest;
};

struct part_writer;

struct part_writer *part_writer_create(struct store *store, const struct program *program,
                                       uint64_t grid_warps);
void part_writer_add(struct part_writer *writer, const struct chunk_contents *chunk);
/* Frees the writer. The part's volume is left for the caller to set. */
struct part part_writer_finish(struct part_writer *writer, struct part_totals *totals);
