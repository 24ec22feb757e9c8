#include "compare/values.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "base/numbers.h"

struct pending_value {
    struct reading with[DECIMAL_UNKNOWN];
    struct reading *destination;
};

static void remember(struct witness *witness, const struct table *table, const char *text)
{
    if (witness->line)
        return;
    witness->line = table->line;
    snprintf(witness->text, sizeof witness->text, "%.47s", text);
}

static void testify(struct pending_values *pending, const struct table *table, const char *text,
                    const struct reading with[DECIMAL_UNKNOWN])
{
    bool suits_point = !isnan(with[DECIMAL_POINT].value);
    if (suits_point == isnan(with[DECIMAL_COMMA].value))
        remember(&pending->only_with[suits_point ? DECIMAL_POINT : DECIMAL_COMMA], table, text);
}

void values_observe(struct pending_values *pending, const struct table *table, const char *text,
                    bool has_unit)
{
    /* Without a unit, `12.4` may be a version and `0,1` a list. */
    const char *first = strpbrk(text, ".,");
    if (!first || (!has_unit && !strpbrk(first + 1, ".,")))
        return;
    struct reading with[] = {read_number(text, DECIMAL_POINT), read_number(text, DECIMAL_COMMA)};
    testify(pending, table, text, with);
}

static bool means_absent(const char *text)
{
    static const char *const spellings[] = {"", "n/a", "(!) n/a", "nan", "-nan", "inf", "no data"};
    for (size_t i = 0; i < COUNT_OF(spellings); i++)
        if (strcasecmp(text, spellings[i]) == 0)
            return true;
    return false;
}

bool values_add(struct pending_values *pending, const struct table *table, const char *text,
                const struct nsight_metric *metric, double scale, struct reading *destination,
                struct error *error)
{
    if (means_absent(text))
        return true;
    /* The values of a metric's instances may follow it in brackets. */
    char number[128];
    size_t length = strcspn(text, "({");
    while (length && text[length - 1] == ' ')
        length--;
    snprintf(number, sizeof number, "%.*s", (int)min_of(length, sizeof number), text);

    struct pending_value value = {
        {read_number(number, DECIMAL_POINT), read_number(number, DECIMAL_COMMA)}, destination};
    struct reading *point = &value.with[DECIMAL_POINT], *comma = &value.with[DECIMAL_COMMA];
    if (!(point->value >= 0 || comma->value >= 0) || fmax(point->value, comma->value) > 1e30)
        return bad_input(error, "%s:%zu: \"%.64s\" is not a value that %s can have", table->path,
                         table->line, text, metric->name);

    if (metric->kind == WHOLE_NUMBER && scale == 1 && !isnan(point->value + comma->value)) {
        struct reading *smaller = point->value < comma->value ? point : comma;
        if (smaller->value != floor(smaller->value))
            smaller->value = NAN;
    }
    testify(pending, table, number, value.with);
    if (islessgreater(point->value, comma->value))
        remember(&pending->ambiguous, table, number);

    *point = (struct reading){point->value * scale, point->step * scale};
    *comma = (struct reading){comma->value * scale, comma->step * scale};
    *BUFFER_PUSH(&pending->values, struct pending_value) = value;
    return true;
}

static bool choose_mark(const struct pending_values *pending, const char *path,
                        enum decimal_mark *mark, struct error *error)
{
    const struct witness *point = &pending->only_with[DECIMAL_POINT];
    const struct witness *comma = &pending->only_with[DECIMAL_COMMA];
    if (point->line && comma->line)
        return bad_input(error,
                         "%s:%zu: \"%s\" needs a decimal comma, but \"%s\" on line %zu needs a "
                         "decimal point; export the file again",
                         path, comma->line, comma->text, point->text, point->line);

    const struct witness *against = *mark == DECIMAL_POINT ? comma : point;
    if (*mark != DECIMAL_UNKNOWN && against->line)
        return bad_input(error, "%s:%zu: \"%s\" contradicts --decimal", path, against->line,
                         against->text);
    if (*mark != DECIMAL_UNKNOWN)
        return true;

    if (!point->line && !comma->line && pending->ambiguous.line)
        return bad_input(
            error,
            "%s:%zu: \"%s\" is ambiguous: no number in the file shows whether its mark "
            "sets off thousands or decimals; give --decimal point or --decimal comma",
            path, pending->ambiguous.line, pending->ambiguous.text);
    *mark = comma->line ? DECIMAL_COMMA : DECIMAL_POINT;
    return true;
}

bool values_settle(const struct pending_values *pending, const char *path, enum decimal_mark mark,
                   struct error *error)
{
    if (!choose_mark(pending, path, &mark, error))
        return false;
    const struct pending_value *values = BUFFER_ITEMS(&pending->values, struct pending_value);
    for (size_t i = 0; i < BUFFER_COUNT(&pending->values, struct pending_value); i++)
        *values[i].destination = values[i].with[mark];
    return true;
}

void values_free(struct pending_values *pending)
{
    buffer_free(&pending->values);
}
