/* The tags and outstanding misses of a sectored cache, for both the L1 and the L2. It keeps no time
 * and sends nothing: it tells its owner what to fetch and to write back. */
#pragma once

#include "base/archive.h"
#include "base/arena.h"
#include "cache/hash.h"
#include "cache/replacement.h"
#include "stats/record.h"

/* An access stays within a granule: at most this many sectors, within one line of either cache. */
enum { GRANULE_SECTORS = 4, MAX_LINE_SECTORS = 8 };

struct cache_spec {
    struct divisor sets;
    uint32_t ways; /* the most that cache_resize may ask for */
    uint32_t line_bytes;
    uint32_t fetch_bytes; /* a miss fetches the aligned pieces of this size that it touches */
    uint32_t mshrs, merges;
    address_hash *hash;
    const struct replacement_policy *replacement;
};

struct cache {
    const struct cache_spec *spec;
    uint32_t ways;
    uint32_t pending_sectors;
    uint32_t set_bytes, policy_offset;
    uint8_t *sets; /* for each: its ways in use, a byte of each tag, the policy's state */
    struct cache_line *lines;
    uint32_t *written_bytes; /* a mask for each partial sector */
    void *policy_state;
    struct pool waiters;
};

struct cache_access {
    uint64_t address;     /* of the granule */
    uint64_t line_number; /* among the lines that can come to this cache; it decides the set */
    uint32_t pc;
    uint8_t sectors; /* counted from `address` */
};

enum cache_verdict {
    CACHE_SERVED,
    CACHE_BYPASSED, /* nothing changed: the owner passes the access on */
    CACHE_STALLED,  /* nothing changed: try again after a fill */
};

/* Its sector masks count from the start of the line. */
struct cache_outcome {
    uint32_t line;
    uint8_t hits, merged, misses;
    uint8_t fetch;         /* the owner must fetch these, then call cache_fill */
    uint8_t evicted_dirty; /* the owner must write these back */
    uint64_t evicted_address;
};

void cache_init(struct cache *cache, const struct cache_spec *spec, struct arena *arena);
void cache_free(struct cache *cache);
void cache_archive(struct cache *cache, struct archive *archive);

enum cache_verdict cache_read(struct cache *cache, const struct cache_access *access,
                              struct cache_outcome *outcome);
/* `bytes` has a mask for each sector of the granule; nullptr writes whole sectors. */
enum cache_verdict cache_write(struct cache *cache, const struct cache_access *access,
                               const uint32_t *bytes, enum write_policy policy,
                               enum write_allocation allocation, struct cache_outcome *outcome);

/* Has `owner` handed out by cache_next_served once those sectors of the line are filled. */
void cache_wait(struct cache *cache, uint32_t line, uint8_t sectors, uint32_t owner);
/* Returns the waiters that now have all their sectors, oldest first, for cache_next_served. */
uint32_t cache_fill(struct cache *cache, uint32_t line, uint8_t sectors);
/* Takes the first owner off such a list, or NO_ITEM from an empty one. */
uint32_t cache_next_served(struct cache *cache, uint32_t *served);

/* These change nothing, but bring into the host's cache what an access or a fill will soon need.
 * The second returns the owner that began to wait last, or NO_ITEM. */
void cache_foresee_access(const struct cache *cache, uint64_t line_number);
uint32_t cache_foresee_fill(const struct cache *cache, uint32_t line);

/* Drops all data but what is pending and, if asked, dirty. */
void cache_empty(struct cache *cache, bool keep_dirty);
/* Empties a cache that has nothing pending, and changes its ways. */
void cache_resize(struct cache *cache, uint32_t ways);

/* The sectors of a granule whose byte masks are full; all of them for nullptr. */
static inline uint8_t wholly_written(const uint32_t *bytes)
{
    unsigned whole = 0;
    for (unsigned sector = 0; sector < GRANULE_SECTORS; sector++)
        whole |= (unsigned)(!bytes || bytes[sector] == UINT32_MAX) << sector;
    return (uint8_t)whole;
}

/* The worst that befell any sector. */
static inline enum outcome outcome_of(const struct cache_outcome *outcome)
{
    return outcome->misses ? OUTCOME_miss : outcome->merged ? OUTCOME_merged : OUTCOME_hit;
}

/* How many sectors into its line a granule starts. */
static inline unsigned cache_sector_offset(const struct cache_spec *spec, uint64_t address)
{
    return (unsigned)(address & (spec->line_bytes - 1)) / SECTOR_BYTES;
}
