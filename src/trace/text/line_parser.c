#include "trace/text/line_parser.h"

#include "trace/bounds.h"
#include "trace/text/addresses.h"
#include "trace/text/fields.h"

#include <stdlib.h>

enum {
    BUCKETS = 1 << 12,
    MOST_KNOWN_LINES = 1 << 16,
    MOST_PROBES = 32,
    MOST_ADDRESS_FIELDS = 1 << 12
};

/* A line as it was last seen. Its fixed part, with the mask left out, settles the instruction. */
struct known_line {
    char text[104];
    uint8_t length; /* what a prediction compares: the whole line, or else the fixed part */
    uint8_t fixed_length, mask_at;
    bool is_whole, has_addresses;
    uint8_t stream;
    uint16_t addresses; /* its place among the parser's address fields, which lines may share */
    uint32_t instruction, mask;
    uint32_t successor, next_in_bucket; /* line 0 stands for none, and matches nothing */
};

static_assert(sizeof(struct known_line) <= LINE_PADDING, "comparisons look past short lines");

struct line_parser {
    const struct kernel_file *file;
    struct builder *builder;
    struct buffer known, addresses;
    uint32_t address_lines;
    uint32_t previous;
    bool knows_id_fields;
    unsigned id_fields;
    bool has_doubled_copies, dropped_copy;
    uint32_t buckets[BUCKETS];
};

static struct known_line *known_line(const struct line_parser *parser, uint32_t number)
{
    return &BUFFER_ITEMS(&parser->known, struct known_line)[number];
}

static void forget_lines(struct line_parser *parser)
{
    parser->known.size = 0;
    parser->previous = 0;
    memset(parser->buckets, 0, sizeof parser->buckets);
    *BUFFER_PUSH(&parser->known, struct known_line) =
        (struct known_line){.text = "\n\n", .length = sizeof(text_vector)};
}

struct line_parser *line_parser_create(const struct conversion *conversion)
{
    struct line_parser *parser = reallocate(nullptr, 1, sizeof *parser);
    const struct kernel_file *file = conversion->file;
    bool is_raw = file->layout == LAYOUT_RAW;
    /* The raw reader strips the ids. The post-processor misses doubled lines that have numbers. */
    *parser = (struct line_parser){.file = file,
                                   .builder = conversion->builder,
                                   .knows_id_fields = is_raw,
                                   .has_doubled_copies = is_raw || file->has_line_numbers};
    forget_lines(parser);
    return parser;
}

void line_parser_free(struct line_parser *parser)
{
    buffer_free(&parser->known);
    buffer_free(&parser->addresses);
    free(parser);
}

/* The tracer writes LDGSTS twice: with its shared address, then with its global one. */
static inline void start_step(struct line_parser *parser, uint32_t instruction, uint32_t mask)
{
    if (UNLIKELY(parser->has_doubled_copies) &&
        program_at(&parser->builder->program, instruction)->action == ACTION_COPY)
        parser->dropped_copy =
            !parser->dropped_copy && builder_retract(parser->builder, instruction, mask);
    push_step(parser->builder, instruction, mask);
}

/* For a line that matches as far as its fixed part. Moves to the next line, unless it is faulty. */
static inline const char *finish_known(struct line_parser *parser, const struct known_line *known,
                                       const char **line)
{
    const char *text = *line + known->fixed_length - 1;
    start_step(parser, known->instruction, known->mask);
    if (!known->mask || !known->has_addresses) {
        *line = next_line(text);
        return nullptr;
    }
    struct address_fields *fields =
        &BUFFER_ITEMS(&parser->addresses, struct address_fields)[known->addresses];
    uint64_t base = 0;
    if (!repeats_addresses(fields, &text, count_bits(known->mask), &base)) {
        const char *problem = read_addresses(fields, &text, count_bits(known->mask), &base);
        if (problem)
            return problem;
    }
    push_addresses(parser->builder, known->instruction, known->stream, base, &fields->layout);
    *line = text;
    return nullptr;
}

