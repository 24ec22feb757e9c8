/* Tables of static instructions, and their stored form. */
#pragma once

#include "trace/packed/content_index.h"
#include "trace/packed/varint.h"
#include "trace/trace.h"

/* All zeros is an empty table. It holds each instruction once, classified by its opcode. */
struct program {
    struct buffer instructions;   /* struct trace_instruction */
    struct buffer opcode_numbers; /* uint32_t, for each instruction */
    struct buffer opcodes;        /* struct trace_instruction, with only what the opcode gives */
    struct content_index instruction_index, opcode_index;
};

/* The opcode's text and all that follows from it. Valid until the next call. */
const struct trace_instruction *program_opcode(struct program *program, const char *text,
                                               size_t length);
/* `instruction` starts as a copy of what program_opcode gave. Returns its number. */
uint32_t program_add(struct program *program, const struct trace_instruction *instruction);
void program_free(struct program *program);

static inline uint32_t program_count(const struct program *program)
{
    return (uint32_t)BUFFER_COUNT(&program->instructions, struct trace_instruction);
}

static inline struct trace_instruction *program_at(const struct program *program, uint32_t number)
{
    return &BUFFER_ITEMS(&program->instructions, struct trace_instruction)[number];
}

/* A hash of the instruction's content. */
static inline uint64_t program_digest(const struct program *program, uint32_t number)
{
    return BUFFER_ITEMS(&program->instruction_index.hashes, XXH128_hash_t)[number].low64;
}

/* `numbers` is a buffer of uint32_t: the instructions to store, or where the stored ones went. */
void program_encode(const struct program *program, const struct buffer *numbers,
                    struct buffer *out);
bool program_decode(struct program *program, struct unpacker *in, struct buffer *numbers);
