#include "config/ini_file.h"

#include "base/memory.h"
#include "config/text.h"

#include <ctype.h>
#include <ini.h>
#include <stdlib.h>
#include <string.h>

struct ini_reading {
    char *rest;
    const char *name;
    int line;
    ini_visitor *visit;
    void *context;
    struct error *error;
    bool has_failed;
};

static void cut_comment(char *line)
{
    for (char *at = line; (at = strpbrk(at, "#;")); at++) {
        if (at == line || isspace((unsigned char)at[-1])) {
            *at = '\0';
            return;
        }
    }
}

/* inih would split a long line, and drop what follows a section's name, without a word. */
static bool check_line(const struct ini_reading *reading, const char *line, int size)
{
    int longest = size - 3;
    if (strlen(line) > (size_t)longest)
        return bad_input(reading->error,
                         "%s:%d: the line has over %d characters before any comment", reading->name,
                         reading->line, longest);
    const char *bracket = strchr(line, ']');
    if (line[0] == '[' && bracket && bracket[1])
        return bad_input(reading->error, "%s:%d: a [section] needs a line of its own",
                         reading->name, reading->line);
    return true;
}

/* Feeds inih bare lines, since its builds differ on comments and take an indent to continue a
 * value. */
static char *next_line(char *out, int size, void *stream)
{
    struct ini_reading *reading = stream;
    if (!reading->rest || reading->has_failed)
        return nullptr;
    char *line = strsep(&reading->rest, "\n");
    reading->line++;
    cut_comment(line);
    line = trim_blanks(line);
    if (check_line(reading, line, size))
        return memcpy(out, line, strlen(line) + 1);
    reading->has_failed = true;
    return nullptr;
}

static char *unquoted(const char *value)
{
    int length = (int)strlen(value);
    bool is_quoted = length >= 2 && strchr("\"'", value[0]) && value[length - 1] == value[0];
    return format_text("%.*s", length - 2 * is_quoted, value + is_quoted);
}

static int on_entry(void *user, const char *section, const char *name, const char *value)
{
    struct ini_reading *reading = user;
    char *heading = format_text("%s", strchr(name, '.') ? "" : section);
    const char *prefix = trim_blanks(heading);
    char *key = format_text("%s%s%s", prefix, *prefix ? "." : "", name);
    char *text = unquoted(value);
    char *place = format_text("%s:%d", reading->name, reading->line);
    if (!reading->visit(reading->context, &(struct ini_entry){key, text, place}, reading->error))
        reading->has_failed = true;
    free(place);
    free(text);
    free(key);
    free(heading);
    return true;
}

bool visit_ini_entries(const char *text, const char *name, ini_visitor *visit, void *context,
                       struct error *error)
{
    char *lines = format_text("%s", text);
    struct ini_reading reading = {
        .rest = lines, .name = name, .visit = visit, .context = context, .error = error};
    int malformed_line = ini_parse_stream(next_line, &reading, on_entry, &reading);
    free(lines);
    if (malformed_line)
        return bad_input(error, "%s:%d: expected KEY = VALUE, a [section] or a # comment", name,
                         malformed_line);
    return !reading.has_failed;
}