static uint32_t *bucket_of(struct line_parser *parser, const char *line, size_t mask_at)
{
    uint64_t hash = 0;
    memcpy(&hash, line + mask_at + MASK_DIGITS, sizeof hash);
    for (size_t i = 0; i < mask_at; i++)
        hash = 31 * hash + (unsigned char)line[i];
    return &parser->buckets[scramble(hash) % BUCKETS];
}

static void follow(struct line_parser *parser, uint32_t number)
{
    known_line(parser, parser->previous)->successor = number;
    parser->previous = number;
}

static inline bool adopt_mask(struct known_line *known, const char *line)
{
    uint64_t mask = 0;
    if (take_hex_word(line + known->mask_at, &mask) != MASK_DIGITS)
        return false;
    memcpy(known->text + known->mask_at, line + known->mask_at, MASK_DIGITS);
    known->mask = (uint32_t)mask;
    return true;
}

/* Finds the line whatever its mask, and brings the mask up to date. */
static struct known_line *look_up(struct line_parser *parser, const char *line)
{
    size_t mask_at = (size_t)(skip_fields(line, 1 + parser->file->has_line_numbers) - line);
    size_t rest_at = mask_at + MASK_DIGITS;
    uint32_t number = *bucket_of(parser, line, mask_at);
    for (unsigned probe = 0; number && probe < MOST_PROBES; probe++) {
        struct known_line *known = known_line(parser, number);
        if (known->mask_at == mask_at && !memcmp(known->text, line, mask_at) &&
            !memcmp(known->text + rest_at, line + rest_at, known->fixed_length - rest_at) &&
            adopt_mask(known, line)) {
            follow(parser, number);
            return known;
        }
        number = known->next_in_bucket;
    }
    return nullptr;
}

static uint16_t assign_address_fields(struct line_parser *parser)
{
    if (parser->address_lines < MOST_ADDRESS_FIELDS)
        memset(BUFFER_PUSH(&parser->addresses, struct address_fields), 0,
               offsetof(struct address_fields, layout));
    return parser->address_lines++ % MOST_ADDRESS_FIELDS;
}

static void remember(struct line_parser *parser, const char *line, const struct line_fields *fields,
                     uint32_t instruction)
{
    struct known_line known = {.instruction = instruction, .mask = fields->mask};
    bool has_addresses = fields->instruction.has_addresses;
    size_t length = (size_t)(next_line(line) - line), mask_at = (size_t)(fields->mask_text - line);
    size_t fixed_length = fields->reads_tail ? length : (size_t)(fields->operands + 1 - line);
    if (fixed_length > sizeof known.text || (fields->reads_tail && has_addresses) ||
        fields->instruction.has_value || fields->instruction.has_transfer ||
        field_end(fields->mask_text) != line + mask_at + MASK_DIGITS)
        return;
    known.is_whole = !has_addresses && length <= sizeof known.text;
    known.length = (uint8_t)(known.is_whole ? length : fixed_length);
    known.fixed_length = (uint8_t)fixed_length;
    known.mask_at = (uint8_t)mask_at;
    memcpy(known.text, line, known.length);
    known.has_addresses = has_addresses;
    known.stream = fields->instruction.stream;
    if (has_addresses)
        known.addresses = assign_address_fields(parser);

    if (BUFFER_COUNT(&parser->known, struct known_line) == MOST_KNOWN_LINES)
        forget_lines(parser);
    uint32_t *bucket = bucket_of(parser, line, mask_at);
    known.next_in_bucket = *bucket;
    *bucket = (uint32_t)BUFFER_COUNT(&parser->known, struct known_line);
    *BUFFER_PUSH(&parser->known, struct known_line) = known;
    follow(parser, *bucket);
}

static const char *emit_operands(struct builder *builder, const struct line_fields *fields,
                                 uint32_t instruction)
{
    const char *text = fields->operands, *problem = nullptr;
    if (fields->instruction.has_addresses) {
        struct address_fields addresses = {};
        uint64_t base = 0;
        if ((problem = read_addresses(&addresses, &text, count_bits(fields->mask), &base)))
            return problem;
        push_addresses(builder, instruction, fields->instruction.stream, base, &addresses.layout);
    }
    if (fields->instruction.has_transfer)
        problem = emit_transfer(builder, fields);
    if (fields->instruction.has_value)
        builder_value(builder, fields->value);
    return problem;
}

