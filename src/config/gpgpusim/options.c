#include "config/gpgpusim/options.h"

#include "base/nearest.h"
#include "base/numbers.h"
#include "config/gpgpusim/tokens.h"
#include "config/store.h"
#include "config/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_FILES = 256, MAX_DETAILED_UNKNOWN = 8 };

enum option_kind { OPTION_NUMBER, OPTION_FLAG, OPTION_TEXT };

struct option {
    const char *name;
    enum option_kind kind;
    const char *initial; /* nullptr unless we read it */
    const char *usual;   /* nullptr unless it is unmodelled */
};

/* The READ lines come first, so that enum option_id indexes this. */
static const struct option table[] = {
#define READ(id, name, kind, initial) [GPGPUSIM_##id] = {name, OPTION_##kind, initial, nullptr},
#define UNMODELLED(name, kind, usual) {name, OPTION_##kind, nullptr, usual},
#define IDLE(name, kind) {name, OPTION_##kind, nullptr, nullptr},
#include "config/gpgpusim/options.def"
};

struct token_stream {
    const struct token *next, *end;
};

struct options *options_new(struct settings *settings)
{
    settings_reset(settings);
    struct options *options = allocate(1, sizeof *options);
    options->settings = settings;
    options->values = allocate(COUNT_OF(table), sizeof *options->values);
    return options;
}

void options_free(struct options *options)
{
    if (!options)
        return;
    for (size_t i = 0; i < COUNT_OF(table); i++) {
        free(options->values[i].text);
        free(options->values[i].place);
    }
    struct unknown_option *unknown = BUFFER_ITEMS(&options->unknown, struct unknown_option);
    for (size_t i = 0; i < BUFFER_COUNT(&options->unknown, struct unknown_option); i++) {
        free(unknown[i].name);
        free(unknown[i].place);
    }
    buffer_free(&options->unknown);
    free(options->values);
    free(options);
}

const char *option_name(enum option_id id)
{
    return table[id].name;
}

const char *option_text(const struct options *options, enum option_id id)
{
    return options->values[id].text ? options->values[id].text : table[id].initial;
}

bool options_time_instructions(const struct options *options)
{
    for (enum option_id id = GPGPUSIM_TIMING_INT; id <= GPGPUSIM_TIMING_SPEC_OP_4; id++)
        if (options->values[id].text)
            return true;
    return false;
}

static bool starts_with_number(const char *text)
{
    return isdigit((unsigned char)text[*text == '-' || *text == '+']);
}

static bool is_option_name(const char *text)
{
    return text[0] == '-' && !starts_with_number(text);
}

bool looks_like_options(const char *text)
{
    while (isspace((unsigned char)*text) || *text == '#')
        text += *text == '#' ? strcspn(text, "\n") : 1;
    return *text == '-';
}

static size_t find_option(const char *name)
{
    size_t index = 0;
    while (index < COUNT_OF(table) && strcmp(table[index].name, name) != 0)
        index++;
    return index;
}

static void store(struct options *options, size_t index, const char *text, const char *place)
{
    struct option_value *value = &options->values[index];
    free(value->text);
    free(value->place);
    *value = (struct option_value){format_text("%s", text), format_text("%s", place)};
}

static const char *take_value(struct token_stream *stream, const char *name, const char *place,
                              struct error *error)
{
    if (stream->next < stream->end)
        return stream->next++->text;
    bad_input(error, "%s: %s needs a value", place, name);
    return nullptr;
}

static bool read_known(struct options *options, size_t index, struct token_stream *stream,
                       const char *place, struct error *error)
{
    const struct option *option = &table[index];
    bool is_bare_flag = option->kind == OPTION_FLAG &&
                        (stream->next == stream->end || is_option_name(stream->next->text));
    const char *text = is_bare_flag ? "1" : take_value(stream, option->name, place, error);
    if (!text)
        return false;
    if (option->kind == OPTION_FLAG &&
        (!starts_with_number(text) || strtoull(text, nullptr, 10) > 1))
        return bad_input(error, "%s: %s takes 0 or 1, not '%.80s'", place, option->name, text);
    if (option->kind == OPTION_NUMBER && !starts_with_number(text))
        return bad_input(error, "%s: %s takes a number, not '%.80s'", place, option->name, text);
    /* Accel-Sim takes a bare flag as 0 unless it is the last token, which nobody means. */
    if (is_bare_flag && option->initial && index != GPGPUSIM_IGNORE_UNKNOWN_OPTIONS)
        settings_note(options->settings, "%s: has no value, and is taken as 1", option->name);
    store(options, index, text, place);
    return true;
}

static bool read_included(struct options *options, struct token_stream *stream, const char *place,
                          struct error *error)
{
    const char *path = take_value(stream, "-config", place, error);
    if (!path)
        return false;
    if (options->depth >= MAX_INCLUDE_DEPTH || options->files_read >= MAX_FILES)
        return bad_input(error,
                         "%s: -config goes over %d files deep or %d in all; does one name itself?",
                         place, MAX_INCLUDE_DEPTH, MAX_FILES);
    return options_read_file(options, path, error);
}

