#include "trace/text/addresses.h"

enum { MODE_LIST, MODE_STRIDE, MODE_DELTAS };

/* An immediate or two may follow the addresses. More than that is data, which seldom recurs. */
enum { MOST_FREE_DIGITS = 8, MOST_RECURRING_TAIL = 24 };

/* The lengths of scattered deltas defeat the branch predictor, so the usual spelling has no branch
 * on them. */
static inline bool scan_delta(const char **text, uint64_t *delta)
{
    const char *next = *text;
    uint64_t is_negative = next[1] == '-', size = 0;
    const char *digits = next + 1 + is_negative;
    unsigned count = take_decimal_word(digits, &size);
    if (UNLIKELY(*next != ' ' || !count || digits[count] != ' '))
        return scan_signed(text, delta);
    *delta = (size ^ (0 - is_negative)) + is_negative;
    *text = digits + count;
    return true;
}

static bool read_offsets(const char **text, uint64_t mode, uint64_t base,
                         struct lane_layout *layout)
{
    const char *next = *text;
    uint64_t offset = 0, number = 0;
    layout->offsets[0] = 0;
    for (unsigned lane = 1; lane < layout->count; lane++) {
        if (mode == MODE_LIST ? !scan_hex(&next, UINT64_MAX, &number) : !scan_delta(&next, &number))
            return false;
        offset = mode == MODE_LIST ? number - base : offset + number;
        layout->offsets[lane] = (int64_t)offset;
    }
    *text = next;
    layout_from_offsets(layout);
    return true;
}

/* The base's digits end at `base_end`, and the last field at `end`. */
static void remember(struct address_fields *fields, const char *text, const char *base_end,
                     const char *end, const char *line_end)
{
    fields->ends_line = line_end - end <= MOST_RECURRING_TAIL;
    size_t length = (size_t)((fields->ends_line ? line_end : end + 1) - text);
    size_t free_end = (size_t)(base_end - text), free_at = free_end;
    while (free_end - free_at < MOST_FREE_DIGITS && !is_blank(text[free_at - 1]) &&
           (text[free_at - 1] | 0x20) != 'x')
        free_at--;
    if (length > sizeof fields->text || free_end > ADDRESS_HEAD_BYTES)
        return;
    fields->lanes = (uint8_t)fields->layout.count;
    fields->length = (uint16_t)length;
    fields->free_at = (uint8_t)free_at;
    fields->free_digits = (uint8_t)(free_end - free_at);
    memcpy(fields->text, text, max_of(length, ADDRESS_HEAD_BYTES));
    for (size_t i = 0; i < ADDRESS_HEAD_BYTES; i++)
        fields->fixed[i] = (char)-((uint8_t)i < (uint8_t)min_of(length, ADDRESS_HEAD_BYTES) &&
                                   (uint8_t)(i - free_at) >= fields->free_digits);
}

[[gnu::flatten]] const char *read_addresses(struct address_fields *fields, const char **line,
                                            unsigned lanes, uint64_t *base)
{
    const char *text = *line;
    uint64_t mode = 0, stride = 0;
    if (!scan_decimal(&text, MODE_DELTAS, &mode) || !scan_hex(&text, UINT64_MAX, base))
        return "expected an address mode of 0, 1 or 2 and an address after the width";
    const char *base_end = text;
    fields->layout.count = lanes;
    if (mode == MODE_STRIDE) {
        if (!scan_signed(&text, &stride))
            return "expected a stride after the base address";
        layout_from_stride(&fields->layout, (int64_t)stride);
    } else if (!read_offsets(&text, mode, *base, &fields->layout)) {
        return "expected an address for each active lane";
    }
    const char *line_end = next_line(text);
    fields->lanes = 0;
    if (mode != MODE_LIST)
        remember(fields, *line, base_end, text, line_end);
    fields->high_digits = *base >> 4 * fields->free_digits;
    *line = line_end;
    return nullptr;
}
