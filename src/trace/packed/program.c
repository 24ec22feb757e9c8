#include "trace/packed/program.h"

#include "trace/bounds.h"
#include "trace/opcode.h"

#include <stdlib.h>

enum {
    FLAG_ADDRESSES = 1,
    FLAG_TRANSFER = 2,
    FLAG_VALUE = 4,
    FLAG_COMMITS = 8,
    FLAG_SHARED_STREAM = 16,
    FLAG_IMMEDIATES = 32,
    ALL_FLAGS = 63,
};

/* Stored apart, as like values side by side compress better. */
enum { COLUMN_OPCODES, COLUMN_PLACES, COLUMN_REGISTERS, COLUMN_REST, COLUMN_COUNT };

static uint32_t opcode_number(struct program *program, const char *text, size_t length)
{
    bool is_new = false;
    uint32_t number = content_number(&program->opcode_index, XXH3_128bits(text, length), &is_new);
    if (is_new) {
        struct trace_instruction *opcode = BUFFER_PUSH(&program->opcodes, struct trace_instruction);
        char *copy = memcpy(allocate(length + 1, 1), text, length);
        *opcode = (struct trace_instruction){.opcode = copy};
        opcode_classify(opcode);
    }
    return number;
}

static const struct trace_instruction *opcode_at(const struct program *program, uint32_t number)
{
    return &BUFFER_ITEMS(&program->opcodes, struct trace_instruction)[number];
}

const struct trace_instruction *program_opcode(struct program *program, const char *text,
                                               size_t length)
{
    return opcode_at(program, opcode_number(program, text, length));
}

static unsigned flags_of(const struct trace_instruction *instruction)
{
    return (instruction->has_addresses ? FLAG_ADDRESSES : 0) |
           (instruction->has_transfer ? FLAG_TRANSFER : 0) |
           (instruction->has_value ? FLAG_VALUE : 0) |
           (instruction->commits_group ? FLAG_COMMITS : 0) |
           (instruction->stream ? FLAG_SHARED_STREAM : 0) |
           (instruction->immediate[0] || instruction->immediate[1] ? FLAG_IMMEDIATES : 0);
}

static uint32_t add(struct program *program, const struct trace_instruction *instruction,
                    uint32_t opcode)
{
    XXH128_hash_t name = BUFFER_ITEMS(&program->opcode_index.hashes, XXH128_hash_t)[opcode];
    uint64_t registers = instruction->destination;
    for (unsigned i = 0; i < MAX_SOURCES; i++)
        registers = registers * REGISTER_NAMES + instruction->sources[i];
    uint64_t content[] = {name.low64,
                          name.high64,
                          (uint64_t)instruction->source_line << 32 | instruction->pc,
                          registers * (ALL_FLAGS + 1) + flags_of(instruction),
                          (uint64_t)instruction->immediate[0],
                          (uint64_t)instruction->immediate[1]};
    bool is_new = false;
    uint32_t number =
        content_number(&program->instruction_index, XXH3_128bits(content, sizeof content), &is_new);
    if (is_new) {
        *BUFFER_PUSH(&program->instructions, struct trace_instruction) = *instruction;
        *BUFFER_PUSH(&program->opcode_numbers, uint32_t) = opcode;
    }
    return number;
}

uint32_t program_add(struct program *program, const struct trace_instruction *instruction)
{
    return add(program, instruction,
               opcode_number(program, instruction->opcode, strlen(instruction->opcode)));
}

void program_free(struct program *program)
{
    for (uint32_t i = 0; i < BUFFER_COUNT(&program->opcodes, struct trace_instruction); i++)
        free((char *)opcode_at(program, i)->opcode);
    buffer_free(&program->instructions);
    buffer_free(&program->opcode_numbers);
    buffer_free(&program->opcodes);
    content_index_free(&program->instruction_index);
    content_index_free(&program->opcode_index);
}

static void encode_instruction(const struct trace_instruction *instruction,
                               const struct trace_instruction *previous, struct buffer *columns)
{
    put_signed(&columns[COLUMN_PLACES], (uint64_t)instruction->pc - previous->pc);
    put_signed(&columns[COLUMN_PLACES], (uint64_t)instruction->source_line - previous->source_line);
    unsigned sources = MAX_SOURCES;
    while (sources && instruction->sources[sources - 1] == NO_REGISTER)
        sources--;
    unsigned flags = flags_of(instruction);
    put_number(&columns[COLUMN_REST], flags * (MAX_SOURCES + 1) + sources);
    put_number(&columns[COLUMN_REGISTERS], instruction->destination);
    for (unsigned i = 0; i < sources; i++)
        put_number(&columns[COLUMN_REGISTERS], instruction->sources[i]);
    for (unsigned i = 0; i < 2 && flags & FLAG_IMMEDIATES; i++)
        put_number(&columns[COLUMN_REST], (uint64_t)instruction->immediate[i]);
}

