#include "config/store.h"

#include "base/memory.h"
#include "config/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct settings *settings_new(void)
{
    struct settings *settings = allocate(1, sizeof *settings);
    settings_reset(settings);
    return settings;
}

struct settings *settings_copy(const struct settings *settings)
{
    struct settings *copy = allocate(1, sizeof *copy);
    memcpy(copy->values, settings->values, sizeof copy->values);
    for (enum key_id id = 0; id < KEY_TOTAL; id++)
        if (settings->places[id])
            copy->places[id] = format_text("%s", settings->places[id]);
    buffer_append(&copy->notes, settings->notes.data, settings->notes.size);
    return copy;
}

static void forget_origins(struct settings *settings)
{
    for (enum key_id id = 0; id < KEY_TOTAL; id++) {
        free(settings->places[id]);
        settings->places[id] = nullptr;
    }
    buffer_free(&settings->notes);
}

void settings_free(struct settings *settings)
{
    if (settings)
        forget_origins(settings);
    free(settings);
}

void settings_reset(struct settings *settings)
{
    forget_origins(settings);
    buffer_append(&settings->notes, "", 1);
    struct error error;
    for (enum key_id id = 0; id < KEY_TOTAL; id++) {
        const struct key *key = &config_keys[id];
        if (!value_parse(key, key->default_text, &settings->values[id], &error))
            panic("the default of %s: %s", key->name, error.message);
    }
}

bool settings_set(struct settings *settings, enum key_id id, const char *text, const char *place,
                  struct error *error)
{
    struct value value;
    if (!value_parse(&config_keys[id], text, &value, error))
        return bad_input(error, "%s: %s: %s", place, config_keys[id].name, error->message);
    settings->values[id] = value;
    free(settings->places[id]);
    settings->places[id] = format_text("%s", place);
    return true;
}

bool settings_set_named(struct settings *settings, const char *name, const char *text,
                        const char *place, struct error *error)
{
    enum key_id id = find_key(name);
    if (id == KEY_TOTAL)
        return bad_input(error, "%s: unknown key '%.80s'; did you mean '%s'?", place, name,
                         nearest_key(name));
    return settings_set(settings, id, text, place, error);
}

bool settings_assign(struct settings *settings, const char *assignment, struct error *error)
{
    if (!strchr(assignment, '='))
        return bad_input(error, "'%.80s' is not KEY=VALUE, as in l2.ways=12", assignment);
    char *copy = format_text("%s", assignment), *value = copy;
    char *name = strsep(&value, "=");
    bool ok =
        settings_set_named(settings, trim_blanks(name), trim_blanks(value), "command line", error);
    free(copy);
    return ok;
}

void settings_fix_in_cycles(struct settings *settings, const struct config *config)
{
    for (enum key_id id = 0; id < KEY_TOTAL; id++)
        if (config_keys[id].kind == KIND_TIME)
            settings->values[id] =
                (struct value){.number = config_number(config, id), .clock = config_keys[id].clock};
}

void settings_note(struct settings *settings, const char *format, ...)
{
    char *line = nullptr;
    va_list args;
    va_start(args, format);
    int length = vasprintf(&line, format, args);
    va_end(args);
    if (length < 0)
        panic("out of memory");
    settings->notes.size--;
    buffer_append(&settings->notes, line, (size_t)length);
    buffer_append(&settings->notes, "\n", sizeof "\n");
    free(line);
}

const char *settings_notes(const struct settings *settings)
{
    return (const char *)settings->notes.data;
}
