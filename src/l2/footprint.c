#include "l2/footprint.h"

#include "config/config.h"

enum { PAGE_SECTORS = 64, FIRST_SLOTS = 16, MOST_SLOTS = 2048 };

struct page {
    uint64_t number;
    uint64_t ever, by_kernel; /* masks of sectors; a slot with none is free */
    uint32_t kernel;
};

static bool is_sampled(const struct footprint *footprint, uint64_t number)
{
    return !footprint->sampling_shift || scramble(number) >> (64 - footprint->sampling_shift) == 0;
}

static struct page *slot_of(const struct footprint *footprint, uint64_t number)
{
    struct page *pages = BUFFER_ITEMS(&footprint->pages, struct page);
    size_t last = BUFFER_COUNT(&footprint->pages, struct page) - 1;
    size_t slot = (number * UINT64_C(0x9e3779b97f4a7c15)) >> 40 & last;
    while (pages[slot].ever && pages[slot].number != number)
        slot = (slot + 1) & last;
    return &pages[slot];
}

/* Doubles the table or, at its full size, halves the sample. */
static void make_room(struct footprint *footprint)
{
    struct buffer old = footprint->pages;
    size_t old_slots = BUFFER_COUNT(&old, struct page);
    size_t bytes = max_of(FIRST_SLOTS, min_of(2 * old_slots, MOST_SLOTS)) * sizeof(struct page);
    footprint->sampling_shift += old_slots == MOST_SLOTS;
    footprint->pages = (struct buffer){allocate(bytes, 1), bytes, bytes};
    footprint->page_count = 0;
    for (size_t slot = 0; slot < old_slots; slot++) {
        const struct page *page = &BUFFER_ITEMS(&old, struct page)[slot];
        if (page->ever && is_sampled(footprint, page->number)) {
            *slot_of(footprint, page->number) = *page;
            footprint->page_count++;
        }
    }
    buffer_free(&old);
}

struct first_touches footprint_touch(struct footprint *footprint, uint64_t slice_address,
                                     uint8_t sectors, uint32_t kernel)
{
    if (UNLIKELY(footprint->page_count >= BUFFER_COUNT(&footprint->pages, struct page) / 2))
        make_room(footprint);
    uint64_t sector = slice_address / SECTOR_BYTES, number = sector / PAGE_SECTORS;
    if (!is_sampled(footprint, number))
        return (struct first_touches){};

    struct page *page = slot_of(footprint, number);
    uint64_t touched = (uint64_t)sectors << sector % PAGE_SECTORS;
    uint64_t by_kernel = page->kernel == kernel ? page->by_kernel : 0;
    struct first_touches first = {
        .in_run = (uint64_t)count_bits(touched & ~page->ever) << footprint->sampling_shift,
        .in_kernel = (uint64_t)count_bits(touched & ~by_kernel) << footprint->sampling_shift,
    };
    footprint->page_count += !page->ever;
    *page = (struct page){number, page->ever | touched, by_kernel | touched, kernel};
    return first;
}

void footprint_free(struct footprint *footprint)
{
    buffer_free(&footprint->pages);
}

void footprint_archive(struct footprint *footprint, struct archive *archive)
{
    archive_buffer(archive, &footprint->pages);
    ARCHIVE(archive, footprint->page_count);
    ARCHIVE(archive, footprint->sampling_shift);
}