static bool read_option(struct options *options, const char *name, struct token_stream *stream,
                        const char *place, struct error *error)
{
    if (!is_option_name(name))
        return bad_input(error, "%s: expected an option such as -gpgpu_n_clusters, not '%.80s'",
                         place, name);
    if (strcmp(name, "-config") == 0)
        return read_included(options, stream, place, error);
    size_t index =
        strcmp(name, "--ignore-unknown") == 0 ? GPGPUSIM_IGNORE_UNKNOWN_OPTIONS : find_option(name);
    if (index < COUNT_OF(table))
        return read_known(options, index, stream, place, error);
    *BUFFER_PUSH(&options->unknown, struct unknown_option) =
        (struct unknown_option){format_text("%.100s", name), format_text("%s", place)};
    while (stream->next < stream->end && !is_option_name(stream->next->text))
        stream->next++;
    return true;
}

static bool read_tokens(struct options *options, const struct buffer *tokens, const char *source,
                        struct error *error)
{
    if (!tokens->size)
        return true;
    const struct token *first = BUFFER_ITEMS(tokens, struct token);
    struct token_stream stream = {first, first + BUFFER_COUNT(tokens, struct token)};
    bool ok = true;
    while (ok && stream.next < stream.end) {
        const struct token *name = stream.next++;
        char *place =
            name->line ? format_text("%s:%u", source, name->line) : format_text("%s", source);
        ok = read_option(options, name->text, &stream, place, error);
        free(place);
    }
    return ok;
}

bool options_read_text(struct options *options, const char *text, const char *name,
                       struct error *error)
{
    char *copy = format_text("%s", text);
    struct buffer tokens = {};
    options->files_read++;
    options->depth++;
    bool ok =
        split_tokens(copy, name, &tokens, error) && read_tokens(options, &tokens, name, error);
    options->depth--;
    buffer_free(&tokens);
    free(copy);
    return ok;
}

bool options_read_file(struct options *options, const char *path, struct error *error)
{
    char *text = read_config_text(path, error);
    bool ok = text && options_read_text(options, text, path, error);
    free(text);
    return ok;
}

bool options_read_arguments(struct options *options, size_t count, char *const *arguments,
                            struct error *error)
{
    struct buffer tokens = {};
    for (size_t i = 0; i < count; i++)
        *BUFFER_PUSH(&tokens, struct token) = (struct token){.text = arguments[i]};
    bool ok = read_tokens(options, &tokens, "command line", error);
    buffer_free(&tokens);
    return ok;
}

static const char *nearest_option(const char *name)
{
    const char *names[COUNT_OF(table) + 1] = {"-config"};
    for (size_t i = 0; i < COUNT_OF(table); i++)
        names[i + 1] = table[i].name;
    return nearest_name(name, names, COUNT_OF(names));
}

/* A few are likely typos, and get a place and a suggestion. Many are a fork's, and only fit bare.
 */
static bool refuse_unknown(const struct unknown_option *unknown, size_t count, struct error *error)
{
    enum { ROOM_FOR_ONE_MORE = 256 };
    bad_input(error, "%s: %zu unknown option%s, which --ignore-unknown would skip:", unknown->place,
              count, count == 1 ? "" : "s");
    for (size_t i = 0; i < count; i++) {
        if (strlen(error->message) + ROOM_FOR_ONE_MORE > sizeof error->message)
            return bad_input(error, "%s and %zu more", error->message, count - i);
        if (count > MAX_DETAILED_UNKNOWN)
            bad_input(error, "%s %s", error->message, unknown[i].name);
        else
            bad_input(error, "%s %s (%s%sdid you mean %s?)", error->message, unknown[i].name,
                      i ? unknown[i].place : "", i ? "; " : "", nearest_option(unknown[i].name));
    }
    return false;
}

static void note_names(struct settings *settings, const char *what, struct buffer *names)
{
    if (names->size) {
        char *list = list_names(BUFFER_ITEMS(names, const char *), BUFFER_COUNT(names, char *));
        settings_note(settings, "%s: %s", what, list);
        free(list);
    }
    buffer_free(names);
}

bool options_review(const struct options *options, bool ignore_unknown, struct error *error)
{
    const struct unknown_option *unknown = BUFFER_ITEMS(&options->unknown, struct unknown_option);
    size_t count = BUFFER_COUNT(&options->unknown, struct unknown_option);
    ignore_unknown |= strtoull(option_text(options, GPGPUSIM_IGNORE_UNKNOWN_OPTIONS), nullptr, 10);
    if (count && !ignore_unknown)
        return refuse_unknown(unknown, count, error);

    struct buffer names = {};
    for (size_t i = 0; i < count; i++)
        *BUFFER_PUSH(&names, const char *) = unknown[i].name;
    note_names(options->settings, "unknown, and ignored", &names);
    for (size_t i = 0; i < COUNT_OF(table); i++) {
        const char *text = options->values[i].text;
        if (text && table[i].usual && strcmp(text, table[i].usual) != 0)
            *BUFFER_PUSH(&names, const char *) = table[i].name;
    }
    note_names(options->settings, "not modelled, and ignored", &names);
    return true;
}
