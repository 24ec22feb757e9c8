#include "trace/text/warp_sorter.h"

#include "trace/packed/content_index.h"
#include "trace/packed/store.h"
#include "trace/packed/varint.h"
#include "trace/text/scan.h"

#include <math.h>
#include <stdlib.h>

enum {
    LEAST_RUN_BYTES = 2 << 20,
    MOST_RUN_BYTES = 1 << 30,
    FRAME_BYTES = 16 << 10,
    FAST_ZSTD_LEVEL = -1
};

struct line_link {
    uint32_t start, length, next; /* 0 ends a chain: no line follows on to the first */
};

struct warp_chain {
    uint64_t warp;
    uint32_t first, last;
};

/* A run's frames hold stretches: a warp's number, then some of its lines. */
struct run {
    uint64_t offset, end;
    struct buffer frame;
    struct unpacker rest;
    struct sorted_lines head;
};

struct warp_sorter {
    struct store *store;
    size_t run_bytes;
    struct buffer text, links, chains;
    struct content_index chain_index;
    struct buffer frame, stretch;
    struct buffer runs; /* while merging, a heap of the unfinished ones */
    bool gave_head;
};

struct warp_sorter *sorter_create(const char *scratch_folder, uint64_t most_bytes)
{
    struct warp_sorter *sorter = allocate(1, sizeof *sorter);
    sorter->store = store_create(scratch_folder, FAST_ZSTD_LEVEL, nullptr);
    /* Sorting holds one run, and merging a frame of each. This makes the two alike. */
    uint64_t balanced = (uint64_t)sqrt((double)most_bytes * FRAME_BYTES);
    sorter->run_bytes = min_of(max_of(balanced, LEAST_RUN_BYTES), MOST_RUN_BYTES);
    return sorter;
}

static void free_input(struct warp_sorter *sorter)
{
    struct buffer *buffers[] = {&sorter->text, &sorter->links, &sorter->chains, &sorter->frame,
                                &sorter->stretch};
    for (size_t i = 0; i < COUNT_OF(buffers); i++)
        buffer_free(buffers[i]);
    content_index_free(&sorter->chain_index);
}

void sorter_free(struct warp_sorter *sorter)
{
    free_input(sorter);
    for (size_t run = 0; run < BUFFER_COUNT(&sorter->runs, struct run); run++)
        buffer_free(&BUFFER_ITEMS(&sorter->runs, struct run)[run].frame);
    buffer_free(&sorter->runs);
    store_close(sorter->store);
    free(sorter);
}

static void write_frame(struct warp_sorter *sorter)
{
    if (sorter->frame.size)
        store_write(sorter->store, &sorter->frame);
    sorter->frame.size = 0;
}

static void write_chain(struct warp_sorter *sorter, const struct warp_chain *chain)
{
    const struct line_link *links = BUFFER_ITEMS(&sorter->links, struct line_link);
    for (const struct line_link *link = &links[chain->first]; link;) {
        buffer_append(&sorter->stretch, sorter->text.data + link->start, link->length);
        link = link->next ? &links[link->next] : nullptr;
        bool is_full = sorter->frame.size + sorter->stretch.size >= FRAME_BYTES;
        if (is_full || !link) {
            put_number(&sorter->frame, chain->warp);
            put_bytes(&sorter->frame, sorter->stretch.data, sorter->stretch.size);
            sorter->stretch.size = 0;
        }
        if (is_full)
            write_frame(sorter);
    }
}

static int compare_chains(const void *first, const void *second)
{
    const struct warp_chain *a = first, *b = second;
    return (a->warp > b->warp) - (a->warp < b->warp);
}

static void write_run(struct warp_sorter *sorter)
{
    size_t count = BUFFER_COUNT(&sorter->chains, struct warp_chain);
    if (!count)
        return;
    struct warp_chain *chains = BUFFER_ITEMS(&sorter->chains, struct warp_chain);
    qsort(chains, count, sizeof *chains, compare_chains);
    struct run run = {.offset = store_size(sorter->store)};
    for (size_t chain = 0; chain < count; chain++)
        write_chain(sorter, &chains[chain]);
    write_frame(sorter);
    run.end = store_size(sorter->store);
    *BUFFER_PUSH(&sorter->runs, struct run) = run;
    sorter->text.size = sorter->links.size = sorter->chains.size = 0;
    content_index_free(&sorter->chain_index);
}

