#include "trace/text/fields.h"

#include "trace/bounds.h"
#include "trace/opcode.h"

#include <ctype.h>

enum { FIRST_VERSION_WITH_TWO_IMMEDIATES = 5 };

static const char *const NO_INSTRUCTION = "expected an instruction: PC, mask, registers and opcode";

/* The tracer writes its markers without a line number. */
static bool has_line_number(const char *line, bool has_line_numbers)
{
    return has_line_numbers && !memmem(line, (size_t)(next_line(line) - line), "REPLAY_", 7);
}

static bool is_pc_before_mask(const char *text)
{
    uint64_t ignored = 0;
    if (!scan_hex(&text, UINT32_MAX, &ignored))
        return false;
    text = skip_blanks(text);
    return field_end(text) - text == MASK_DIGITS;
}

/* The first name on a line follows the PC, the mask and a count. */
const char *count_id_fields(const char *line, bool has_line_numbers, unsigned *count)
{
    enum { MOST_IDS = 13 };
    unsigned own_fields = 3 + has_line_number(line, has_line_numbers);
    const char *text = skip_fields(line, own_fields);
    for (*count = 0; *count <= MOST_IDS; ++*count, text = skip_fields(text, 1))
        if (isalpha((unsigned char)*text) && !is_pc_before_mask(text) &&
            field_end(skip_fields(line, *count + own_fields - 1)) ==
                skip_fields(line, *count + own_fields - 1) + 1) {
            /* 4 for the block and warp, 7 more for the cluster, 2 more for the SM. */
            bool is_known = *count == 0 || *count == 2 || *count == 4 || *count == 6 ||
                            *count == 11 || *count == MOST_IDS;
            return is_known ? nullptr : "the numbers before the PC fit no tracer's layout";
        }
    return NO_INSTRUCTION;
}

static bool read_registers(const char **text, unsigned most, uint16_t *numbers, unsigned *count)
{
    uint64_t value = 0;
    if (!scan_decimal(text, most, &value))
        return false;
    *count = (unsigned)value;
    for (unsigned i = 0; i < *count; i++) {
        const char *name = skip_blanks(*text);
        *text = field_end(name);
        if (!register_from_name(name, (size_t)(*text - name), &numbers[i]))
            return false;
    }
    return true;
}

static const struct trace_instruction *read_opcode(struct program *program, const char **text)
{
    const char *first = skip_blanks(*text);
    *text = field_end(first);
    size_t length = (size_t)(*text - first);
    if (length > MAX_OPCODE_BYTES || !isalpha((unsigned char)*first))
        return nullptr;
    /* SASS has one letter in lower case, the x of a shape such as 64x8x16 or F16x2. */
    char opcode[MAX_OPCODE_BYTES];
    for (size_t i = 0; i < length; i++) {
        if (first[i] <= ' ' || first[i] > '~')
            return nullptr;
        bool is_times =
            (first[i] | 0x20) == 'x' && i && is_digit(first[i - 1]) && is_digit(first[i + 1]);
        opcode[i] = (char)(is_times ? 'x' : toupper(first[i]));
    }
    return program_opcode(program, opcode, length);
}

static bool is_transfer(enum action action)
{
    return action == ACTION_BULK_LOAD || action == ACTION_BULK_STORE || action == ACTION_BULK_OTHER;
}

/* The value of the register at a place on the line, in the lowest active lane. */
static const char *read_value(struct line_fields *fields, unsigned place)
{
    const char *text = fields->operands;
    while (!line_is(text, "") && !scan_words(&text, "Val"))
        text = skip_fields(text, 1);
    if (at_line_end(text))
        return nullptr;
    for (unsigned group = 0; group <= place; group++) {
        uint64_t count = 0, value = 0;
        bool ok = scan_decimal(&text, WARP_LANES, &count) && (count == 1 || count == WARP_LANES);
        for (unsigned lane = 0; ok && lane < count; lane++) {
            ok = scan_hex(&text, UINT64_MAX, &value);
            if (!lane || (fields->mask && lane == lowest_bit(fields->mask)))
                fields->value = value;
        }
        if (!ok)
            return "expected 1 or 32 values for each register after 'Val'";
    }
    fields->instruction.has_value = true;
    return nullptr;
}

