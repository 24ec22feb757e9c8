#include "trace/text/source.h"

#include "trace/bounds.h"
#include "trace/file.h"
#include "trace/text/xz.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

/* Reads start small, as often only the header is wanted, and stop growing within the CPU's cache.
 */
enum { FIRST_READ_BYTES = 2 << 10, MOST_READ_BYTES = 64 << 10 };

static void restart_at(struct source *source, uint64_t offset)
{
    source->text.size = 0;
    source->text_offset = offset;
    source->next = source->limit = (const char *)source->text.data;
}

static bool open_bytes(struct source *source, const char *path, struct error *error)
{
    *source = (struct source){.path = path, .read_bytes = FIRST_READ_BYTES};
    buffer_reserve(&source->text, FIRST_READ_BYTES + LINE_PADDING);
    restart_at(source, 0);
    if ((source->file = file_open(path, &source->size, error)) < 0)
        return false;
    char start[8];
    size_t count = min_of(sizeof start, source->size);
    if (!file_read(source->file, 0, start, count))
        return file_read_error(error, path, 0);
    if (count >= 2 && (!memcmp(start, "\xff\xfe", 2) || !memcmp(start, "\xfe\xff", 2)))
        return bad_input(error, "%s:1: the text is UTF-16; save it as UTF-8", path);
    if (!is_xz_start(start, count))
        return true;
    if (!(source->xz = xz_open(source->file, source->size, path, error)))
        return false;
    source->size = xz_text_size(source->xz);
    source->seeks_by_reading = xz_block_count(source->xz) == 1;
    return true;
}

bool source_open(struct source *source, const char *path, struct error *error)
{
    if (!open_bytes(source, path, error) || !source_refill(source, error))
        return false;
    if (source->limit - source->next > 3 && !memcmp(source->next, "\xef\xbb\xbf", 3))
        source->next += 3;
    const char *end = memchr(source->next, '\n', (size_t)(source->limit - source->next));
    const char *ret = end ? memchr(source->next, '\r', (size_t)(end - source->next)) : nullptr;
    if (ret && end + 1 == source->limit && ret + strspn(ret, "\r") < end)
        return bad_input(error, "%s:1: lines end in CR alone; save it with LF or CRLF", path);
    return true;
}

void source_close(struct source *source)
{
    xz_close(source->xz);
    if (source->file >= 0)
        close(source->file);
    buffer_free(&source->text);
}

/* Appends to the buffer, which may move. Nothing is added only at the end of the text. */
static bool read_more(struct source *source, size_t *count, struct error *error)
{
    struct buffer *text = &source->text;
    size_t room = source->read_bytes;
    source->read_bytes = min_of(4 * room, MOST_READ_BYTES);
    buffer_reserve(text, text->size + room + LINE_PADDING);
    char *out = (char *)text->data + text->size;
    uint64_t offset = source->text_offset + text->size;
    if (source->xz) {
        if (!xz_read(source->xz, out, room, count, error))
            return false;
    } else {
        *count = offset < source->size ? min_of(room, source->size - offset) : 0;
        if (!file_read(source->file, offset, out, *count))
            return file_read_error(error, source->path, offset);
    }
    text->size += *count;
    return true;
}

bool source_refill(struct source *source, struct error *error)
{
    struct buffer *text = &source->text;
    size_t used = (size_t)(source->limit - (const char *)text->data);
    text->size -= used;
    memmove(text->data, source->limit, text->size);
    source->text_offset += used;
    const char *newline = memrchr(text->data, '\n', text->size);
    for (size_t count = 1; !newline && count;) {
        if (text->size > MAX_LINE_BYTES)
            return source_error(source, source->text_offset, error,
                                "the line is longer than the limit of %d MiB",
                                MAX_LINE_BYTES >> 20);
        if (!read_more(source, &count, error))
            return false;
        if (!count && text->size) {
            text->data[text->size++] = '\n';
            count = 1;
        }
        newline = memrchr(text->data + text->size - count, '\n', count);
    }
    source->next = (const char *)text->data;
    source->limit = newline ? newline + 1 : source->next;
    return true;
}

bool source_peek(struct source *source, const char **line, struct error *error)
{
    for (;; source->next = next_line(source->next)) {
        if (source->next == source->limit && !source_refill(source, error))
            return false;
        *line = source->next == source->limit ? nullptr : skip_blanks(source->next);
        if (!*line || **line != '\n')
            return true;
    }
}

/* Drops the buffer and reads the next. */
static bool read_on(struct source *source, size_t *count, struct error *error)
{
    restart_at(source, source->text_offset + source->text.size);
    return read_more(source, count, error);
}

bool source_skip_to(struct source *source, uint64_t offset, struct error *error)
{
    if (offset <= source_offset(source))
        return true;
    offset--; /* the line starts after the first newline from here */
    if (offset >= source->text_offset + source->text.size)
        restart_at(source, source->xz ? xz_seek(source->xz, offset) : offset);
    for (size_t count = 1; count && offset >= source->text_offset + source->text.size;)
        if (!read_on(source, &count, error))
            return false;
    source->limit =
        (const char *)source->text.data + min_of(offset - source->text_offset, source->text.size);
    if (!source_refill(source, error))
        return false;
    if (source->next != source->limit)
        source->next = next_line(source->next);
    return true;
}

/* Counting only now keeps it off the hot path, and serves a rank that began in mid-file. */
static uint64_t line_number(const char *path, uint64_t offset)
{
    struct source again;
    struct error ignored;
    uint64_t line = 1;
    size_t count = 0;
    bool ok = open_bytes(&again, path, &ignored);
    while (ok && read_on(&again, &count, &ignored) && count && again.text_offset < offset) {
        count = min_of(count, offset - again.text_offset);
        for (size_t i = 0; i < count; i++)
            line += again.text.data[i] == '\n';
    }
    source_close(&again);
    return line;
}

bool source_error(const struct source *source, uint64_t offset, struct error *error,
                  const char *format, ...)
{
    char problem[sizeof error->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(problem, sizeof problem, format, arguments);
    va_end(arguments);
    offset = min_of(offset, source->size ? source->size - 1 : 0);
    return bad_input(error, "%s:%" PRIu64 ": %s", source->path, line_number(source->path, offset),
                     problem);
}
