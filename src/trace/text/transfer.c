/* The fields of a TMA transfer. */
#include "trace/text/fields.h"

#include "trace/bounds.h"

enum { MODE_TRANSFER_LIST = 3, MODE_TRANSFER_DELTAS };

static uint64_t count_numbers(const char *text)
{
    uint64_t count = 0, ignored = 0;
    while (scan_signed(&text, &ignored))
        count++;
    return count;
}

/* The tracer takes the count and the list from different places, so the list may be the shorter.
 * Two immediates follow it. With under two addresses mode 4 has a base of 0, which is none. */
static bool read_elements(const char *text, struct buffer *elements)
{
    uint64_t mode = 0, count = 0, address = 0, delta = 0;
    if (!scan_decimal(&text, MODE_TRANSFER_DELTAS, &mode) || mode < MODE_TRANSFER_LIST ||
        (mode == MODE_TRANSFER_DELTAS && !scan_hex(&text, UINT64_MAX, &address)) ||
        !scan_decimal(&text, MAX_TRANSFER_ELEMENTS, &count))
        return false;
    if (mode == MODE_TRANSFER_LIST) {
        for (; count && scan_words(&text, "0x"); count--)
            if (!scan_hex(&text, UINT64_MAX, BUFFER_PUSH(elements, uint64_t)))
                return false;
        return true;
    }
    uint64_t numbers = count_numbers(text);
    if (numbers < count)
        count = max_of(numbers, 2) - 1;
    for (; count && address; count--, address += delta) {
        *BUFFER_PUSH(elements, uint64_t) = address;
        scan_signed(&text, &delta);
    }
    return true;
}

static void merge_runs(const struct buffer *elements, uint64_t element_bytes, struct buffer *runs)
{
    const uint64_t *addresses = BUFFER_ITEMS(elements, uint64_t);
    uint64_t *run = nullptr;
    for (size_t i = 0; i < BUFFER_COUNT(elements, uint64_t); i++) {
        uint64_t offset = addresses[i] - addresses[0];
        if (run && offset - run[0] <= run[1]) {
            run[1] = max_of(run[1], offset - run[0] + element_bytes);
        } else {
            run = buffer_extend(runs, 2 * sizeof *run);
            run[0] = offset;
            run[1] = element_bytes;
        }
    }
}

const char *emit_transfer(struct builder *builder, const struct line_fields *fields)
{
    const char *text = fields->operands;
    uint64_t mbarrier = 0, is_multicast = 0, targets = 0, bytes = 0, outside_bytes = 0;
    struct buffer elements = {}, runs = {};
    bool ok = scan_hex(&text, UINT64_MAX, &mbarrier) && scan_decimal(&text, 1, &is_multicast) &&
              (!is_multicast || scan_hex(&text, UINT16_MAX, &targets)) &&
              scan_decimal(&text, MAX_TRANSFER_BYTES, &bytes) &&
              scan_decimal(&text, MAX_TRANSFER_BYTES, &outside_bytes) &&
              read_elements(text, &elements);
    size_t count = BUFFER_COUNT(&elements, uint64_t);
    uint64_t element_bytes = fields->width ? fields->width : max_of(bytes / max_of(count, 1), 1);
    ok = ok && count * element_bytes <= MAX_TRANSFER_BYTES;
    if (ok) {
        merge_runs(&elements, element_bytes, &runs);
        /* This is the whole box whether or not the byte count took in what lies out of bounds. */
        if (outside_bytes)
            bytes = max_of(bytes, count * element_bytes + outside_bytes);
        builder_transfer(builder, &(struct bulk_transfer){
                                      .mbarrier = mbarrier,
                                      .bytes = (uint32_t)bytes,
                                      .multicast = (uint16_t)targets,
                                      .run_count = (uint32_t)(BUFFER_COUNT(&runs, int64_t) / 2),
                                      .base = count ? *BUFFER_ITEMS(&elements, uint64_t) : 0,
                                      .runs = BUFFER_ITEMS(&runs, int64_t),
                                  });
    }
    buffer_free(&elements);
    buffer_free(&runs);
    return ok ? nullptr
              : "expected the fields of a TMA transfer of at most 262144 elements and 16 MiB";
}
