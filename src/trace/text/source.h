/* The lines of a text file, plain or .xz, a buffer at a time. */
#pragma once

#include "base/error.h"
#include "base/memory.h"
#include "trace/text/scan.h"

struct source {
    const char *next, *limit; /* whole lines, each with its newline; the reader advances `next` */
    const char *path;
    uint64_t size;         /* of the text */
    bool seeks_by_reading; /* one xz block: reaching a place costs as much as reading up to it */

    int file;
    struct xz_reader *xz;
    struct buffer text;
    uint64_t text_offset; /* of the buffer's first byte */
    size_t read_bytes;
};

/* The path stays the caller's. Close the source even if this fails. */
bool source_open(struct source *source, const char *path, struct error *error);
void source_close(struct source *source);

/* For when `next == limit`, which stays true only at the end of the text. */
bool source_refill(struct source *source, struct error *error);
/* Skips blank lines, and leaves `next` at the line, which is nullptr at the end of the text. */
bool source_peek(struct source *source, const char **line, struct error *error);
/* Goes to the first line that starts at or after the offset, which must not lie behind. */
bool source_skip_to(struct source *source, uint64_t offset, struct error *error);

static inline uint64_t source_offset(const struct source *source)
{
    return source->text_offset + (uint64_t)(source->next - (const char *)source->text.data);
}

/* An error that names the file and the line of a byte of the text. Returns false. */
[[gnu::format(printf, 4, 5), gnu::cold]] bool source_error(const struct source *source,
                                                           uint64_t offset, struct error *error,
                                                           const char *format, ...);
