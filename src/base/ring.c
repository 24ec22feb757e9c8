#include "base/ring.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

void ring_grow(struct ring *ring, size_t item_size)
{
    struct ring grown = {.capacity = ring->capacity ? 2 * ring->capacity : 8};
    grown.items = allocate_lines(grown.capacity, item_size);
    for (; !ring_is_empty(ring); ring_pop(ring))
        memcpy(ring_item(&grown, grown.tail++, item_size), ring_item(ring, ring->head, item_size),
               item_size);
    free(ring->items);
    *ring = grown;
}

void ring_free(struct ring *ring)
{
    free(ring->items);
    *ring = (struct ring){};
}