void program_encode(const struct program *program, const struct buffer *numbers, struct buffer *out)
{
    size_t opcode_count = BUFFER_COUNT(&program->opcodes, struct trace_instruction);
    put_number(out, opcode_count);
    for (uint32_t i = 0; i < opcode_count; i++)
        put_bytes(out, opcode_at(program, i)->opcode, strlen(opcode_at(program, i)->opcode));

    struct buffer columns[COLUMN_COUNT] = {};
    const struct trace_instruction start = {}, *previous = &start;
    for (size_t i = 0; i < BUFFER_COUNT(numbers, uint32_t); i++) {
        uint32_t number = BUFFER_ITEMS(numbers, uint32_t)[i];
        put_number(&columns[COLUMN_OPCODES],
                   BUFFER_ITEMS(&program->opcode_numbers, uint32_t)[number]);
        encode_instruction(program_at(program, number), previous, columns);
        previous = program_at(program, number);
    }
    for (unsigned column = 0; column < COLUMN_COUNT; column++) {
        put_bytes(out, columns[column].data, columns[column].size);
        buffer_free(&columns[column]);
    }
}

/* `instruction` comes with its opcode, and with the place of the one before. */
static bool decode_instruction(struct trace_instruction *instruction, struct unpacker *columns)
{
    instruction->pc += (uint32_t)take_signed(&columns[COLUMN_PLACES]);
    instruction->source_line += (uint32_t)take_signed(&columns[COLUMN_PLACES]);
    uint64_t form = take_at_most(&columns[COLUMN_REST], (ALL_FLAGS + 1) * (MAX_SOURCES + 1) - 1);
    uint64_t flags = form / (MAX_SOURCES + 1);
    instruction->has_addresses = flags & FLAG_ADDRESSES;
    instruction->has_transfer = flags & FLAG_TRANSFER;
    instruction->has_value = flags & FLAG_VALUE;
    instruction->commits_group = flags & FLAG_COMMITS;
    instruction->stream = (flags & FLAG_SHARED_STREAM) != 0;
    struct unpacker *registers = &columns[COLUMN_REGISTERS];
    instruction->destination = (uint16_t)take_at_most(registers, REGISTER_NAMES - 1);
    for (unsigned i = 0; i < form % (MAX_SOURCES + 1); i++)
        instruction->sources[i] = (uint16_t)take_at_most(registers, REGISTER_NAMES - 1);
    for (unsigned i = 0; i < 2 && flags & FLAG_IMMEDIATES; i++)
        instruction->immediate[i] = (int64_t)take_at_most(&columns[COLUMN_REST], INT32_MAX);

    bool is_barrier =
        instruction->action == ACTION_BARRIER || instruction->action == ACTION_BARRIER_ARRIVE;
    return !(is_barrier && instruction->immediate[0] >= NAMED_BARRIERS) &&
           !(instruction->has_transfer && (instruction->has_addresses || instruction->stream));
}

static bool decode_columns(struct program *program, struct unpacker *in, const uint32_t *opcodes,
                           size_t opcode_count, struct buffer *numbers)
{
    struct unpacker columns[COLUMN_COUNT];
    for (unsigned column = 0; column < COLUMN_COUNT; column++)
        columns[column] = take_bytes(in);
    buffer_reserve(&program->instructions,
                   bytes_left(&columns[COLUMN_OPCODES]) * sizeof(struct trace_instruction));
    uint32_t pc = 0, source_line = 0;
    while (bytes_left(&columns[COLUMN_OPCODES])) {
        uint64_t stored = take_number(&columns[COLUMN_OPCODES]);
        if (stored >= opcode_count)
            return false;
        struct trace_instruction instruction = *opcode_at(program, opcodes[stored]);
        instruction.pc = pc;
        instruction.source_line = source_line;
        if (!decode_instruction(&instruction, columns))
            return false;
        *BUFFER_PUSH(numbers, uint32_t) = add(program, &instruction, opcodes[stored]);
        pc = instruction.pc;
        source_line = instruction.source_line;
    }
    for (unsigned column = 0; column < COLUMN_COUNT; column++)
        in->failed |= columns[column].failed;
    return !in->failed;
}

bool program_decode(struct program *program, struct unpacker *in, struct buffer *numbers)
{
    size_t opcode_count = take_count(in);
    uint32_t *opcodes = allocate(opcode_count, sizeof *opcodes);
    for (size_t i = 0; i < opcode_count && !in->failed; i++) {
        struct unpacker text = take_bytes(in);
        in->failed |= bytes_left(&text) > MAX_OPCODE_BYTES;
        opcodes[i] = opcode_number(program, (const char *)text.next, bytes_left(&text));
    }
    bool ok = !in->failed && decode_columns(program, in, opcodes, opcode_count, numbers);
    free(opcodes);
    return ok;
}
