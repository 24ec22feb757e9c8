#include "trace/text_writer_line.h"

#include "base/numbers.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { LARGEST_ELEMENT = 128, MBARRIER_SOURCES = 2, MOST_DIGITS = 20 };

/* The parts of a line that are the same for every step: around the mask, and after the addresses.
 */
struct fixed_text {
    char *place, *operation, *immediates;
};

static void put(struct buffer *out, const char *text)
{
    size_t length = strlen(text);
    memcpy(buffer_extend(out, length), text, length);
}

/* Most of a trace is numbers, and printf would take most of the time. */
static inline void put_digits(struct buffer *out, uint64_t value, unsigned base, unsigned least)
{
    char digits[MOST_DIGITS];
    unsigned count = 0;
    for (; value || count < least; value /= base)
        digits[MOST_DIGITS - ++count] = "0123456789abcdef"[value % base];
    memcpy(buffer_extend(out, count), digits + MOST_DIGITS - count, count);
}

static void put_decimal(struct buffer *out, int64_t value)
{
    put(out, value < 0 ? " -" : " ");
    put_digits(out, value < 0 ? -(uint64_t)value : (uint64_t)value, 10, 1);
}

static void put_address(struct buffer *out, uint64_t address)
{
    put(out, " 0x");
    put_digits(out, address, 16, 1);
}

static void put_register(struct buffer *out, uint16_t number)
{
    bool is_uniform = number >= FIRST_UNIFORM_REGISTER;
    put(out, is_uniform ? " UR" : " R");
    unsigned first = is_uniform ? FIRST_UNIFORM_REGISTER : FIRST_REGISTER;
    put_digits(out, number == NO_REGISTER ? 255 : number - first, 10, 1);
}

/* An mbarrier's value belongs to its second source, so that is listed even if it is R255. */
static unsigned source_count(const struct trace_instruction *instruction)
{
    unsigned least =
        instruction->has_value && instruction->action == ACTION_MBARRIER ? MBARRIER_SOURCES : 0;
    unsigned count = MAX_SOURCES;
    while (count > least && instruction->sources[count - 1] == NO_REGISTER)
        count--;
    return count;
}

/* A barrier's value belongs to its destination, likewise. */
static bool lists_destination(const struct trace_instruction *instruction)
{
    return instruction->destination != NO_REGISTER ||
           (instruction->has_value && instruction->action != ACTION_MBARRIER);
}

static char *spell_operation(const struct line_writer *writer,
                             const struct trace_instruction *instruction)
{
    struct buffer out = {};
    put_decimal(&out, lists_destination(instruction));
    if (lists_destination(instruction))
        put_register(&out, instruction->destination);
    put(&out, " ");
    put(&out, instruction->opcode);
    put_decimal(&out, source_count(instruction));
    for (unsigned i = 0; i < source_count(instruction); i++)
        put_register(&out, instruction->sources[i]);
    if (writer->is_version_6 && strstr(instruction->opcode, "GMMA"))
        put_decimal(&out, instruction->commits_group);
    if (!instruction->has_transfer)
        put_decimal(&out, instruction->has_addresses ? (int64_t)max_of(instruction->width, 1) : 0);
    *BUFFER_PUSH(&out, char) = '\0';
    return (char *)out.data;
}

static struct fixed_text spell_fixed(const struct line_writer *writer,
                                     const struct trace_instruction *instruction)
{
    int64_t immediate[] = {instruction->immediate[0], instruction->immediate[1]};
    if (instruction->has_value && instruction->action != ACTION_MBARRIER) {
        /* With a barrier's id in a register, its thread count comes first. */
        immediate[0] = immediate[1];
        immediate[1] = 0;
    }
    bool is_marker = instruction->action == ACTION_MARKER;
    const char *values = instruction->has_value ? " Val" : is_marker ? "" : " NoVal";
    return (struct fixed_text){
        .place = writer->has_source_lines && !is_marker
                     ? format_text("%u %04x ", instruction->source_line, instruction->pc)
                     : format_text("%04x ", instruction->pc),
        .operation = spell_operation(writer, instruction),
        .immediates = writer->is_version_6 ? format_text(" %" PRId64 " %" PRId64 "%s", immediate[0],
                                                         immediate[1], values)
                                           : format_text(" %" PRId64, immediate[0]),
    };
}

static bool needs_version_6(const struct trace_instruction *instruction)
{
    bool is_barrier =
        instruction->action == ACTION_BARRIER || instruction->action == ACTION_BARRIER_ARRIVE;
    return instruction->has_value || instruction->has_transfer ||
           instruction->action == ACTION_GROUP_MMA || instruction->action == ACTION_MARKER ||
           (is_barrier && (instruction->immediate[0] || instruction->immediate[1]));
}

