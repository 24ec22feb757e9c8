#include "trace/packed/builder_state.h"

#include "trace/opcode.h"

#include <stdlib.h>

struct builder *builder_create(struct store *store, const struct trace_kernel *kernel)
{
    struct builder *builder = allocate(1, sizeof *builder);
    builder->writer =
        part_writer_create(store, &builder->program, kernel->block_count * kernel->warps_per_block);
    builder->warps_per_block = kernel->warps_per_block;
    builder->unchecked_steps = LEAST_CHUNK_STEPS;
    return builder;
}

static void end_chunk(struct builder *builder, bool ends_warp)
{
    if (!builder->step_count)
        return;
    part_writer_add(builder->writer, &(struct chunk_contents){
                                         builder->warp, builder->at_warp_start, ends_warp,
                                         builder->steps, builder->step_count, builder->operands});
    builder->at_warp_start = false;
    builder->step_count = 0;
    builder->unchecked_steps = LEAST_CHUNK_STEPS;
    for (unsigned stream = 0; stream < STREAM_COUNT; stream++) {
        struct operand_run *run = &builder->operands[stream];
        run->words.size = run->tags.size = run->patterns.size = 0;
    }
}

struct part builder_finish(struct builder *builder, struct part_totals *totals)
{
    end_chunk(builder, true);
    struct part part = part_writer_finish(builder->writer, totals);
    for (unsigned stream = 0; stream < STREAM_COUNT; stream++) {
        buffer_free(&builder->operands[stream].words);
        buffer_free(&builder->operands[stream].tags);
        buffer_free(&builder->operands[stream].patterns);
    }
    program_free(&builder->program);
    free(builder);
    return part;
}

uint32_t builder_intern(struct builder *builder, struct trace_instruction *instruction)
{
    enum action action = instruction->action;
    if (action != ACTION_BARRIER && action != ACTION_BARRIER_ARRIVE) {
        instruction->immediate[1] = 0;
        if (action != ACTION_WAIT_GROUPS && action != ACTION_WAIT_MMA)
            instruction->immediate[0] = 0;
    }
    bool repeats = instruction->space == SPACE_SHARED && !instruction->has_transfer;
    instruction->stream = repeats ? STREAM_SHARED : STREAM_OTHER;
    return program_add(&builder->program, instruction);
}

static uint16_t named_register(const char *name)
{
    uint16_t number = NO_REGISTER;
    if (name && !register_from_name(name, strlen(name), &number))
        panic("'%s' is not a register", name);
    return number;
}

uint32_t builder_instruction(struct builder *builder, const struct instruction_text *text)
{
    struct trace_instruction instruction =
        *program_opcode(&builder->program, text->opcode, strlen(text->opcode));
    instruction.pc = text->pc;
    instruction.source_line = text->source_line;
    instruction.destination = named_register(text->destination);
    for (unsigned i = 0; i < MAX_SOURCES; i++)
        instruction.sources[i] = named_register(text->sources[i]);
    memcpy(instruction.immediate, text->immediate, sizeof text->immediate);
    instruction.has_addresses = text->has_addresses;
    instruction.has_transfer = text->has_transfer;
    instruction.has_value = text->has_value;
    instruction.commits_group = text->commits_group;
    return builder_intern(builder, &instruction);
}

void builder_start_warp(struct builder *builder, uint64_t block, uint32_t warp)
{
    end_chunk(builder, true);
    builder->warp = block * builder->warps_per_block + warp;
    builder->at_warp_start = true;
}

void builder_consider_cut(struct builder *builder, uint32_t next_instruction)
{
    uint32_t count = builder->step_count;
    const struct program *program = &builder->program;
    if (count == MOST_CHUNK_STEPS || is_full(&builder->operands[STREAM_OTHER]) ||
        is_full(&builder->operands[STREAM_SHARED]) ||
        (count >= LEAST_CHUNK_STEPS &&
         program_at(program, next_instruction)->pc <
             program_at(program, builder->steps[count - 1].instruction)->pc))
        end_chunk(builder, false);
}

void builder_step(struct builder *builder, uint32_t instruction, uint32_t mask)
{
    push_step(builder, instruction, mask);
}

