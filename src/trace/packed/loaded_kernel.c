#include "trace/packed/loaded_kernel.h"

#include "trace/opcode.h"

#include <stdlib.h>

struct index_entry {
    uint64_t first_warp, offset;
};

struct loaded_part {
    struct part place;
    struct buffer numbers; /* uint32_t: its instructions' numbers in the program */
    size_t index_end;      /* its entries in the index end here */
};

/* Pages that nobody holds, longest idle first. */
struct idle_pages {
    TAILQ_HEAD(, page) queue;
    size_t bytes, budget;
    uint64_t patience; /* how many bytes may be decoded before an idle page goes */
};

LIST_HEAD(bucket, page);

struct loaded_kernel {
    struct store *store;
    struct program program;
    struct loaded_part *parts;
    uint32_t part_count;
    struct buffer index;
    struct bucket *buckets;
    size_t bucket_count;
    uint64_t decoded_bytes;
    struct idle_pages idle[2]; /* by whether they lend */
};

/* Pages that lend nothing are wanted again only by the next few blocks. */
enum { RECENT_BYTES = 512 << 10, MOST_BUCKETS = 1 << 14, STORED_BYTES_PER_BUCKET = 256 };

static bool read_summary(struct loaded_kernel *kernel, struct loaded_part *part,
                         struct error *error)
{
    uint64_t offset = part->place.summary_offset;
    const struct buffer *content = store_read(kernel->store, part->place.volume, &offset, error);
    if (!content)
        return false;
    struct unpacker in = unpack(content);
    bool ok = program_decode(&kernel->program, &in, &part->numbers);
    struct unpacker index = take_bytes(&in);
    struct index_entry entry = {};
    while (bytes_left(&index)) {
        entry.first_warp += take_number(&index);
        entry.offset += take_number(&index);
        *BUFFER_PUSH(&kernel->index, struct index_entry) = entry;
    }
    part->index_end = BUFFER_COUNT(&kernel->index, struct index_entry);
    return (ok && !index.failed) || store_damaged(kernel->store, part->place.summary_offset, error);
}

struct loaded_kernel *kernel_load(struct store *store, const struct trace_kernel *header,
                                  const struct part *parts, uint32_t part_count,
                                  struct error *error)
{
    struct loaded_kernel *kernel = allocate(1, sizeof *kernel);
    kernel->store = store;
    kernel->parts = allocate(part_count, sizeof *kernel->parts);
    kernel->part_count = part_count;
    uint64_t stored_bytes = 0;
    for (uint32_t part = 0; part < part_count; part++) {
        kernel->parts[part].place = parts[part];
        stored_bytes += parts[part].summary_offset - parts[part].offset;
        if (!read_summary(kernel, &kernel->parts[part], error)) {
            kernel_unload(kernel);
            return nullptr;
        }
    }
    for (uint32_t number = 0; number < program_count(&kernel->program); number++)
        opcode_specialise(program_at(&kernel->program, number), header);

    kernel->bucket_count =
        bit_at(highest_bit(min_of(stored_bytes / STORED_BYTES_PER_BUCKET + 16, MOST_BUCKETS)));
    kernel->buckets = allocate(kernel->bucket_count, sizeof *kernel->buckets);
    for (unsigned lends = 0; lends < 2; lends++) {
        TAILQ_INIT(&kernel->idle[lends].queue);
        kernel->idle[lends].budget = RECENT_BYTES + (lends ? LENDING_BYTES : 0);
        kernel->idle[lends].patience = lends ? LENDING_BYTES : RECENT_BYTES;
    }
    return kernel;
}

void kernel_unload(struct loaded_kernel *kernel)
{
    if (!kernel)
        return;
    for (size_t bucket = 0; bucket < kernel->bucket_count; bucket++)
        for (struct page *page = LIST_FIRST(&kernel->buckets[bucket]), *next; page; page = next) {
            next = LIST_NEXT(page, in_bucket);
            free(page);
        }
    for (uint32_t part = 0; part < kernel->part_count; part++)
        buffer_free(&kernel->parts[part].numbers);
    program_free(&kernel->program);
    buffer_free(&kernel->index);
    free(kernel->buckets);
    free(kernel->parts);
    free(kernel);
}

struct trace_program kernel_program(const struct loaded_kernel *kernel)
{
    return (struct trace_program){
        BUFFER_ITEMS(&kernel->program.instructions, struct trace_instruction),
        program_count(&kernel->program)};
}

