/* The builder as the trace's own readers see it, with its commonest calls inline. */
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

static inline bool is_full(const struct operand_run *run)
{
    return run->words.size + run->patterns.size >= CHUNK_OPERAND_BYTES;
}

/* For the last step, whose instruction this is. Returns the words for the caller to fill in. */
static inline int64_t *push_operand(struct builder *builder, uint32_t instruction,
                                    enum operand_stream stream, enum operand_kind kind)
{
    struct operand_run *run = &builder->operands[stream];
    *BUFFER_PUSH(&run->tags, uint32_t) = instruction << KIND_BITS | kind;
    builder->patterns_before_last = run->patterns.size;
    int64_t *words = buffer_extend(&run->words, operand_words(kind) * sizeof *words);
    if (UNLIKELY(is_full(run)))
        builder->unchecked_steps = 0;
    return words;
}

/* Where the active lanes lie from the first. The same addresses take the same form however they
 * were given, which identity relies on. */
struct lane_layout {
    int64_t form; /* a stride, or from OFFSETS_AHEAD up the hash of the offsets */
    unsigned count;
    int64_t offsets[WARP_LANES];
};

/* Each sets the form: from the count and the offsets, or from the count and a stride. */
void layout_from_offsets(struct lane_layout *layout);
void layout_from_stride(struct lane_layout *layout, int64_t stride);

void builder_keep_pattern(struct builder *builder, enum operand_stream stream, int64_t hash,
                          const int64_t *offsets, size_t count);

static inline void push_addresses(struct builder *builder, uint32_t instruction,
                                  enum operand_stream stream, uint64_t base,
                                  const struct lane_layout *layout)
{
    int64_t form = layout->form;
    int64_t *words = push_operand(builder, instruction, stream,
                                  form < OFFSETS_AHEAD ? OPERAND_STRIDED : OPERAND_LISTED);
    words[0] = (int64_t)base;
    words[1] = form;
    if (form >= OFFSETS_AHEAD)
        builder_keep_pattern(builder, stream, form, layout->offsets, layout->count);
}
