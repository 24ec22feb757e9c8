#include "base/pool.h"

#include "base/memory.h"

#include <stdlib.h>

void pool_grow(struct pool *pool, size_t item_size)
{
    pool->capacity = pool->capacity ? 2 * pool->capacity : 16;
    pool->items = reallocate(pool->items, pool->capacity, item_size);
}

void pool_free(struct pool *pool)
{
    free(pool->items);
    *pool = (struct pool){};
}