void sorter_add(struct warp_sorter *sorter, uint64_t warp, const char *line, size_t length)
{
    uint32_t link = (uint32_t)BUFFER_COUNT(&sorter->links, struct line_link);
    *BUFFER_PUSH(&sorter->links, struct line_link) =
        (struct line_link){(uint32_t)sorter->text.size, (uint32_t)length, 0};
    memcpy(buffer_extend(&sorter->text, length), line, length);
    bool is_new = false;
    uint32_t number =
        content_number(&sorter->chain_index, (XXH128_hash_t){scramble(warp), 0}, &is_new);
    if (is_new) {
        *BUFFER_PUSH(&sorter->chains, struct warp_chain) = (struct warp_chain){warp, link, link};
    } else {
        struct warp_chain *chain = &BUFFER_ITEMS(&sorter->chains, struct warp_chain)[number];
        BUFFER_ITEMS(&sorter->links, struct line_link)[chain->last].next = link;
        chain->last = link;
    }
    if (sorter->text.size + sorter->links.size >= sorter->run_bytes)
        write_run(sorter);
}

/* Leaves no text in the head at the end of the run. */
static bool advance_run(struct warp_sorter *sorter, struct run *run, struct error *error)
{
    run->head.text = nullptr;
    if (!bytes_left(&run->rest)) {
        if (run->offset == run->end)
            return true;
        const struct buffer *content = store_read(sorter->store, 0, &run->offset, error);
        if (!content)
            return false;
        run->frame.size = 0;
        buffer_reserve(&run->frame, content->size + LINE_PADDING);
        buffer_append(&run->frame, content->data, content->size);
        run->rest = unpack(&run->frame);
    }
    uint64_t warp = take_number(&run->rest);
    struct unpacker lines = take_bytes(&run->rest);
    run->head = (struct sorted_lines){warp, (const char *)lines.next, (const char *)lines.end};
    return true;
}

/* Among equal warps the earlier run goes first. */
static bool goes_before(const struct run *a, const struct run *b)
{
    return a->head.warp != b->head.warp ? a->head.warp < b->head.warp : a->end < b->end;
}

static void sift_down(struct buffer *heap, size_t parent)
{
    struct run *runs = BUFFER_ITEMS(heap, struct run);
    size_t count = BUFFER_COUNT(heap, struct run);
    for (size_t child = 2 * parent + 1; child < count; parent = child, child = 2 * parent + 1) {
        child += child + 1 < count && goes_before(&runs[child + 1], &runs[child]);
        if (goes_before(&runs[parent], &runs[child]))
            return;
        struct run lower = runs[parent];
        runs[parent] = runs[child];
        runs[child] = lower;
    }
}

bool sorter_end_input(struct warp_sorter *sorter, struct error *error)
{
    write_run(sorter);
    free_input(sorter);
    if (!store_is_sound(sorter->store, error))
        return false;
    for (size_t run = BUFFER_COUNT(&sorter->runs, struct run); run--;) {
        if (!advance_run(sorter, &BUFFER_ITEMS(&sorter->runs, struct run)[run], error))
            return false;
        sift_down(&sorter->runs, run);
    }
    return true;
}

bool sorter_next(struct warp_sorter *sorter, struct sorted_lines *lines, struct error *error)
{
    struct run *runs = BUFFER_ITEMS(&sorter->runs, struct run);
    if (sorter->gave_head) {
        if (!advance_run(sorter, runs, error))
            return false;
        if (!runs->head.text) {
            buffer_free(&runs->frame);
            sorter->runs.size -= sizeof *runs;
            *runs = runs[BUFFER_COUNT(&sorter->runs, struct run)];
        }
        sift_down(&sorter->runs, 0);
    }
    sorter->gave_head = sorter->runs.size != 0;
    *lines = sorter->gave_head ? runs->head : (struct sorted_lines){};
    return true;
}
