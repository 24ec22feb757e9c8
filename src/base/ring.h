/* A first-in first-out queue of equal items. It grows to the most it has held; zeros are empty. */
#pragma once

#include "base/numbers.h"

#include <stddef.h>

struct ring {
    uint8_t *items;
    uint32_t head, tail; /* count up for ever; the capacity is a power of two */
    uint32_t capacity;
};

void ring_grow(struct ring *ring, size_t item_size);
void ring_free(struct ring *ring);

static inline uint32_t ring_count(const struct ring *ring)
{
    return ring->tail - ring->head;
}

static inline bool ring_is_empty(const struct ring *ring)
{
    return ring->tail == ring->head;
}

static inline void *ring_item(const struct ring *ring, uint32_t position, size_t item_size)
{
    return ring->items + (size_t)(position & (ring->capacity - 1)) * item_size;
}

/* nullptr after the last. */
static inline const void *ring_after(const struct ring *ring, const void *item, size_t item_size)
{
    uint32_t place = (uint32_t)((size_t)((const uint8_t *)item - ring->items) / item_size) + 1;
    return (place - ring->tail) & (ring->capacity - 1) ? ring_item(ring, place, item_size)
                                                       : nullptr;
}

static inline void *ring_push(struct ring *ring, size_t item_size)
{
    if (UNLIKELY(ring_count(ring) == ring->capacity))
        ring_grow(ring, item_size);
    return ring_item(ring, ring->tail++, item_size);
}

static inline void ring_pop(struct ring *ring)
{
    ring->head++;
}

/* An empty ring starts again at its first item, which is likely still in the host's cache. */
static inline void ring_rewind(struct ring *ring)
{
    uint32_t keeps = -(uint32_t)!ring_is_empty(ring);
    ring->head &= keeps;
    ring->tail &= keeps;
}

#define RING_PUSH(ring, type) ((type *)ring_push(ring, sizeof(type)))
#define RING_FRONT(ring, type) ((type *)ring_item(ring, (ring)->head, sizeof(type)))
/* The `time` field of the first item, or NEVER. */
#define RING_NEXT_TIME(ring, type) (ring_is_empty(ring) ? NEVER : RING_FRONT(ring, type)->time)
/* Runs the body for the items at the front whose `time` is before `end`. */
#define FOR_EACH_BEFORE(type, item, ring, end)                                                     \
    for (const type *item = ring_is_empty(ring) ? nullptr : RING_FRONT(ring, type);                \
         item && item->time < (end); item = ring_after(ring, item, sizeof(type)))
