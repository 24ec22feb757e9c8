/* Lays chunks out in pages, storing each repeated piece once, and ends the part with its summary.
 */
#pragma once

#include "trace/packed/format.h"
#include "trace/packed/program.h"
#include "trace/packed/store.h"

/* A chunk's operands of one stream. */
struct operand_run {
    struct buffer words; /* int64_t, as a cursor reads them */
    struct buffer tags;  /* uint32_t for each operand: its instruction, shifted, and its kind */
};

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

struct part_writer *part_writer_create(struct store *store, const struct program *program);
void part_writer_add(struct part_writer *writer, const struct chunk_contents *chunk);
/* Frees the writer. The part's volume is left for the caller to set. */
struct part part_writer_finish(struct part_writer *writer, struct part_totals *totals);
