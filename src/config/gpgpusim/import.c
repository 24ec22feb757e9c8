#include "config/gpgpusim/import.h"

#include "base/numbers.h"
#include "config/store.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

const char *import_text(const struct import *import, enum option_id id)
{
    return option_text(import->options, id);
}

uint64_t imported(const struct import *import, enum key_id key)
{
    return import->options->settings->values[key].number;
}

static char *place_of(const struct import *import, enum option_id id)
{
    const char *place = import->options->values[id].place;
    return place ? format_text("%s, %s", place, option_name(id))
                 : format_text("the default of %s", option_name(id));
}

void import_note(struct import *import, enum option_id id, const char *what)
{
    settings_note(import->options->settings, "%s: %s", option_name(id), what);
}

void import_refuse(struct import *import, enum option_id id, const char *form)
{
    if (import->has_failed)
        return;
    char *place = place_of(import, id);
    bad_input(import->error, "%s: expected %s, not '%.200s'", place, form, import_text(import, id));
    import->has_failed = true;
    free(place);
}

uint64_t import_number_up_to(struct import *import, enum option_id id, uint64_t most)
{
    const char *text = import_text(import, id);
    char *end = nullptr;
    errno = 0;
    uint64_t number = strtoull(text, &end, 0);
    if (errno || text[0] == '-' || number > most || isdigit((unsigned char)*end)) {
        char *form =
            format_text("a number from 0 to %" PRIu64 " (octal, if it starts with 0)", most);
        import_refuse(import, id, form);
        free(form);
        return 0;
    }
    if (*end || (text[0] == '0' && isdigit((unsigned char)text[1]) && number >= 8))
        settings_note(import->options->settings,
                      "%s: read '%.80s' as %" PRIu64 ", as Accel-Sim does", option_name(id), text,
                      number);
    return number;
}

uint64_t import_number(struct import *import, enum option_id id)
{
    return import_number_up_to(import, id, MOST_IMPORTED);
}

size_t scan_numbers(const char **text, char separator, uint64_t *numbers, size_t most)
{
    for (size_t count = 0; count < most; count++) {
        if (count && **text != separator)
            return count;
        const char *start = *text + (count > 0);
        while (*start == ' ')
            start++;
        char *end = nullptr;
        uint64_t number = strtoull(start, &end, 10);
        if (!isdigit((unsigned char)*start) || number > MOST_IMPORTED)
            return count;
        numbers[count] = number;
        *text = end;
    }
    return most;
}

void import_numbers(struct import *import, enum option_id id, char separator, uint64_t *numbers,
                    size_t count, const char *form)
{
    const char *text = import_text(import, id);
    if (scan_numbers(&text, separator, numbers, count) < count)
        import_refuse(import, id, form);
}

void import_set(struct import *import, enum key_id key, enum option_id source, const char *format,
                ...)
{
    if (import->has_failed)
        return;
    char text[512];
    va_list args;
    va_start(args, format);
    vsnprintf(text, sizeof text, format, args);
    va_end(args);
    char *place = place_of(import, source);
    import->has_failed = !settings_set(import->options->settings, key, text, place, import->error);
    free(place);
}

void import_set_number(struct import *import, enum key_id key, enum option_id source,
                       uint64_t number)
{
    import_set(import, key, source, "%" PRIu64, number);
}

void import_set_core_cycles(struct import *import, enum key_id key, enum option_id source,
                            uint64_t cycles)
{
    import_set(import, key, source, "%" PRIu64 " core cycles", cycles);
}

void import_set_nearest(struct import *import, enum key_id key, enum option_id source,
                        uint64_t number)
{
    uint64_t nearest = min_of(max_of(number, config_keys[key].least), config_keys[key].most);
    if (nearest != number)
        settings_note(import->options->settings, "%s: %s is %" PRIu64 ", the nearest to %" PRIu64,
                      option_name(source), config_keys[key].name, nearest, number);
    import_set_number(import, key, source, nearest);
}

void import_copy(struct import *import, enum key_id key, enum option_id source)
{
    import_set_number(import, key, source, import_number(import, source));
}
