#include "report/words.h"

#include "base/memory.h"
#include "base/numbers.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unictype.h>
#include <unistr.h>

/* From libiberty, whose header conda's compilers leave out. */
char *cplus_demangle_v3(const char *mangled, int options);
enum { DMGL_PARAMS = 1 << 0, DMGL_NO_RECURSE_LIMIT = 1 << 18 };

/* The demangler's stack grows with the name. Those of template libraries reach a few thousand. */
enum { LONGEST_DEMANGLED = 8192 };

struct words with_commas(uint64_t count)
{
    char digits[24];
    int length = snprintf(digits, sizeof digits, "%" PRIu64, count);
    struct words words = {};
    char *to = words.text;
    for (int i = 0; i < length; i++) {
        if (i && (length - i) % 3 == 0)
            *to++ = ',';
        *to++ = digits[i];
    }
    return words;
}

struct words with_prefix(double value, const char *unit)
{
    static const char *const prefixes[] = {"n", "u", "m", "", "k", "M", "G", "T", "P", "E"};
    size_t prefix = 3;
    /* 999.5 would round to four digits. */
    for (; fabs(value) >= 999.5 && prefix + 1 < COUNT_OF(prefixes); prefix++)
        value /= 1000;
    for (; value != 0 && fabs(value) < 0.9995 && prefix > 0; prefix--)
        value *= 1000;
    int decimals = value == 0 || fabs(value) >= 99.95 ? 0 : fabs(value) >= 9.995 ? 1 : 2;
    struct words words;
    snprintf(words.text, sizeof words.text, "%.*f%s%s%s", decimals, value,
             *unit || *prefixes[prefix] ? " " : "", prefixes[prefix], unit);
    return words;
}

struct words as_size(uint64_t bytes)
{
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    unsigned unit = highest_bit(bytes | 1) / 10;
    double value = ldexp((double)bytes, -10 * (int)unit);
    struct words words;
    snprintf(words.text, sizeof words.text, "%.*g %s", value < 999.5 ? 3 : 4, value, units[unit]);
    return words;
}

struct words as_percent(double share)
{
    struct words words;
    snprintf(words.text, sizeof words.text, "%.1f%%", 100 * share);
    return words;
}

/* What would move a terminal's cursor, break a line or reorder the text around it. */
static bool is_control(ucs4_t character)
{
    return uc_is_cntrl(character) || uc_is_property_bidi_control(character);
}

char *printable(const char *text)
{
    struct buffer shown = {};
    const uint8_t *from = (const uint8_t *)text, *end = from + strlen(text);
    while (from < end) {
        ucs4_t character;
        from += u8_mbtouc(&character, from, end - from);
        char bytes[16];
        int length = is_control(character)
                         ? snprintf(bytes, sizeof bytes, character < 0x100 ? "\\x%02x" : "\\u%04x",
                                    character)
                         : u8_uctomb((uint8_t *)bytes, character, sizeof bytes);
        buffer_append(&shown, bytes, length);
    }
    buffer_append(&shown, "", 1);
    return (char *)shown.data;
}

char *demangled(const char *name)
{
    char *plain = strlen(name) <= LONGEST_DEMANGLED
                      ? cplus_demangle_v3(name, DMGL_PARAMS | DMGL_NO_RECURSE_LIMIT)
                      : nullptr;
    char *shown = printable(plain ? plain : name);
    free(plain);
    return shown;
}
