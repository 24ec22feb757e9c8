#include "compare/table.h"

#include <csv.h>
#include <ctype.h>
#include <string.h>
#include <strings.h>

static const char SEPARATORS[] = ",;\t|";

struct table table_open(const char *path, const char *text, size_t size)
{
    static const char byte_order_mark[] = "\ufeff";
    size_t skip = strlen(byte_order_mark);
    if (size < skip || memcmp(text, byte_order_mark, skip) != 0)
        skip = 0;
    return (struct table){.path = path, .next = text + skip, .end = text + size};
}

void table_close(struct table *table)
{
    buffer_free(&table->text);
    buffer_free(&table->starts);
}

size_t table_field_count(const struct table *table)
{
    return BUFFER_COUNT(&table->starts, size_t);
}

const char *table_field(const struct table *table, size_t column)
{
    if (column >= table_field_count(table))
        return "";
    return (const char *)table->text.data + BUFFER_ITEMS(&table->starts, size_t)[column];
}

static bool has_title(const char *field, const char *name)
{
    size_t length = strlen(name);
    return strncasecmp(field, name, length) == 0 &&
           (!field[length] || strncmp(field + length, " [", 2) == 0);
}

size_t table_find(const struct table *table, const char *const *names)
{
    for (; *names; names++)
        for (size_t column = 0; column < table_field_count(table); column++)
            if (has_title(table_field(table, column), *names))
                return column;
    return SIZE_MAX;
}

static void add_field(void *data, size_t size, void *context)
{
    struct table *table = context;
    const char *field = data;
    if (table_field_count(table) > TABLE_MOST_FIELDS)
        return;
    for (; size && isspace((unsigned char)*field); size--)
        field++;
    while (size && isspace((unsigned char)field[size - 1]))
        size--;
    *BUFFER_PUSH(&table->starts, size_t) = table->text.size;
    buffer_append(&table->text, field, size);
    buffer_append(&table->text, "", 1);
}

static int is_padding(unsigned char character)
{
    return character == ' ';
}

/* False if the quotes are wrong. */
static bool split(struct table *table, const char *start, const char *end, char separator)
{
    struct csv_parser parser;
    size_t size = (size_t)(end - start);
    table->text.size = table->starts.size = 0;
    csv_init(&parser, CSV_STRICT | CSV_STRICT_FINI);
    csv_set_delim(&parser, (unsigned char)separator);
    csv_set_space_func(&parser, is_padding);
    csv_set_blk_size(&parser, size + 1);
    bool is_valid = csv_parse(&parser, start, size, add_field, nullptr, table) == size &&
                    csv_fini(&parser, add_field, nullptr, table) == 0;
    csv_free(&parser);
    return is_valid;
}

/* Passes one line and returns where its text ends. */
static const char *pass_line(struct table *table, size_t *quotes)
{
    const char *end = table->next;
    for (; end < table->end && *end != '\n' && *end != '\r'; end++)
        *quotes += *end == '"';
    bool is_crlf = table->end - end > 1 && end[0] == '\r' && end[1] == '\n';
    table->next = end + (end < table->end) + is_crlf;
    table->lines_read++;
    return end;
}

static bool split_as_header(struct table *table, const char *start, const char *end,
                            const char *const *header_fields)
{
    for (const char *separator = SEPARATORS; *separator; separator++)
        if (split(table, start, end, *separator) && table_field_count(table) > 1 &&
            table_find(table, header_fields) != SIZE_MAX) {
            table->separator = *separator;
            return true;
        }
    return false;
}

/* Rows start with a number or an empty field. Anything else is a header or a program's output. */
static bool starts_like_row(const char *start, const char *end, char separator)
{
    while (start < end && (*start == ' ' || *start == '"'))
        start++;
    return start == end || *start == separator || isdigit((unsigned char)*start);
}

static bool is_blank(const struct table *table)
{
    return table->text.size == table_field_count(table);
}

enum table_step table_next(struct table *table, const char *const *header_fields,
                           struct error *error)
{
    while (table->next < table->end) {
        size_t quotes = 0;
        const char *start = table->next, *end = pass_line(table, &quotes);
        table->line = table->lines_read;
        table->is_header = false;
        if (table->separator && starts_like_row(start, end, table->separator)) {
            while (quotes % 2 && table->next < table->end)
                end = pass_line(table, &quotes);
            if (!split(table, start, end, table->separator)) {
                bad_input(error,
                          "%s:%zu: a quote is misplaced or never closed; is the file cut short?",
                          table->path, table->line);
                return TABLE_FAILED;
            }
            table->is_header = table_find(table, header_fields) != SIZE_MAX;
        } else if (split_as_header(table, start, end, header_fields)) {
            table->is_header = true;
        } else if (!table->separator || !split(table, start, end, table->separator)) {
            continue;
        }

        if (table_field_count(table) > TABLE_MOST_FIELDS) {
            bad_input(error, "%s:%zu: more than %d columns", table->path, table->line,
                      TABLE_MOST_FIELDS);
            return TABLE_FAILED;
        }
        if (!is_blank(table))
            return TABLE_ROW;
    }
    return TABLE_END;
}
