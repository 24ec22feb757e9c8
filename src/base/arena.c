#include "base/arena.h"

#include "base/error.h"
#include "base/numbers.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { LEAST_MAPPING = 64 << 20, SMALL_TABLE = 256 << 10 };

struct mapping {
    void *start;
    size_t size;
};

static void *take(struct arena *arena, size_t size, bool is_dense)
{
    size_t bytes = round_up(max_of(size, 1), HOST_LINE);
    auto room = &arena->room[is_dense];
    if (bytes > (size_t)(room->end - room->next)) {
        size_t length = max_of(bytes, LEAST_MAPPING) + HUGE_PAGE_BYTES;
        uint8_t *start = mmap(nullptr, length, PROT_READ | PROT_WRITE,
                              MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
        if (start == MAP_FAILED)
            panic("out of memory");
        madvise(start, length, is_dense ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
        *BUFFER_PUSH(&arena->mappings, struct mapping) = (struct mapping){start, length};
        room->next = start + -(uintptr_t)start % HUGE_PAGE_BYTES;
        room->end = start + length;
    }
    room->next += bytes;
    return room->next - bytes;
}

void *arena_take(struct arena *arena, size_t count, size_t size)
{
    return take(arena, count * size, count * size <= SMALL_TABLE);
}

void *arena_take_sparse(struct arena *arena, size_t count, size_t size)
{
    return take(arena, count * size, false);
}

size_t arena_resident_bytes(const struct arena *arena)
{
    const struct mapping *mappings = BUFFER_ITEMS(&arena->mappings, struct mapping);
    size_t page = (size_t)getpagesize(), resident = 0;
    for (size_t i = 0; i < BUFFER_COUNT(&arena->mappings, struct mapping); i++) {
        size_t pages = divide_up(mappings[i].size, page);
        unsigned char *flags = allocate(pages, 1);
        mincore(mappings[i].start, mappings[i].size, flags);
        for (size_t j = 0; j < pages; j++)
            resident += flags[j] & 1;
        free(flags);
    }
    return resident * page;
}

void arena_free(struct arena *arena)
{
    const struct mapping *mappings = BUFFER_ITEMS(&arena->mappings, struct mapping);
    for (size_t i = 0; i < BUFFER_COUNT(&arena->mappings, struct mapping); i++)
        munmap(mappings[i].start, mappings[i].size);
    buffer_free(&arena->mappings);
    *arena = (struct arena){};
}
