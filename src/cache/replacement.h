/* Which line of a set gives way. A policy is one file in cache/replacement/. */
#pragma once

#include "registry.h"

#include <stddef.h>
#include <stdint.h>

struct cache_line {
    uint64_t address;
    uint32_t first_waiter;
    /* Masks of sectors. */
    uint8_t valid;   /* can be read */
    uint8_t partial; /* written in part and never fetched */
    uint8_t dirty;
    uint8_t pending; /* on their way; a line with any cannot be evicted */
};

/* A policy's state starts as zeros. Ways are filled in order before `victim` is first called. */
struct replacement_set {
    void *state;       /* this set's: set_bytes + ways * way_bytes */
    void *cache_state; /* one for the whole cache */
    const struct cache_line *lines;
    uint32_t ways;
};

enum {
    VICTIM_NONE = -1,   /* every line has sectors pending: the access waits */
    VICTIM_BYPASS = -2, /* serve the access without caching it */
};

/* `pc` is that of the instruction behind the access. */
struct replacement_policy {
    size_t cache_bytes, set_bytes, way_bytes;
    void (*hit)(const struct replacement_set *set, uint32_t way, uint32_t pc);
    void (*fill)(const struct replacement_set *set, uint32_t way, uint32_t pc);
    void (*evict)(const struct replacement_set *set, uint32_t way,
                  uint32_t pc); /* may be nullptr */
    int (*victim)(const struct replacement_set *set, uint32_t pc);
};

#define X(name) extern const struct replacement_policy replacement_##name;
REPLACEMENT_POLICIES(X)
#undef X

const struct replacement_policy *replacement_policy_at(uint64_t choice);
