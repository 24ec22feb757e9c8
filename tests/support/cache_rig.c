#include "support/cache_rig.h"

#include <stdlib.h>

struct cache_rig *cache_rig_new(struct cache_spec spec)
{
    spec.sets = spec.sets.value ? spec.sets : divisor_of(1);
    spec.ways = spec.ways ? spec.ways : 2;
    spec.line_bytes = spec.line_bytes ? spec.line_bytes : RIG_LINE;
    spec.fetch_bytes = spec.fetch_bytes ? spec.fetch_bytes : SECTOR_BYTES;
    spec.mshrs = spec.mshrs ? spec.mshrs : 1000;
    spec.merges = spec.merges ? spec.merges : 1000;
    spec.hash = spec.hash ? spec.hash : hash_linear;
    spec.replacement = spec.replacement ? spec.replacement : &replacement_lru;
    struct cache_rig *rig = allocate(1, sizeof *rig);
    rig->spec = spec;
    cache_init(&rig->cache, &rig->spec, &rig->arena);
    return rig;
}

void cache_rig_free(struct cache_rig *rig)
{
    cache_free(&rig->cache);
    arena_free(&rig->arena);
    free(rig);
}

struct cache_access rig_access(const struct cache_rig *rig, uint64_t address, uint8_t sectors)
{
    return (struct cache_access){
        .address = address, .line_number = address / rig->spec.line_bytes, .sectors = sectors};
}

enum cache_verdict rig_read(struct cache_rig *rig, uint64_t address, uint8_t sectors)
{
    struct cache_access access = rig_access(rig, address, sectors);
    return cache_read(&rig->cache, &access, &rig->outcome);
}

void rig_fill(struct cache_rig *rig)
{
    if (rig->outcome.fetch)
        cache_fill(&rig->cache, rig->outcome.line, rig->outcome.fetch);
}
