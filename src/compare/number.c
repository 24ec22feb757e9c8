#include "compare/number.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/numbers.h"

enum { LONGEST_NUMBER = 64 };
static const char DIGITS[] = "0123456789";

static size_t separator_length(const char *text, enum decimal_mark mark)
{
    static const char *const neutral[] = {" ", "'", "\u00a0", "\u202f", "\u2019"};
    if (*text == (mark == DECIMAL_POINT ? ',' : '.'))
        return 1;
    for (size_t i = 0; *text && i < COUNT_OF(neutral); i++)
        if (*text == *neutral[i] && strncmp(text, neutral[i], strlen(neutral[i])) == 0)
            return strlen(neutral[i]);
    return 0;
}

static size_t copy_digits(const char **text, char **plain)
{
    size_t count = strspn(*text, DIGITS);
    *plain = mempcpy(*plain, *text, count);
    *text += count;
    return count;
}

/* The last group has three digits. Those before it may have two, as in India. */
static bool copy_whole_part(const char **text, char **plain, enum decimal_mark mark)
{
    bool has_leading_zero = **text == '0';
    size_t first = copy_digits(text, plain), last = 3, gap;
    while ((gap = separator_length(*text, mark)) && isdigit((unsigned char)(*text)[gap])) {
        if (has_leading_zero || first > 3 || last < 2 || last > 3)
            return false;
        *text += gap;
        last = copy_digits(text, plain);
    }
    return first > 0 && last == 3;
}

struct reading read_number(const char *text, enum decimal_mark mark)
{
    const struct reading none = {NAN, 0};
    char plain[LONGEST_NUMBER + 1], *end = plain;
    if (strnlen(text, sizeof plain) > LONGEST_NUMBER)
        return none;
    if (*text == '-' || *text == '+')
        *end++ = *text++;
    if (!copy_whole_part(&text, &end, mark))
        return none;

    long decimals = 0, exponent = 0;
    if (*text == (mark == DECIMAL_POINT ? '.' : ',')) {
        text++;
        *end++ = '.';
        decimals = (long)copy_digits(&text, &end);
    }
    if (*text == 'e' || *text == 'E')
        exponent = strtol(text + 1, nullptr, 10);
    else if (*text)
        return none;
    memcpy(end, text, strlen(text) + 1);

    double value = strtod(plain, &end);
    if (*end || !isfinite(value))
        return none;
    return (struct reading){value, decimals ? pow(10, (double)exponent - (double)decimals) : 0};
}

static bool is_word(const char *text, size_t length, const char *word)
{
    size_t word_length = strlen(word);
    bool is_plural = word_length > 1 && length == word_length + 1 && text[word_length] == 's';
    return (length == word_length || is_plural) && strncasecmp(text, word, word_length) == 0;
}

static struct scaled_unit read_simple_unit(const char *text, size_t length)
{
    static const struct {
        const char *name;
        enum dimension dimension;
    } bases[] = {
        {"byte", DIMENSION_BYTES},     {"B", DIMENSION_BYTES},      {"second", DIMENSION_SECONDS},
        {"s", DIMENSION_SECONDS},      {"%", DIMENSION_PERCENT},    {"hz", DIMENSION_PER_SECOND},
        {"cycle", DIMENSION_COUNT},    {"sector", DIMENSION_COUNT}, {"inst", DIMENSION_COUNT},
        {"request", DIMENSION_COUNT},  {"warp", DIMENSION_COUNT},   {"block", DIMENSION_COUNT},
        {"thread", DIMENSION_COUNT},   {"SM", DIMENSION_COUNT},     {"wavefront", DIMENSION_COUNT},
        {"register", DIMENSION_COUNT},
    };
    /* Nsight Compute's Kbyte is 1,000 bytes. */
    static const struct {
        const char *name;
        double scale;
    } prefixes[] = {{"", 1},    {"n", 1e-9}, {"u", 1e-6}, {"\u00b5", 1e-6}, {"m", 1e-3},
                    {"K", 1e3}, {"k", 1e3},  {"M", 1e6},  {"G", 1e9},       {"T", 1e12}};

    if (length == 0)
        return (struct scaled_unit){DIMENSION_COUNT, 1};
    for (size_t p = 0; p < COUNT_OF(prefixes); p++) {
        size_t skip = strlen(prefixes[p].name);
        if (skip >= length || strncmp(text, prefixes[p].name, skip) != 0)
            continue;
        for (size_t b = 0; b < COUNT_OF(bases); b++) {
            /* Only time comes in fractions, and only in them: "MS" and "mbyte" lost their case. */
            bool is_time = bases[b].dimension == DIMENSION_SECONDS;
            bool suits = skip == 0 || is_time == (prefixes[p].scale < 1);
            if (suits && is_word(text + skip, length - skip, bases[b].name))
                return (struct scaled_unit){bases[b].dimension, prefixes[p].scale};
        }
    }
    return (struct scaled_unit){DIMENSION_UNKNOWN, 1};
}

struct scaled_unit read_unit(const char *text)
{
    const char *slash = strchrnul(text, '/');
    struct scaled_unit unit = read_simple_unit(text, (size_t)(slash - text));
    if (!*slash || unit.dimension == DIMENSION_UNKNOWN)
        return unit;

    struct scaled_unit divisor = read_simple_unit(slash + 1, strlen(slash + 1));
    unit.scale /= divisor.scale;
    if (divisor.dimension == DIMENSION_SECONDS)
        unit.dimension = DIMENSION_PER_SECOND;
    else if (divisor.dimension != DIMENSION_COUNT)
        unit.dimension = DIMENSION_UNKNOWN;
    return unit;
}