[[gnu::noinline]] static const char *parse_unpredicted(struct line_parser *parser,
                                                       const char **line)
{
    const struct known_line *known = look_up(parser, *line);
    if (known)
        return finish_known(parser, known, line);
    struct line_fields fields;
    const char *problem = read_fields(parser->file, &parser->builder->program, *line, &fields);
    if (problem)
        return problem;
    uint32_t instruction = builder_intern(parser->builder, &fields.instruction);
    if (instruction >= MAX_STATIC_INSTRUCTIONS)
        return "the kernel has more than the limit of 1048576 different instructions";
    start_step(parser, instruction, fields.mask);
    if (fields.mask && (problem = emit_operands(parser->builder, &fields, instruction)))
        return problem;
    remember(parser, *line, &fields, instruction);
    *line = next_line(*line);
    return nullptr;
}

/* Three overlapping vectors cover most lines, with no branch on the length. No instruction's
 * fixed part is shorter than one. */
static inline bool starts_as(const char *line, const struct known_line *known)
{
    const size_t last = known->length - sizeof(text_vector), middle = last / 2;
    const char *text = known->text;
    return is_zero((vector_at(line) ^ vector_at(text)) |
                   (vector_at(line + middle) ^ vector_at(text + middle)) |
                   (vector_at(line + last) ^ vector_at(text + last))) &&
           (LIKELY(known->length <= 3 * sizeof(text_vector)) || !memcmp(line, text, last));
}

/* Where lanes diverge, the line that was predicted mostly comes with another mask. */
static inline bool starts_as_with_its_mask(const char *line, struct known_line *known)
{
    return known->mask_at && adopt_mask(known, line) && starts_as(line, known);
}

/* `*line` is not blank. */
static inline const char *parse_line(struct line_parser *parser, const char **line)
{
    uint32_t number = known_line(parser, parser->previous)->successor;
    struct known_line *known = known_line(parser, number);
    if (UNLIKELY(!starts_as(*line, known)) && !starts_as_with_its_mask(*line, known)) {
        const char *copy = *line; /* so that the caller's stays in a register */
        const char *problem = parse_unpredicted(parser, &copy);
        *line = copy;
        return problem;
    }
    parser->previous = number;
    if (!known->is_whole)
        return finish_known(parser, known, line);
    start_step(parser, known->instruction, known->mask);
    *line += known->length;
    return nullptr;
}

static const char *skip_ids(struct line_parser *parser, const char **line)
{
    if (!parser->knows_id_fields) {
        const char *problem =
            count_id_fields(*line, parser->file->has_line_numbers, &parser->id_fields);
        if (problem)
            return problem;
        parser->knows_id_fields = true;
    }
    uint64_t ignored = 0;
    for (unsigned field = 0; field < parser->id_fields; field++)
        if (!scan_decimal(line, UINT32_MAX, &ignored))
            return "expected an instruction, starting with block and warp ids like those before it";
    *line = skip_blanks(*line);
    return **line == '\n' ? "the line ends after its block and warp ids" : nullptr;
}

[[gnu::flatten]] const char *parse_lines(struct line_parser *parser, const char **text,
                                         const char *limit, uint64_t *count)
{
    const char *line = *text, *problem = nullptr;
    uint64_t left = *count;
    while (left && line != limit) {
        const char *next = line;
        if (UNLIKELY(*line <= ' ') && *(next = skip_blanks(line)) == '\n') {
            line = next + 1;
            continue;
        }
        if (UNLIKELY(parser->id_fields || !parser->knows_id_fields) &&
            (problem = skip_ids(parser, &next)))
            break;
        if (UNLIKELY(problem = parse_line(parser, &next)))
            break;
        line = next;
        left--;
    }
    *text = line;
    *count = left;
    return problem;
}
