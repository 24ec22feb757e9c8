/* Numbers with units, as users type them: "96 KiB", "1.132 GHz", "4e6". Read exactly, without
 * floating point. A message names the text and the cause; the caller adds the place. */
#pragma once

#include "base/error.h"

#include <stddef.h>
#include <stdint.h>

/* A unit's name, in any letter case, and its worth in the smallest unit. "" allows a bare number.
 */
struct quantity_unit {
    const char *name;
    uint64_t scale;
};

/* A whole number of the smallest unit. `expected` completes "... is not ", as in "a size". Returns
 * the unit that the text names, or nullptr with an error. */
const struct quantity_unit *parse_quantity(const char *text, const struct quantity_unit *units,
                                           size_t unit_count, const char *expected, uint64_t *value,
                                           struct error *error);

/* Bare, or with k, M, G (powers of 1000) or Ki, Mi, Gi (powers of 1024). */
bool parse_count(const char *text, uint64_t *count, struct error *error);
/* Bare or B, or KiB to TiB. As in memory data sheets, KB and K mean KiB, and so on. */
bool parse_size(const char *text, uint64_t *bytes, struct error *error);
/* Hz, kHz, MHz or GHz. */
bool parse_frequency(const char *text, uint64_t *hertz, struct error *error);

/* Text that reads back to the same value. */
struct quantity_text {
    char text[48];
};

/* `value` divided by `scale`, a power of ten, then the unit. */
struct quantity_text format_decimal(uint64_t value, uint64_t scale, const char *unit);
struct quantity_text format_size(uint64_t bytes);
struct quantity_text format_frequency(uint64_t hertz);
