#include "trace/text/kernel_file.h"

#include "trace/bounds.h"
#include "trace/catalog.h"

#include <stdlib.h>

enum key {
    KEY_NAME,
    KEY_ID,
    KEY_GRID,
    KEY_BLOCK,
    KEY_SHARED_BYTES,
    KEY_REGISTERS,
    KEY_BINARY_VERSION,
    REQUIRED_KEYS,
    KEY_STREAM = REQUIRED_KEYS,
    KEY_SHARED_BASE,
    KEY_LOCAL_BASE,
    KEY_TRACER_VERSION,
    KEY_LINE_NUMBERS,
    KEY_COUNT
};

static const struct {
    const char *name, *form;
} keys[KEY_COUNT] = {
    [KEY_NAME] = {"kernel name", "text of at most 65536 bytes"},
    [KEY_ID] = {"kernel id", "a whole number"},
    [KEY_GRID] = {"grid dim", "(x,y,z)"},
    [KEY_BLOCK] = {"block dim", "(x,y,z)"},
    [KEY_SHARED_BYTES] = {"shmem", "a number of bytes"},
    [KEY_REGISTERS] = {"nregs", "a whole number"},
    [KEY_BINARY_VERSION] = {"binary version", "a whole number"},
    [KEY_STREAM] = {"cuda stream id", "a whole number"},
    [KEY_SHARED_BASE] = {"shmem base_addr", "a hexadecimal address"},
    [KEY_LOCAL_BASE] = {"local mem base_addr", "a hexadecimal address"},
    [KEY_TRACER_VERSION] = {"accelsim tracer version", "a number"},
    [KEY_LINE_NUMBERS] = {"enable lineinfo", "0 or 1"},
};

static bool read_name(struct trace_kernel *header, const char *text)
{
    text = skip_blanks(text);
    size_t length = trimmed_length(text);
    if (length > MAX_KERNEL_NAME_BYTES || memchr(text, '\0', length))
        return false;
    header->name = format_text("%.*s", (int)length, text);
    return true;
}

static bool read_count(const char *text, uint32_t *field)
{
    uint64_t value = 0;
    bool ok = scan_decimal(&text, INT32_MAX, &value) && at_line_end(text);
    *field = (uint32_t)value;
    return ok;
}

static bool read_value(struct kernel_file *file, enum key key, const char *text)
{
    struct trace_kernel *header = &file->header;
    switch (key) {
    case KEY_NAME:
        return read_name(header, text);
    case KEY_ID:
        return scan_decimal(&text, UINT64_MAX, &header->id) && at_line_end(text);
    case KEY_GRID:
        return scan_triple(text, header->grid);
    case KEY_BLOCK:
        return scan_triple(text, header->block);
    case KEY_SHARED_BYTES:
        return read_count(text, &header->shared_bytes);
    case KEY_REGISTERS:
        return read_count(text, &header->registers);
    case KEY_BINARY_VERSION:
        return read_count(text, &header->binary_version);
    case KEY_STREAM:
        return scan_signed(&text, &header->stream) && at_line_end(text);
    case KEY_SHARED_BASE:
        return scan_hex(&text, UINT64_MAX, &header->shared_base) && at_line_end(text);
    case KEY_LOCAL_BASE:
        return scan_hex(&text, UINT64_MAX, &header->local_base) && at_line_end(text);
    case KEY_TRACER_VERSION:
        return scan_digits(&text, &file->tracer_version);
    default:
        file->has_line_numbers = line_is(text, "1");
        return file->has_line_numbers || line_is(text, "0");
    }
}

/* Unknown keys are passed over. */
static bool read_header_line(struct kernel_file *file, const char *line, unsigned *seen,
                             struct error *error)
{
    for (enum key key = 0; key < KEY_COUNT; key++) {
        const char *text = line + 1;
        if (!scan_words(&text, keys[key].name) || !scan_words(&text, "="))
            continue;
        uint64_t offset = source_offset(&file->source);
        if (*seen & bit_at(key))
            return source_error(&file->source, offset, error, "'-%s' is given twice",
                                keys[key].name);
        *seen |= bit_at(key);
        return read_value(file, key, text) ||
               source_error(&file->source, offset, error, "'-%s' must be %s", keys[key].name,
                            keys[key].form);
    }
    return true;
}

bool is_comment(const char *line)
{
    return *line == '#' && !line_is(line, "#BEGIN_TB") && !line_is(line, "#END_TB");
}

bool peek_past_comments(struct source *source, const char **line, struct error *error)
{
    for (;; source->next = next_line(*line)) {
        if (!source_peek(source, line, error))
            return false;
        if (!*line || !is_comment(*line))
            return true;
    }
}

/* Anything above the first key is a title. */
static bool ends_header(const char *line, unsigned seen)
{
    return !*line || *line == '#' || (seen && *line != '-');
}

bool kernel_file_open(struct kernel_file *file, const char *path, struct error *error)
{
    *file = (struct kernel_file){.header.cluster = {1, 1, 1}};
    struct source *source = &file->source;
    if (!source_open(source, path, error))
        return false;
    unsigned seen = 0;
    const char *line = nullptr;
    for (;; source->next = next_line(line)) {
        if (!peek_past_comments(source, &line, error))
            return false;
        if (!line || ends_header(line, seen))
            break;
        if (*line == '-' && !read_header_line(file, line, &seen, error))
            return false;
    }
    if (~seen & low_bits(REQUIRED_KEYS))
        return source_error(source, source_offset(source), error,
                            "the kernel's header ends without a '-%s = ' line",
                            keys[lowest_bit(~seen)].name);
    const char *problem = kernel_complete_shape(&file->header);
    if (problem)
        return source_error(source, source_offset(source), error, "in the header above, %s",
                            problem);
    if (line && !*line && !source->xz)
        file->layout = LAYOUT_TRACEZ;
    else if (line && is_digit(*line))
        file->layout = LAYOUT_RAW;
    return true;
}

void kernel_file_close(struct kernel_file *file)
{
    source_close(&file->source);
    free((char *)file->header.name);
}

const char *block_number(const struct trace_kernel *kernel, const uint32_t position[3],
                         uint64_t *block)
{
    const uint32_t *grid = kernel->grid;
    if (position[0] >= grid[0] || position[1] >= grid[1] || position[2] >= grid[2])
        return "the thread block lies outside the grid";
    *block = ((uint64_t)position[2] * grid[1] + position[1]) * grid[0] + position[0];
    return nullptr;
}

const char *conversion_enter_block(struct conversion *conversion, uint64_t block)
{
    struct blocks_seen *seen = &conversion->seen;
    if (seen->count && block <= seen->last)
        return "the thread block is repeated or out of order: x must rise fastest, then y, then z";
    if (!seen->count++)
        seen->first = block;
    seen->last = block;
    return nullptr;
}

void conversion_note_cluster(struct conversion *conversion, const uint32_t position[3])
{
    uint32_t *last = conversion->seen.last_in_cluster;
    for (unsigned axis = 0; axis < 3; axis++)
        last[axis] = (uint32_t)max_of(last[axis], min_of(position[axis], MAX_CLUSTER_BLOCKS));
}
