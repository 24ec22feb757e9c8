#include "gen/parameter.h"

#include "base/memory.h"
#include "base/nearest.h"
#include "base/numbers.h"
#include "base/quantity.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_CHOICES = 32 };

bool find_name(const char *what, const char *typed, const char *const *names, size_t count,
               size_t *found, struct error *error)
{
    for (*found = 0; *found < count; ++*found)
        if (strcasecmp(typed, names[*found]) == 0)
            return true;
    char *all = list_names(names, count);
    bad_input(error, "unknown %s '%.80s'; did you mean '%s'? (one of: %s)", what, typed,
              nearest_name(typed, names, count), all);
    free(all);
    return false;
}

static bool parse_choice(const struct parameter *parameter, const char *text, uint64_t *value,
                         struct error *error)
{
    char *choices = format_text("%s", parameter->choices);
    const char *names[MAX_CHOICES];
    size_t count = 0;
    for (char *rest = choices; rest && count < MAX_CHOICES;)
        names[count++] = strsep(&rest, "|");
    size_t found = 0;
    bool ok = find_name("value", text, names, count, &found, error);
    free(choices);
    *value = found;
    return ok;
}

static bool parse_listed_number(const struct parameter *parameter, const char *text,
                                uint64_t *value, struct error *error)
{
    uint64_t place = 0;
    return parse_size(text, value, error) &&
           parse_choice(parameter, format_decimal(*value, 1, "").text, &place, error);
}

static bool parse_flag(const char *text, uint64_t *value, struct error *error)
{
    static const char *const names[] = {"no", "yes", "false", "true", "off", "on", "0", "1"};
    size_t found = 0;
    bool ok = find_name("value", text, names, COUNT_OF(names), &found, error);
    *value = found % 2;
    return ok;
}

static struct quantity_text format_value(const struct parameter *parameter, uint64_t value)
{
    return parameter->type == PARAMETER_SIZE ? format_size(value) : format_decimal(value, 1, "");
}

static bool check_range(const struct parameter *parameter, uint64_t value, struct error *error)
{
    if (value < parameter->range.least || value > parameter->range.most)
        return bad_input(error, "%s is outside %s to %s", format_value(parameter, value).text,
                         format_value(parameter, parameter->range.least).text,
                         format_value(parameter, parameter->range.most).text);
    if (parameter->multiple && value % parameter->multiple)
        return bad_input(error, "%" PRIu64 " is not a multiple of %" PRIu64, value,
                         parameter->multiple);
    return true;
}

bool parameter_parse(const struct parameter *parameter, const char *text, uint64_t *value,
                     struct error *error)
{
    switch (parameter->type) {
    case PARAMETER_COUNT:
        return parse_count(text, value, error) && check_range(parameter, *value, error);
    case PARAMETER_SIZE:
        return parse_size(text, value, error) && check_range(parameter, *value, error);
    case PARAMETER_FLAG:
        return parse_flag(text, value, error);
    case PARAMETER_WORDS:
        return parse_choice(parameter, text, value, error);
    case PARAMETER_NUMBERS:
        return parse_listed_number(parameter, text, value, error);
    }
    panic("parameter '%s' has no type", parameter->name);
}

void parameter_print(const struct parameter *parameter, FILE *out)
{
    char *setting = format_text("%s=%s", parameter->name, parameter->fallback);
    fprintf(out, "  %-18s %s", setting, parameter->meaning);
    free(setting);
    if (parameter->choices)
        fprintf(out, " (%s)\n", parameter->choices);
    else if (parameter->type == PARAMETER_FLAG)
        fputs(" (no|yes)\n", out);
    else
        fprintf(out, " (%s to %s)\n", format_value(parameter, parameter->range.least).text,
                format_value(parameter, parameter->range.most).text);
}