bool builder_retract(struct builder *builder, uint32_t instruction, uint32_t mask)
{
    if (!builder->step_count)
        return false;
    struct trace_step last = builder->steps[builder->step_count - 1];
    if (last.instruction != instruction || last.mask != mask)
        return false;
    builder->step_count--;
    const struct trace_instruction *taken = program_at(&builder->program, instruction);
    if (mask && taken->has_addresses) {
        struct operand_run *run = &builder->operands[taken->stream];
        run->words.size -= 2 * sizeof(int64_t);
        run->tags.size -= sizeof(uint32_t);
        run->patterns.size = builder->patterns_before_last;
    }
    return true;
}

static uint32_t last_mask(const struct builder *builder)
{
    return builder->steps[builder->step_count - 1].mask;
}

static uint32_t last_instruction(const struct builder *builder)
{
    return builder->steps[builder->step_count - 1].instruction;
}

static enum operand_stream last_stream(const struct builder *builder)
{
    return operand_stream_of(program_at(&builder->program, last_instruction(builder)));
}

static int64_t hash_offsets(const int64_t *offsets, size_t count)
{
    return (int64_t)(XXH3_64bits(offsets, count * sizeof *offsets) >> 1) | OFFSETS_AHEAD;
}

void layout_from_offsets(struct lane_layout *layout)
{
    int64_t stride = layout->count > 1 ? layout->offsets[1] : 0;
    bool is_strided = stride == (int32_t)stride;
    for (unsigned lane = 2; is_strided && lane < layout->count; lane++)
        is_strided = layout->offsets[lane] == lane * stride;
    layout->form = is_strided ? stride : hash_offsets(layout->offsets, layout->count);
}

void layout_from_stride(struct lane_layout *layout, int64_t stride)
{
    if (LIKELY(stride == (int32_t)stride)) {
        layout->form = layout->count > 1 ? stride : 0;
        return;
    }
    for (unsigned lane = 0; lane < layout->count; lane++)
        layout->offsets[lane] = (int64_t)(lane * (uint64_t)stride);
    layout_from_offsets(layout);
}

void builder_keep_pattern(struct builder *builder, enum operand_stream stream, int64_t hash,
                          const int64_t *offsets, size_t count)
{
    struct operand_run *run = &builder->operands[stream];
    for (const struct pattern *known = BUFFER_ITEMS(&run->patterns, struct pattern);
         known != patterns_end(run); known = pattern_after(known))
        if (known->hash == hash)
            return;
    *BUFFER_PUSH(&run->patterns, struct pattern) = (struct pattern){hash, count};
    buffer_append(&run->patterns, offsets, count * sizeof *offsets);
    if (is_full(run))
        builder->unchecked_steps = 0;
}

void builder_listed_addresses(struct builder *builder, const uint64_t *addresses)
{
    struct lane_layout layout;
    layout.count = count_bits(last_mask(builder));
    for (unsigned lane = 0; lane < layout.count; lane++)
        layout.offsets[lane] = (int64_t)(addresses[lane] - addresses[0]);
    layout_from_offsets(&layout);
    push_addresses(builder, last_instruction(builder), last_stream(builder), addresses[0], &layout);
}

void builder_strided_addresses(struct builder *builder, uint64_t base, int64_t stride)
{
    struct lane_layout layout;
    layout.count = count_bits(last_mask(builder));
    layout_from_stride(&layout, stride);
    push_addresses(builder, last_instruction(builder), last_stream(builder), base, &layout);
}

void builder_transfer(struct builder *builder, const struct bulk_transfer *transfer)
{
    size_t count = 2 * (size_t)transfer->run_count;
    int64_t hash = hash_offsets(transfer->runs, count);
    enum operand_stream stream = last_stream(builder);
    int64_t *words = push_operand(builder, last_instruction(builder), stream, OPERAND_TRANSFER);
    words[TRANSFER_BASE] = (int64_t)transfer->base;
    words[TRANSFER_PATTERN] = hash;
    words[TRANSFER_MBARRIER] = (int64_t)transfer->mbarrier;
    words[TRANSFER_BYTES] = transfer->bytes;
    words[TRANSFER_MULTICAST] = transfer->multicast;
    words[TRANSFER_RUNS] = transfer->run_count;
    builder_keep_pattern(builder, stream, hash, transfer->runs, count);
}

void builder_value(struct builder *builder, uint64_t value)
{
    *push_operand(builder, last_instruction(builder), last_stream(builder), OPERAND_VALUE) =
        (int64_t)value;
}