/* A lone immediate may be the id or the thread count, so it stands for barrier 0 of the block. */
static const char *read_barrier(const struct kernel_file *file, struct line_fields *fields)
{
    const char *text = fields->operands;
    uint64_t id = 0, threads = 0;
    if (file->tracer_version < FIRST_VERSION_WITH_TWO_IMMEDIATES || fields->width ||
        !scan_signed(&text, &id) || !scan_signed(&text, &threads))
        return nullptr;
    if (fields->destination_count && !threads) {
        const char *problem = read_value(fields, 0);
        if (problem || !fields->instruction.has_value)
            return problem;
        fields->value %= NAMED_BARRIERS;
        threads = id;
        id = 0;
    }
    if (id < NAMED_BARRIERS && threads <= MAX_BLOCK_THREADS && threads % WARP_LANES == 0) {
        fields->instruction.immediate[0] = (int64_t)id;
        fields->instruction.immediate[1] = (int64_t)threads;
    } else if (file->tracer_version > FIRST_VERSION_WITH_TWO_IMMEDIATES) {
        return "a barrier needs an id below 16 and a count of at most 1024 threads in whole warps";
    }
    return nullptr;
}

static const char *read_tail(const struct kernel_file *file, struct line_fields *fields)
{
    const char *text = fields->operands;
    uint64_t groups = 0;
    fields->reads_tail = true;
    switch (fields->instruction.action) {
    case ACTION_BARRIER:
    case ACTION_BARRIER_ARRIVE:
        return read_barrier(file, fields);
    case ACTION_WAIT_GROUPS:
    case ACTION_WAIT_MMA:
        if (!fields->width && scan_decimal(&text, INT32_MAX, &groups))
            fields->instruction.immediate[0] = (int64_t)groups;
        return nullptr;
    case ACTION_MBARRIER:
        return fields->source_count < 2 ? nullptr
                                        : read_value(fields, fields->destination_count + 1);
    default:
        fields->reads_tail = false;
        return nullptr;
    }
}

/* Only the tracer that knows group MMAs writes their flag. They have no width, so its lines are
 * those with at least a flag, a width and an immediate, or two immediates from version 5. */
static void read_commit_flag(const struct kernel_file *file, const char **text,
                             struct trace_instruction *instruction)
{
    const char *after = *text;
    uint64_t flag = 0, width = 0;
    if (file->tracer_version < FIRST_VERSION_WITH_TWO_IMMEDIATES || !scan_decimal(&after, 1, &flag))
        return;
    const char *rest = after;
    if (scan_decimal(&rest, 0, &width) && (flag || !at_line_end(rest))) {
        instruction->commits_group = flag;
        *text = after;
    }
}

static const char *read_width(const struct kernel_file *file, const char *text,
                              struct line_fields *fields)
{
    enum { MOST_WIDTH = 1 << 20 };
    struct trace_instruction *instruction = &fields->instruction;
    if (instruction->action == ACTION_GROUP_MMA)
        read_commit_flag(file, &text, instruction);
    uint64_t width = 0;
    if (!scan_decimal(&text, MOST_WIDTH, &width))
        return "expected the width of the memory access, or 0, after the source registers";
    fields->width = (uint32_t)width;
    fields->operands = text;
    /* Older tracers write a TMA instruction as any other. */
    const char *mbarrier = text;
    instruction->has_transfer = is_transfer(instruction->action) && scan_words(&mbarrier, "0x");
    instruction->has_addresses = width && !instruction->has_transfer;
    return read_tail(file, fields);
}

const char *read_fields(const struct kernel_file *file, struct program *program, const char *line,
                        struct line_fields *fields)
{
    uint64_t source_line = 0, pc = 0, mask = 0;
    const char *text = line;
    if (has_line_number(line, file->has_line_numbers) &&
        !scan_decimal(&text, UINT32_MAX, &source_line))
        return "expected an instruction, starting with its source line as the header says";
    if (!scan_hex(&text, UINT32_MAX, &pc))
        return NO_INSTRUCTION;
    *fields = (struct line_fields){.mask_text = skip_blanks(text)};
    if (!scan_hex(&text, UINT32_MAX, &mask))
        return "expected a mask of 8 hexadecimal digits after the PC";
    fields->mask = (uint32_t)mask;

    uint16_t destination = NO_REGISTER;
    if (!read_registers(&text, 1, &destination, &fields->destination_count))
        return "expected 0, or 1 and a destination register, after the mask";
    const struct trace_instruction *opcode = read_opcode(program, &text);
    if (!opcode)
        return "expected an opcode of at most 127 characters";
    struct trace_instruction *instruction = &fields->instruction;
    *instruction = *opcode;
    instruction->pc = (uint32_t)pc;
    instruction->source_line = (uint32_t)source_line;
    instruction->destination = destination;
    if (!read_registers(&text, MAX_SOURCES, instruction->sources, &fields->source_count))
        return "expected a count of at most 5 and that many source registers after the opcode";
    return read_width(file, text, fields);
}
