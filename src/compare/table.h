/* The rows of a CSV table that sits among other output, as in a profiler's log. */
#pragma once

#include "base/error.h"
#include "base/memory.h"

enum { TABLE_MOST_FIELDS = 65536 };

struct table {
    const char *path;
    const char *next, *end; /* the text not yet read */
    size_t line;            /* where the current row starts, from 1 */
    size_t lines_read;
    char separator;       /* 0 until a header has set it */
    bool is_header;       /* whether the current row is one */
    struct buffer text;   /* the current row's fields, trimmed, each ended by a zero */
    struct buffer starts; /* size_t: where each begins */
};

enum table_step { TABLE_ROW, TABLE_END, TABLE_FAILED };

struct table table_open(const char *path, const char *text, size_t size);
void table_close(struct table *table);

/* Moves to the next row that is not blank. A header is any line with one of `header_fields`, a list
 * ended by nullptr; lines before the first are passed over. */
enum table_step table_next(struct table *table, const char *const *header_fields,
                           struct error *error);

size_t table_field_count(const struct table *table);
/* "" past the last. */
const char *table_field(const struct table *table, size_t column);
/* The first column with one of these names, tried in turn; else SIZE_MAX. Letter case and a
 * unit in brackets are ignored. */
size_t table_find(const struct table *table, const char *const *names);
