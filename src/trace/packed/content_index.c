#include "trace/packed/content_index.h"

#include <stdlib.h>
#include <string.h>

static uint32_t *find_slot(const struct content_index *index, XXH128_hash_t hash)
{
    const XXH128_hash_t *hashes = BUFFER_ITEMS(&index->hashes, XXH128_hash_t);
    for (size_t place = hash.low64;; place++) {
        uint32_t *slot = &index->slots[place & (index->slot_count - 1)];
        if (!*slot ||
            (hashes[*slot - 1].low64 == hash.low64 && hashes[*slot - 1].high64 == hash.high64))
            return slot;
    }
}

static void grow(struct content_index *index, uint32_t count)
{
    free(index->slots);
    index->slot_count = index->slot_count ? 4 * index->slot_count : 256;
    index->slots = allocate(index->slot_count, sizeof *index->slots);
    for (uint32_t number = 0; number < count; number++)
        *find_slot(index, BUFFER_ITEMS(&index->hashes, XXH128_hash_t)[number]) = number + 1;
}

uint32_t content_number(struct content_index *index, XXH128_hash_t hash, bool *is_new)
{
    uint32_t count = (uint32_t)BUFFER_COUNT(&index->hashes, XXH128_hash_t);
    if (count >= index->slot_count / 2)
        grow(index, count);
    uint32_t *slot = find_slot(index, hash);
    *is_new = !*slot;
    if (*is_new) {
        *BUFFER_PUSH(&index->hashes, XXH128_hash_t) = hash;
        *slot = count + 1;
    }
    return *slot - 1;
}

void content_index_clear(struct content_index *index)
{
    if (index->hashes.size)
        memset(index->slots, 0, index->slot_count * sizeof *index->slots);
    index->hashes.size = 0;
}

void content_index_free(struct content_index *index)
{
    buffer_free(&index->hashes);
    free(index->slots);
    *index = (struct content_index){};
}
