#include "trace/cursor.h"

#include "trace/catalog.h"
#include "trace/packed/loaded_kernel.h"

#include <stdlib.h>

/* After the lenders of each stream's operands. */
enum { LENDER_OF_STEPS = STREAM_COUNT, LENDER_COUNT };

struct warp_reader {
    struct loaded_kernel *kernel;
    struct page *page, *lenders[LENDER_COUNT]; /* all held */
    uint32_t chunk;
    bool is_last_chunk;    /* a copy, as the chunk has left the CPU's cache by the time it ends */
    uint64_t steps_to_end; /* the warp's steps up to the end of this chunk */
};

static bool damaged(const struct warp_reader *reader, struct error *error)
{
    return page_damaged(reader->kernel, reader->page->part, reader->page->offset, error);
}

/* Returns the page that holds the piece. */
static inline const struct page *borrow(struct warp_reader *reader, struct page **lender,
                                        struct piece_reference reference, struct error *error)
{
    const struct page *page = reader->page;
    if (reference.distance) {
        uint64_t offset = page->offset - reference.distance;
        if (!*lender || (*lender)->offset != offset) {
            page_release(reader->kernel, *lender);
            if (!(*lender = page_hold(reader->kernel, page->part, offset, error)))
                return nullptr;
            (*lender)->lends = true;
        }
        page = *lender;
    }
    return reference.number < page->piece_count || damaged(reader, error) ? page : nullptr;
}

static bool enter_operands(struct warp_cursor *cursor, enum operand_stream stream,
                           struct piece_reference reference, uint64_t shape, struct error *error)
{
    struct warp_reader *reader = cursor->reader;
    if (!reference.exists)
        return !shape || damaged(reader, error);
    const struct page *page = borrow(reader, &reader->lenders[stream], reference, error);
    if (!page)
        return false;
    const struct piece *piece = &page->pieces[reference.number];
    if (piece->step_count || piece->shapes[0] != shape)
        return damaged(reader, error);
    cursor->operands[stream] = page->words + piece->start;
    return true;
}

static bool enter_chunk(struct warp_cursor *cursor, struct error *error)
{
    struct warp_reader *reader = cursor->reader;
    const struct chunk *chunk = &reader->page->chunks[reader->chunk];
    const struct page *page =
        borrow(reader, &reader->lenders[LENDER_OF_STEPS], chunk->steps, error);
    if (!page)
        return false;
    const struct piece *steps = &page->pieces[chunk->steps.number];
    if (!steps->step_count)
        return damaged(reader, error);
    for (unsigned stream = 0; stream < STREAM_COUNT; stream++)
        if (!enter_operands(cursor, stream, chunk->operands[stream], steps->shapes[stream], error))
            return false;
    cursor->step = page->steps + steps->start;
    cursor->end = cursor->step + steps->step_count;
    reader->steps_to_end += steps->step_count;
    reader->is_last_chunk = chunk->ends_warp;
    return true;
}

static bool open_warp(struct loaded_kernel *kernel, uint64_t warp, struct warp_cursor *cursor,
                      struct error *error)
{
    struct warp_reader reader = {.kernel = kernel};
    if (!kernel_find_warp(kernel, warp, &reader.page, &reader.chunk, error))
        return false;
    if (!reader.page)
        return true;
    cursor->reader = reallocate(nullptr, 1, sizeof reader);
    *cursor->reader = reader;
    return enter_chunk(cursor, error);
}

bool cursors_open_block(struct trace *trace, uint32_t kernel, uint64_t block,
                        struct warp_cursor *cursors, struct error *error)
{
    const struct kernel_entry *entry = catalog_kernel(trace, kernel);
    uint32_t count = entry->header.warps_per_block;
    memset(cursors, 0, count * sizeof *cursors);
    bool ok = true;
    for (uint32_t warp = 0; ok && warp < count; warp++)
        ok = open_warp(entry->loaded, block * count + warp, &cursors[warp], error);
    for (uint32_t warp = 0; !ok && warp < count; warp++)
        cursor_close(&cursors[warp]);
    return ok;
}

bool cursor_next_chunk(struct warp_cursor *cursor, struct error *error)
{
    struct warp_reader *reader = cursor->reader;
    cursor->step = cursor->end;
    if (!reader || reader->is_last_chunk)
        return true;
    if (reader->chunk + 1 < reader->page->chunk_count) {
        reader->chunk++;
    } else {
        struct page *next =
            page_hold(reader->kernel, reader->page->part, reader->page->next_offset, error);
        if (!next)
            return false;
        page_release(reader->kernel, reader->page);
        reader->page = next;
        reader->chunk = 0;
    }
    return enter_chunk(cursor, error);
}

struct warp_cursor cursor_clone(const struct warp_cursor *cursor)
{
    struct warp_cursor clone = *cursor;
    clone.reader = reallocate(nullptr, 1, sizeof *clone.reader);
    *clone.reader = *cursor->reader;
    clone.reader->page->users++;
    for (unsigned lender = 0; lender < LENDER_COUNT; lender++)
        if (clone.reader->lenders[lender])
            clone.reader->lenders[lender]->users++;
    return clone;
}

void cursor_close(struct warp_cursor *cursor)
{
    struct warp_reader *reader = cursor->reader;
    if (!reader)
        return;
    page_release(reader->kernel, reader->page);
    for (unsigned lender = 0; lender < LENDER_COUNT; lender++)
        page_release(reader->kernel, reader->lenders[lender]);
    free(reader);
    *cursor = (struct warp_cursor){};
}

struct bulk_transfer cursor_transfer(struct warp_cursor *cursor)
{
    const int64_t *words = cursor->operands[STREAM_OTHER];
    cursor->operands[STREAM_OTHER] += TRANSFER_WORDS;
    return (struct bulk_transfer){.mbarrier = (uint64_t)words[TRANSFER_MBARRIER],
                                  .bytes = (uint32_t)words[TRANSFER_BYTES],
                                  .multicast = (uint16_t)words[TRANSFER_MULTICAST],
                                  .run_count = (uint32_t)words[TRANSFER_RUNS],
                                  .base = (uint64_t)words[TRANSFER_BASE],
                                  .runs = words + (words[TRANSFER_PATTERN] - OFFSETS_AHEAD)};
}

uint64_t cursor_position(const struct warp_cursor *cursor)
{
    return cursor->reader ? cursor->reader->steps_to_end - (uint64_t)(cursor->end - cursor->step)
                          : 0;
}

static void skip_step(struct warp_cursor *cursor)
{
    struct trace_step step = *cursor->step++;
    const struct trace_instruction *instruction =
        &kernel_program(cursor->reader->kernel).instructions[step.instruction];
    if (step.mask && instruction->has_addresses)
        cursor_addresses(cursor, operand_stream_of(instruction), step.mask);
    if (step.mask && instruction->has_transfer)
        cursor_transfer(cursor);
    if (step.mask && instruction->has_value)
        cursor_value(cursor, operand_stream_of(instruction));
}

bool cursor_seek(struct warp_cursor *cursor, uint64_t position, struct error *error)
{
    while (cursor->step != cursor->end && cursor->reader->steps_to_end <= position)
        if (!cursor_next_chunk(cursor, error))
            return false;
    while (cursor->step != cursor->end && cursor_position(cursor) < position)
        skip_step(cursor);
    return cursor_position(cursor) == position ||
           bad_input(error, "a saved position lies past the end of its warp in this trace");
}
