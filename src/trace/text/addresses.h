/* The address fields of a line. From one run of an instruction to the next, mostly only the last
 * digits of the base change, so the rest is compared with what was read last and not read again. */
#pragma once

#include "trace/packed/builder_state.h"
#include "trace/text/scan.h"

enum { ADDRESS_HEAD_BYTES = 2 * sizeof(text_vector) };

/* All zeros matches nothing. */
struct address_fields {
    char fixed[ADDRESS_HEAD_BYTES]; /* all ones where the text has to recur */
    uint64_t high_digits;           /* the value of the base's digits before the free ones */
    uint8_t lanes, free_at, free_digits;
    uint16_t length;
    bool ends_line;
    char text[LINE_PADDING];
    struct lane_layout layout;
};

/* `*line` is just after the width, and moves to the next line. Returns what is wrong, or nullptr.
 */
const char *read_addresses(struct address_fields *fields, const char **line, unsigned lanes,
                           uint64_t *base);

/* The same, if the fields are those last read but for the free digits. */
static inline bool repeats_addresses(const struct address_fields *fields, const char **line,
                                     unsigned lanes, uint64_t *base)
{
    const char *text = *line;
    const size_t half = sizeof(text_vector);
    if (lanes != fields->lanes ||
        !is_zero(((vector_at(text) ^ vector_at(fields->text)) & vector_at(fields->fixed)) |
                 ((vector_at(text + half) ^ vector_at(fields->text + half)) &
                  vector_at(fields->fixed + half))))
        return false;
    if (fields->length > ADDRESS_HEAD_BYTES &&
        memcmp(text + ADDRESS_HEAD_BYTES, fields->text + ADDRESS_HEAD_BYTES,
               fields->length - ADDRESS_HEAD_BYTES) != 0)
        return false;
    *base = fields->high_digits;
    if (take_hex_word(text + fields->free_at, base) != fields->free_digits)
        return false;
    *line = fields->ends_line ? text + fields->length : next_line(text + fields->length - 1);
    return true;
}
