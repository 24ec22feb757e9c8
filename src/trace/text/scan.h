/* Fields of a line that ends in a newline. Each scan skips blanks, and moves only if it succeeds.
 */
#pragma once

#include "base/numbers.h"

#include <endian.h>
#include <string.h>
#include <strings.h>

/* Scanners may look this far past a line's end, so whatever holds lines has as much to spare. */
enum { LINE_PADDING = 256 };

static inline bool is_blank(char character)
{
    return character == ' ' || character == '\r' || character == '\t';
}

static inline bool is_digit(char character)
{
    return (unsigned char)(character - '0') < 10;
}

static inline bool ends_field(char character)
{
    return is_blank(character) || character == '\n';
}

static inline const char *skip_blanks(const char *text)
{
    while (is_blank(*text))
        text++;
    return text;
}

static inline const char *field_end(const char *text)
{
    while (!ends_field(*text))
        text++;
    return text;
}

static inline const char *skip_fields(const char *text, unsigned count)
{
    for (; count; count--)
        text = skip_blanks(field_end(skip_blanks(text)));
    return text;
}

static inline bool at_line_end(const char *text)
{
    return *skip_blanks(text) == '\n';
}

static inline const char *next_line(const char *text)
{
    return (const char *)rawmemchr(text, '\n') + 1;
}

/* Up to the blanks that end the line. */
static inline size_t trimmed_length(const char *text)
{
    size_t length = (size_t)(next_line(text) - text);
    while (length && ends_field(text[length - 1]))
        length--;
    return length;
}

/* In either case. A space in `wanted` stands for any run of blanks, or for none. */
static inline bool scan_words(const char **text, const char *wanted)
{
    const char *next = skip_blanks(*text);
    for (; *wanted; wanted++) {
        if (*wanted == ' ')
            next = skip_blanks(next);
        else if (*next == *wanted || strncasecmp(next, wanted, 1) == 0)
            next++;
        else
            return false;
    }
    *text = next;
    return true;
}

static inline bool line_is(const char *line, const char *wanted)
{
    return scan_words(&line, wanted) && at_line_end(line);
}

static inline uint64_t word_at(const char *text)
{
    uint64_t word = 0;
    memcpy(&word, text, sizeof word);
    return le64toh(word);
}

/* Sixteen bytes of text, which the compiler keeps in a vector register. */
typedef uint64_t text_vector [[gnu::vector_size(16)]];

static inline text_vector vector_at(const char *text)
{
    text_vector vector;
    memcpy(&vector, text, sizeof vector);
    return vector;
}

static inline bool is_zero(text_vector vector)
{
    return !(vector[0] | vector[1]);
}

/* Takes up to eight decimal digits at once, and returns how many there were. */
static inline unsigned take_decimal_word(const char *text, uint64_t *value)
{
    const uint64_t ones = UINT64_MAX / 0xff;
    uint64_t word = word_at(text) ^ '0' * ones;
    uint64_t others = ((word + (0x80 - 10) * ones) | word) & 0x80 * ones;
    unsigned count = others ? lowest_bit(others) / 8 : 8;
    word = count ? word << (64 - 8 * count) : 0;
    word = (word * (10 << 8 | 1) >> 8) & 0x00ff00ff00ff00ff;
    word = (word * (100 << 16 | 1) >> 16) & 0x0000ffff0000ffff;
    *value = word * (UINT64_C(10000) << 32 | 1) >> 32;
    return count;
}

/* Stops at the first character that is no digit. */
static inline bool scan_digits(const char **text, uint64_t *value)
{
    const char *first = skip_blanks(*text), *next = first;
    uint64_t number = 0;
    for (; is_digit(*next); next++)
        number = 10 * number + (unsigned)(*next - '0');
    size_t count = (size_t)(next - first);
    if (UNLIKELY(count - 1 >= 19) && (count != 20 || memcmp(first, "18446744073709551615", 20) > 0))
        return false;
    *value = number;
    *text = next;
    return true;
}

/* Takes up to eight hexadecimal digits at once, and returns how many there were. */
static inline unsigned take_hex_word(const char *text, uint64_t *value)
{
    const uint64_t ones = UINT64_MAX / 0xff, tops = 0x80 * ones;
    uint64_t word = word_at(text);
    /* Adding 0x80 - c to a byte sets its top bit if it is c or more. */
    uint64_t ascii = word & ~tops, lower = ascii | 0x20 * ones;
    uint64_t digits = (ascii + (0x80 - '0') * ones) & ~(ascii + (0x7f - '9') * ones);
    uint64_t letters = (lower + (0x80 - 'a') * ones) & ~(lower + (0x7f - 'f') * ones) & tops;
    uint64_t others = (~(digits | letters) | word) & tops;
    unsigned count = others ? lowest_bit(others) / 8 : 8;

    uint64_t packed = __builtin_bswap64((word & 0xf * ones) + 9 * (letters >> 7));
    packed = (packed | packed >> 4) & 0x00ff00ff00ff00ff;
    packed = (packed | packed >> 8) & 0x0000ffff0000ffff;
    packed = (packed | packed >> 16) & UINT32_MAX;
    *value = *value << 4 * count | packed >> (32 - 4 * count);
    return count;
}

/* With or without "0x". Stops at the first character that is no digit, or after sixteen. */
static inline bool scan_hex_digits(const char **text, uint64_t *value)
{
    const char *first = skip_blanks(*text);
    if (first[0] == '0' && (first[1] | 0x20) == 'x')
        first += 2;
    uint64_t number = 0;
    unsigned count = take_hex_word(first, &number);
    if (!count)
        return false;
    if (count == 8)
        count += take_hex_word(first + 8, &number);
    *value = number;
    *text = first + count;
    return true;
}

static inline bool finish_field(const char **text, const char *end)
{
    if (!ends_field(*end))
        return false;
    *text = end;
    return true;
}

static inline bool scan_decimal(const char **text, uint64_t most, uint64_t *value)
{
    const char *next = *text;
    return scan_digits(&next, value) && *value <= most && finish_field(text, next);
}

static inline bool scan_hex(const char **text, uint64_t most, uint64_t *value)
{
    const char *next = *text;
    return scan_hex_digits(&next, value) && *value <= most && finish_field(text, next);
}

/* Gives the two's complement. */
static inline bool scan_signed(const char **text, uint64_t *value)
{
    const char *next = skip_blanks(*text);
    bool is_negative = *next == '-';
    next += is_negative;
    if (!is_digit(*next) || !scan_digits(&next, value))
        return false;
    if (is_negative)
        *value = 0 - *value;
    return finish_field(text, next);
}

/* "1,2,3" or "(1,2,3)", and then the end of the line. */
static inline bool scan_triple(const char *text, uint32_t values[3])
{
    bool is_bracketed = scan_words(&text, "(");
    for (unsigned axis = 0; axis < 3; axis++) {
        uint64_t value = 0;
        if ((axis && !scan_words(&text, ",")) || !scan_digits(&text, &value) || value > UINT32_MAX)
            return false;
        values[axis] = (uint32_t)value;
    }
    return line_is(text, is_bracketed ? ")" : "");
}
