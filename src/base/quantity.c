#include "base/quantity.h"

#include "base/numbers.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdckdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

constexpr uint64_t KILO = 1000;
constexpr uint64_t MEGA = KILO * KILO;
constexpr uint64_t GIGA = KILO * MEGA;
constexpr uint64_t KIBI = UINT64_C(1) << 10;
constexpr uint64_t MEBI = UINT64_C(1) << 20;
constexpr uint64_t GIBI = UINT64_C(1) << 30;
constexpr uint64_t TEBI = UINT64_C(1) << 40;

enum { LARGEST_EXPONENT = 99 };

/* digits * 10^exponent */
struct decimal {
    unsigned __int128 digits;
    long exponent;
    bool overflowed;
};

static const char *skip_blanks(const char *text)
{
    return text + strspn(text, " \t");
}

static const char *read_digits(const char *text, bool is_fraction, struct decimal *number)
{
    for (; isdigit((unsigned char)*text); text++) {
        number->overflowed |= ckd_mul(&number->digits, number->digits, 10);
        number->overflowed |= ckd_add(&number->digits, number->digits, *text - '0');
        number->exponent -= is_fraction;
    }
    return text;
}

static const char *read_exponent(const char *text, struct decimal *number)
{
    if (tolower((unsigned char)*text) != 'e')
        return text;
    bool has_sign = text[1] == '-' || text[1] == '+';
    if (!isdigit((unsigned char)text[1 + has_sign]))
        return text;
    char *end = nullptr;
    long exponent = strtol(text + 1, &end, 10);
    if (exponent < -LARGEST_EXPONENT || exponent > LARGEST_EXPONENT)
        number->overflowed = true;
    else
        number->exponent += exponent;
    return end;
}

/* Returns what follows the number, or nullptr if there is none. */
static const char *read_decimal(const char *text, struct decimal *number)
{
    if (!isdigit((unsigned char)text[*text == '.']))
        return nullptr;
    text = read_digits(text, false, number);
    if (*text == '.')
        text = read_digits(text + 1, true, number);
    return read_exponent(text, number);
}

/* Blanks and letter case do not matter. */
static bool names_unit(const char *text, const char *name)
{
    for (;; text++, name++) {
        text = skip_blanks(text);
        name = skip_blanks(name);
        if (tolower((unsigned char)*text) != tolower((unsigned char)*name))
            return false;
        if (!*text)
            return true;
    }
}

static bool scale_exactly(const char *text, struct decimal number, uint64_t scale, uint64_t *value,
                          struct error *error)
{
    number.overflowed |= ckd_mul(&number.digits, number.digits, scale);
    for (; number.exponent > 0; number.exponent--)
        number.overflowed |= ckd_mul(&number.digits, number.digits, 10);
    for (; number.exponent < 0 && number.digits % 10 == 0; number.exponent++)
        number.digits /= 10;
    if (!number.overflowed && number.exponent < 0)
        return bad_input(error, "'%.80s' leaves a fraction of the smallest unit", text);
    if (number.overflowed || number.digits > UINT64_MAX)
        return bad_input(error, "'%.80s' is too large", text);
    *value = (uint64_t)number.digits;
    return true;
}

const struct quantity_unit *parse_quantity(const char *text, const struct quantity_unit *units,
                                           size_t unit_count, const char *expected, uint64_t *value,
                                           struct error *error)
{
    struct decimal number = {};
    const char *unit = read_decimal(skip_blanks(text), &number);
    for (size_t i = 0; unit && i < unit_count; i++)
        if (names_unit(unit, units[i].name))
            return scale_exactly(text, number, units[i].scale, value, error) ? &units[i] : nullptr;
    bad_input(error, "'%.80s' is not %s", text, expected);
    return nullptr;
}

bool parse_count(const char *text, uint64_t *count, struct error *error)
{
    static const struct quantity_unit units[] = {
        {"", 1}, {"k", KILO}, {"M", MEGA}, {"G", GIGA}, {"Ki", KIBI}, {"Mi", MEBI}, {"Gi", GIBI},
    };
    return parse_quantity(text, units, COUNT_OF(units), "a whole number, such as 64, 10k or 4Ki",
                          count, error);
}

bool parse_size(const char *text, uint64_t *bytes, struct error *error)
{
    static const struct quantity_unit units[] = {
        {"", 1},     {"B", 1},      {"byte", 1},  {"bytes", 1}, {"KiB", KIBI}, {"KB", KIBI},
        {"K", KIBI}, {"MiB", MEBI}, {"MB", MEBI}, {"M", MEBI},  {"GiB", GIBI}, {"GB", GIBI},
        {"G", GIBI}, {"TiB", TEBI}, {"TB", TEBI}, {"T", TEBI},
    };
    return parse_quantity(text, units, COUNT_OF(units), "a size, such as 128 B, 96 KiB or 6 MiB",
                          bytes, error);
}

bool parse_frequency(const char *text, uint64_t *hertz, struct error *error)
{
    static const struct quantity_unit units[] = {
        {"Hz", 1}, {"kHz", KILO}, {"MHz", MEGA}, {"GHz", GIGA}};
    return parse_quantity(text, units, COUNT_OF(units), "a frequency, such as 1132 MHz or 1.5 GHz",
                          hertz, error);
}

struct quantity_text format_decimal(uint64_t value, uint64_t scale, const char *unit)
{
    int places = 0;
    for (; scale > 1 && value % 10 == 0; scale /= 10)
        value /= 10;
    for (uint64_t rest = scale; rest > 1; rest /= 10)
        places++;
    struct quantity_text out;
    /* With a precision of 0, a zero fraction prints as nothing. */
    snprintf(out.text, sizeof out.text, "%" PRIu64 "%s%.*" PRIu64 "%s%s", value / scale,
             places ? "." : "", places, value % scale, *unit ? " " : "", unit);
    return out;
}

struct quantity_text format_size(uint64_t bytes)
{
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB"};
    size_t unit = 0;
    for (; bytes && bytes % KIBI == 0 && unit + 1 < COUNT_OF(units); unit++)
        bytes /= KIBI;
    return format_decimal(bytes, 1, units[unit]);
}

struct quantity_text format_frequency(uint64_t hertz)
{
    return format_decimal(hertz, MEGA, "MHz");
}
