/* The builder as the trace's own readers see it, with its commonest call inline. */
#pragma once

#include "trace/builder.h"
#include "trace/packed/part_writer.h"

/* A chunk ends at a backward branch once it has the least number of steps, so that the chunks of a
 * loop come out alike. It also ends when its operands reach their size. */
enum { LEAST_CHUNK_STEPS = 256, MOST_CHUNK_STEPS = 512, CHUNK_OPERAND_BYTES = 4 << 10 };

struct builder {
    uint32_t step_count;
    uint32_t unchecked_steps; /* below this count a step cannot end the chunk */
    struct operand_run operands[STREAM_COUNT];
    size_t patterns_before_last; /* the size of its stream's patterns before the last addresses */
    struct program program;
    struct part_writer *writer;
    uint32_t warps_per_block;
    uint64_t warp;
    bool at_warp_start;
    struct trace_step steps[MOST_CHUNK_STEPS];
};

struct builder *builder_create(struct store *store, const struct trace_kernel *kernel);
/* Frees the builder. */
struct part builder_finish(struct builder *builder, struct part_totals *totals);

/* `instruction` starts as a copy of what program_opcode gave for the builder's program. */
uint32_t builder_intern(struct builder *builder, struct trace_instruction *instruction);

/* Takes back the warp's last step if it is this one. It has no operand but addresses. */
bool builder_retract(struct builder *builder, uint32_t instruction, uint32_t mask);

void builder_consider_cut(struct builder *builder, uint32_t next_instruction);

static inline void push_step(struct builder *builder, uint32_t instruction, uint32_t mask)
{
    if (UNLIKELY(builder->step_count >= builder->unchecked_steps))
        builder_consider_cut(builder, instruction);
    builder->steps[builder->step_count++] = (struct trace_step){instruction, mask};
}
