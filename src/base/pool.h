/* Equal items named by index, from 1. It grows to the most it has held; zeros are empty. */
#pragma once

#include "base/numbers.h"

#include <stddef.h>
#include <string.h>

enum { NO_ITEM = 0 };

struct pool {
    uint8_t *items;
    uint32_t first_free; /* a free item's first bytes name the next */
    uint32_t highest, capacity;
};

void pool_grow(struct pool *pool, size_t item_size);
void pool_free(struct pool *pool);

static inline void *pool_item(const struct pool *pool, uint32_t index, size_t item_size)
{
    return pool->items + (size_t)index * item_size;
}

/* May move the other items. */
static inline uint32_t pool_take(struct pool *pool, size_t item_size)
{
    uint32_t index = pool->first_free;
    if (LIKELY(index != NO_ITEM)) {
        memcpy(&pool->first_free, pool_item(pool, index, item_size), sizeof index);
        __builtin_prefetch(pool_item(pool, pool->first_free, item_size));
        return index;
    }
    if (++pool->highest >= pool->capacity)
        pool_grow(pool, item_size);
    return pool->highest;
}

static inline void pool_give_back(struct pool *pool, uint32_t index, size_t item_size)
{
    memcpy(pool_item(pool, index, item_size), &pool->first_free, sizeof index);
    pool->first_free = index;
}

#define POOL_TAKE(pool, type) pool_take(pool, sizeof(type))
#define POOL_AT(pool, type, index) ((type *)pool_item(pool, index, sizeof(type)))
#define POOL_GIVE_BACK(pool, type, index) pool_give_back(pool, index, sizeof(type))
