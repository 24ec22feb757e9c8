/* The inside of struct settings, for the readers and writers in this folder. */
#pragma once

#include "base/memory.h"
#include "config/settings.h"
#include "config/value.h"

struct settings {
    struct value values[KEY_TOTAL];
    char *places[KEY_TOTAL]; /* where each was set; nullptr for a default */
    struct buffer notes;     /* text, with its final NUL */
};

/* Every key back at its default, and no notes. */
void settings_reset(struct settings *settings);

/* `place` is what messages call the origin of the value, as in "gpu.ini:12". */
bool settings_set(struct settings *settings, enum key_id id, const char *text, const char *place,
                  struct error *error);
bool settings_set_named(struct settings *settings, const char *name, const char *text,
                        const char *place, struct error *error);

/* Adds a line to the notes. */
[[gnu::format(printf, 2, 3)]] void settings_note(struct settings *settings, const char *format,
                                                 ...);
