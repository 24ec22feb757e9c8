/* Numbers distinct contents 0, 1, 2... in order of first appearance, by their 128-bit hashes. */
#pragma once

#include "base/memory.h"

#include <xxhash.h>

/* All zeros is an empty index. */
struct content_index {
    struct buffer hashes; /* XXH128_hash_t, by number */
    uint32_t *slots;      /* a number plus 1, or 0 */
    size_t slot_count;
};

uint32_t content_number(struct content_index *index, XXH128_hash_t hash, bool *is_new);
void content_index_clear(struct content_index *index);
void content_index_free(struct content_index *index);
