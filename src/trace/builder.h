/* Turns steps into the packed form. The text parsers and the generators both emit through it.
 *
 * A builder takes a range of one kernel's blocks, so ranks can share a kernel. For a name that
 * starts with "gen:", trace_open calls these functions of gen/gen.h on every rank:
 *
 *     struct workload *gen_open(const char *name, struct error *error);   // with the "gen:"
 *     void gen_close(struct workload *workload);
 *     uint32_t gen_command_count(const struct workload *workload);
 *     struct trace_command gen_command(const struct workload *workload, uint32_t index);
 *     struct trace_kernel gen_kernel(const struct workload *workload, uint32_t kernel);
 *     void gen_blocks(const struct workload *workload, uint32_t kernel, uint64_t first_block,
 *                     uint64_t end_block, struct builder *builder);
 *
 * Commands are host copies and launches, and launches number their kernels 0, 1, 2... gen_kernel
 * may leave block_count, warps_per_block and warp_instructions unset; its name lives until
 * gen_close. gen_blocks gets a new builder each time, and what it emits for a block must not depend
 * on the range. */
#pragma once

#include "trace/cursor.h"

struct builder;

/* A static instruction as a trace line spells it. */
struct instruction_text {
    const char *opcode; /* "LDG.E.64" */
    uint32_t pc, source_line;
    const char *destination, *sources[MAX_SOURCES]; /* "R4", "UR6", "P0"; nullptr where unused */
    int64_t immediate[2]; /* BAR: id, and threads or 0 for all. DEPBAR: groups. Otherwise dropped */
    bool has_addresses, has_transfer, has_value, commits_group;
};

/* Equal instructions get the same handle. This hashes, so keep the handle for the steps.
 * Instructions that no step uses leave no mark on the trace. */
uint32_t builder_instruction(struct builder *builder, const struct instruction_text *text);

/* Ends the warp before. Warps come in rising order of (block, warp); those left out are empty. */
void builder_start_warp(struct builder *builder, uint64_t block, uint32_t warp);

/* A step with a non-empty mask is followed by the operands that its instruction has: addresses
 * (in either form) or a transfer, then a value. A step with an empty mask has none. */
void builder_step(struct builder *builder, uint32_t instruction, uint32_t mask);

/* The j-th active lane is at base + j * stride. */
void builder_strided_addresses(struct builder *builder, uint64_t base, int64_t stride);
/* One address for each active lane, lowest lane first. */
void builder_listed_addresses(struct builder *builder, const uint64_t *addresses);
void builder_transfer(struct builder *builder, const struct bulk_transfer *transfer);
void builder_value(struct builder *builder, uint64_t value);
