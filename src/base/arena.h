/* Zeroed tables that live as long as the model. Small ones are packed into huge pages, which spares
 * thousands of page faults. A large one may be used sparsely, and costs nothing until touched. */
#pragma once

#include "base/memory.h"

/* All zeros is an empty arena. */
struct arena {
    struct {
        uint8_t *next, *end;
    } room[2]; /* on small and on huge pages */
    struct buffer mappings;
};

/* Aligned to a cache line of the host. */
[[gnu::returns_nonnull]] void *arena_take(struct arena *arena, size_t count, size_t size);
/* For a table that most runs never touch. */
[[gnu::returns_nonnull]] void *arena_take_sparse(struct arena *arena, size_t count, size_t size);
/* How much of it has been touched. */
size_t arena_resident_bytes(const struct arena *arena);
void arena_free(struct arena *arena);
