/* Which sectors of a slice have been touched, in bounded memory: exact until the table is full,
 * and from then on a sample of pages by hash, each standing for a power of two of them. */
#pragma once

#include "base/archive.h"

/* All zeros is a slice that nothing has touched. */
struct footprint {
    struct buffer pages;
    uint32_t page_count;
    uint32_t sampling_shift;
};

struct first_touches {
    uint64_t in_run, in_kernel; /* sectors */
};

/* `sectors` counts from `slice_address`, within one line. */
struct first_touches footprint_touch(struct footprint *footprint, uint64_t slice_address,
                                     uint8_t sectors, uint32_t kernel);
void footprint_free(struct footprint *footprint);
void footprint_archive(struct footprint *footprint, struct archive *archive);