bool page_damaged(const struct loaded_kernel *kernel, uint32_t part, uint64_t offset,
                  struct error *error)
{
    return store_damaged(kernel->store, kernel->parts[part].place.offset + offset, error);
}

static struct page *read_page(struct loaded_kernel *kernel, uint32_t number, uint64_t offset,
                              struct error *error)
{
    const struct loaded_part *part = &kernel->parts[number];
    uint64_t place = part->place.offset + offset;
    struct page *page = nullptr;
    if (offset < part->place.summary_offset - part->place.offset) {
        const struct buffer *content = store_read(kernel->store, part->place.volume, &place, error);
        if (!content)
            return nullptr;
        page = page_decode(content, &kernel->program, &part->numbers);
    }
    if (!page) {
        page_damaged(kernel, number, offset, error);
        return nullptr;
    }
    kernel->decoded_bytes += page->bytes;
    page->part = number;
    page->offset = offset;
    page->next_offset = place - part->place.offset;
    return page;
}

static void leave_idle(struct loaded_kernel *kernel, struct page *page)
{
    struct idle_pages *idle = &kernel->idle[page->lends];
    TAILQ_REMOVE(&idle->queue, page, in_idle);
    idle->bytes -= page->bytes;
}

struct page *page_hold(struct loaded_kernel *kernel, uint32_t part, uint64_t offset,
                       struct error *error)
{
    struct bucket *bucket = &kernel->buckets[scramble(offset + part) & (kernel->bucket_count - 1)];
    struct page *page = LIST_FIRST(bucket);
    while (page && (page->offset != offset || page->part != part))
        page = LIST_NEXT(page, in_bucket);
    if (!page) {
        if (!(page = read_page(kernel, part, offset, error)))
            return nullptr;
        LIST_INSERT_HEAD(bucket, page, in_bucket);
    } else if (!page->users) {
        leave_idle(kernel, page);
    }
    page->users++;
    return page;
}

static void evict(struct loaded_kernel *kernel, const struct idle_pages *idle)
{
    for (struct page *oldest = TAILQ_FIRST(&idle->queue), *next; oldest; oldest = next) {
        if (idle->bytes <= idle->budget &&
            kernel->decoded_bytes - oldest->idle_since <= idle->patience)
            return;
        next = TAILQ_NEXT(oldest, in_idle);
        leave_idle(kernel, oldest);
        LIST_REMOVE(oldest, in_bucket);
        free(oldest);
    }
}

void page_release(struct loaded_kernel *kernel, struct page *page)
{
    if (!page || --page->users)
        return;
    for (unsigned lends = 0; lends < 2; lends++)
        evict(kernel, &kernel->idle[lends]);
    page->idle_since = kernel->decoded_bytes;
    TAILQ_INSERT_TAIL(&kernel->idle[page->lends].queue, page, in_idle);
    kernel->idle[page->lends].bytes += page->bytes;
}

/* How many of the sorted items are at or before the warp, which is the first member of each. */
static size_t count_up_to(const void *items, size_t count, size_t item_size, uint64_t warp)
{
    size_t low = 0;
    while (low < count) {
        size_t middle = low + (count - low) / 2;
        if (*(const uint64_t *)(const void *)((const char *)items + middle * item_size) <= warp)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

/* Warps are seldom left out, so most are found by their distance from the page's first. */
static const struct warp_start *find_in_page(const struct page *page, uint64_t warp)
{
    uint64_t place = page->warp_count ? warp - page->warps[0].warp : 0;
    if (place >= page->warp_count || page->warps[place].warp != warp)
        place = count_up_to(page->warps, page->warp_count, sizeof *page->warps, warp) - 1;
    return place < page->warp_count && page->warps[place].warp == warp ? &page->warps[place]
                                                                       : nullptr;
}

bool kernel_find_warp(struct loaded_kernel *kernel, uint64_t warp, struct page **page,
                      uint32_t *chunk, struct error *error)
{
    const struct index_entry *index = BUFFER_ITEMS(&kernel->index, struct index_entry);
    size_t entries =
        count_up_to(index, BUFFER_COUNT(&kernel->index, struct index_entry), sizeof *index, warp);
    *page = nullptr;
    if (!entries)
        return true;
    uint32_t part = 0;
    while (kernel->parts[part].index_end < entries)
        part++;
    struct page *found = page_hold(kernel, part, index[entries - 1].offset, error);
    if (!found)
        return false;
    const struct warp_start *start = find_in_page(found, warp);
    if (start) {
        *page = found;
        *chunk = start->chunk;
    } else {
        page_release(kernel, found);
    }
    return true;
}