void line_writer_init(struct line_writer *writer, const struct trace_kernel *kernel,
                      struct trace_program program)
{
    *writer = (struct line_writer){
        .program = program,
        .is_version_6 = cluster_blocks(kernel) > 1,
        .fixed = allocate(program.count, sizeof *writer->fixed),
    };
    for (uint32_t i = 0; i < program.count; i++) {
        writer->is_version_6 |= needs_version_6(&program.instructions[i]);
        writer->has_source_lines |= program.instructions[i].source_line != 0;
    }
    for (uint32_t i = 0; i < program.count; i++)
        writer->fixed[i] = spell_fixed(writer, &program.instructions[i]);
}

void line_writer_free(struct line_writer *writer)
{
    for (uint32_t i = 0; i < writer->program.count; i++) {
        free(writer->fixed[i].place);
        free(writer->fixed[i].operation);
        free(writer->fixed[i].immediates);
    }
    free(writer->fixed);
}

/* Accel-Sim follows a stride only through one unbroken run of lanes. */
static void put_addresses(struct buffer *out, struct lane_addresses addresses, uint32_t mask)
{
    uint64_t run = mask ? mask >> lowest_bit(mask) : 0;
    bool is_strided = !addresses.offsets && (run & (run + 1)) == 0;
    const int64_t *offsets = addresses.offsets;
    put(out, is_strided ? " 1" : " 2");
    put_address(out, addresses.base + (offsets ? (uint64_t)offsets[0] : 0));
    for (unsigned lane = 1; lane < (is_strided ? 2 : count_bits(mask)); lane++)
        put_decimal(out, offsets ? (int64_t)((uint64_t)offsets[lane] - (uint64_t)offsets[lane - 1])
                                 : addresses.stride);
}

/* Runs go back to equal elements, as large as divide them all. */
static void put_transfer(struct buffer *out, struct bulk_transfer transfer)
{
    uint64_t lengths = LARGEST_ELEMENT;
    int64_t moved = 0;
    for (size_t run = 0; run < transfer.run_count; run++) {
        lengths |= (uint64_t)transfer.runs[2 * run + 1];
        moved += transfer.runs[2 * run + 1];
    }
    int64_t element = (int64_t)bit_at(lowest_bit(lengths));
    put_decimal(out, element);
    put_address(out, transfer.mbarrier);
    put_decimal(out, transfer.multicast != 0);
    if (transfer.multicast)
        put_address(out, transfer.multicast);
    put_decimal(out, transfer.bytes);
    put_decimal(out, transfer.bytes > moved ? transfer.bytes - moved : 0);

    /* The form with deltas cannot hold a lone address. */
    bool has_deltas = moved > element;
    put_decimal(out, has_deltas ? 4 : 3);
    if (has_deltas)
        put_address(out, transfer.base + (uint64_t)transfer.runs[0]);
    put_decimal(out, moved / element);
    if (moved == element)
        put_address(out, transfer.base + (uint64_t)transfer.runs[0]);
    for (size_t run = 0; run < transfer.run_count; run++) {
        const int64_t *pair = &transfer.runs[2 * run];
        if (run)
            put_decimal(out, (int64_t)((uint64_t)pair[0] - pair[-2] - pair[-1] + element));
        for (int64_t done = element; done < pair[1]; done += element)
            put_decimal(out, element);
    }
}

/* A trace keeps one value of a step. The other registers are written as zero. */
static void put_values(struct buffer *out, const struct trace_instruction *instruction,
                       uint64_t value)
{
    unsigned first_source = lists_destination(instruction);
    unsigned kept = instruction->action == ACTION_MBARRIER ? first_source + 1 : 0;
    bool is_pair = instruction->action == ACTION_MBARRIER && instruction->mbarrier == MBARRIER_INIT;
    for (unsigned i = 0; i < first_source + source_count(instruction); i++) {
        put(out, " 1 ");
        put_digits(out, i == kept ? value : 0, 16, i == kept && is_pair ? 16 : 8);
    }
}

void line_writer_step(const struct line_writer *writer, struct warp_cursor *cursor,
                      struct buffer *out)
{
    uint32_t mask = cursor->step->mask;
    const struct trace_instruction *instruction =
        &writer->program.instructions[cursor->step->instruction];
    const struct fixed_text *fixed = &writer->fixed[cursor->step->instruction];
    enum operand_stream stream = operand_stream_of(instruction);
    put(out, fixed->place);
    put_digits(out, mask, 16, 8);
    put(out, fixed->operation);
    if (instruction->has_transfer && mask)
        put_transfer(out, cursor_transfer(cursor));
    else if (instruction->has_transfer)
        put(out, " 0 0x0 0 0 0 4 0x0 0");
    else if (instruction->has_addresses)
        put_addresses(
            out, mask ? cursor_addresses(cursor, stream, mask) : (struct lane_addresses){}, mask);
    put(out, fixed->immediates);
    if (instruction->has_value)
        put_values(out, instruction, mask ? cursor_value(cursor, stream) : 0);
    put(out, "\n");
    cursor->step++;
}
