/* A cache on its own, whose misses the test fills. */
#pragma once

#include "cache/cache.h"

enum { RIG_LINE = 128 };

struct cache_rig {
    struct cache_spec spec;
    struct arena arena;
    struct cache cache;
    struct cache_outcome outcome; /* of the last access */
};

/* What the spec leaves at zero is one set of two ways of sectored lines, LRU, and ample MSHRs. */
struct cache_rig *cache_rig_new(struct cache_spec spec);
void cache_rig_free(struct cache_rig *rig);

struct cache_access rig_access(const struct cache_rig *rig, uint64_t address, uint8_t sectors);
enum cache_verdict rig_read(struct cache_rig *rig, uint64_t address, uint8_t sectors);
/* Fills what the last access asked to have fetched. */
void rig_fill(struct cache_rig *rig);
