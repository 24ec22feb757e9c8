#include "cache/cache.h"

struct waiter {
    uint32_t next;
    uint32_t owner;
    uint8_t sectors; /* still to come */
};

struct set_head {
    uint32_t used_ways;
    /* One byte of each way's tag, for memchr; then another, to leave few worth comparing. */
    uint8_t marks[];
};

/* One set, as a lookup has found it. */
struct lookup {
    struct set_head *head;
    struct cache_line *lines;
    struct replacement_set policy;
    uint64_t line_address;
    uint8_t marks[2], sectors;
    int way; /* negative when the line is absent */
};

static size_t line_count(const struct cache_spec *spec)
{
    return (size_t)spec->sets.value * spec->ways;
}

static size_t sectors_per_line(const struct cache_spec *spec)
{
    return spec->line_bytes / SECTOR_BYTES;
}

void cache_init(struct cache *cache, const struct cache_spec *spec, struct arena *arena)
{
    const struct replacement_policy *policy = spec->replacement;
    *cache = (struct cache){.spec = spec, .ways = spec->ways};
    cache->policy_offset = (uint32_t)round_up(sizeof(struct set_head) + 2 * spec->ways, 8);
    cache->set_bytes = cache->policy_offset +
                       (uint32_t)round_up(policy->set_bytes + spec->ways * policy->way_bytes, 8);
    cache->policy_state = arena_take(arena, 1, policy->cache_bytes);
    cache->sets = arena_take(arena, spec->sets.value, cache->set_bytes);
    cache->lines = arena_take(arena, line_count(spec), sizeof(struct cache_line));
    cache->written_bytes =
        arena_take_sparse(arena, line_count(spec) * sectors_per_line(spec), sizeof(uint32_t));
}

void cache_free(struct cache *cache)
{
    pool_free(&cache->waiters);
}

void cache_archive(struct cache *cache, struct archive *archive)
{
    const struct cache_spec *spec = cache->spec;
    ARCHIVE(archive, cache->ways);
    ARCHIVE(archive, cache->pending_sectors);
    archive_table(archive, cache->policy_state, spec->replacement->cache_bytes);
    archive_table(archive, cache->sets, (size_t)spec->sets.value * cache->set_bytes);
    archive_table(archive, cache->lines, line_count(spec) * sizeof(struct cache_line));
    archive_table(archive, cache->written_bytes,
                  line_count(spec) * sectors_per_line(spec) * sizeof(uint32_t));
    archive_pool(archive, &cache->waiters, sizeof(struct waiter));
}

static struct set_head *set_head_at(const struct cache *cache, uint32_t set)
{
    return (struct set_head *)(void *)(cache->sets + (size_t)set * cache->set_bytes);
}

static struct waiter *waiter_at(const struct cache *cache, uint32_t index)
{
    return POOL_AT(&cache->waiters, struct waiter, index);
}

static inline void look_up(const struct cache *cache, const struct cache_access *access,
                           struct lookup *found)
{
    const struct cache_spec *spec = cache->spec;
    struct division dealt = deal(access->line_number, spec->sets, spec->hash);
    found->head = set_head_at(cache, dealt.remainder);
    found->lines = cache->lines + (size_t)dealt.remainder * spec->ways;
    found->policy = (struct replacement_set){(uint8_t *)found->head + cache->policy_offset,
                                             cache->policy_state, found->lines, cache->ways};
    found->line_address = access->address & ~(uint64_t)(spec->line_bytes - 1);
    uint64_t mixed = dealt.quotient * UINT64_C(0x9e3779b97f4a7c15);
    found->marks[0] = (uint8_t)(mixed >> 56);
    found->marks[1] = (uint8_t)(mixed >> 48);
    found->sectors = (uint8_t)(access->sectors << cache_sector_offset(spec, access->address));
    found->way = -1;

    const uint8_t *marks = found->head->marks, *end = marks + found->head->used_ways;
    for (const uint8_t *at = marks; (at = memchr(at, found->marks[0], (size_t)(end - at))); at++) {
        if (at[spec->ways] == found->marks[1] &&
            found->lines[at - marks].address == found->line_address) {
            found->way = (int)(at - marks);
            return;
        }
    }
}

/* Tells the policy of a hit, or takes a way for an absent line. */
static inline enum cache_verdict claim_line(struct cache *cache, struct lookup *found, uint32_t pc,
                                            struct cache_outcome *outcome)
{
    const struct replacement_policy *policy = cache->spec->replacement;
    if (found->way >= 0) {
        policy->hit(&found->policy, (uint32_t)found->way, pc);
    } else {
        if (found->head->used_ways < cache->ways) {
            found->way = (int)found->head->used_ways++;
        } else {
            found->way = policy->victim(&found->policy, pc);
            if (found->way < 0)
                return found->way == VICTIM_BYPASS ? CACHE_BYPASSED : CACHE_STALLED;
            if (policy->evict)
                policy->evict(&found->policy, (uint32_t)found->way, pc);
            outcome->evicted_address = found->lines[found->way].address;
            outcome->evicted_dirty = found->lines[found->way].dirty;
        }
        found->head->marks[found->way] = found->marks[0];
        found->head->marks[cache->spec->ways + (uint32_t)found->way] = found->marks[1];
        found->lines[found->way] = (struct cache_line){.address = found->line_address};
        policy->fill(&found->policy, (uint32_t)found->way, pc);
    }
    outcome->line = (uint32_t)(found->lines + found->way - cache->lines);
    return CACHE_SERVED;
}

static uint8_t widen_to_fetch_size(const struct cache_spec *spec, uint8_t sectors)
{
    if (LIKELY(spec->fetch_bytes == SECTOR_BYTES))
        return sectors;
    unsigned piece = spec->fetch_bytes / SECTOR_BYTES;
    FOR_EACH_BIT (sector, sectors)
        sectors |= (uint8_t)(low_bits(piece) << (sector / piece * piece));
    return sectors;
}

/* An idle cache takes any miss, so that no accepted size can stop it. */
static bool has_mshrs_for(const struct cache *cache, uint8_t fetch)
{
    return !fetch || !cache->pending_sectors ||
           cache->pending_sectors + count_bits(fetch) <= cache->spec->mshrs;
}

static bool may_merge(const struct cache *cache, const struct cache_line *line, uint8_t sectors)
{
    uint32_t waiting = 0;
    for (uint32_t at = line->first_waiter; at != NO_ITEM; at = waiter_at(cache, at)->next)
        waiting += (waiter_at(cache, at)->sectors & sectors) != 0;
    return waiting < cache->spec->merges;
}

static void start_fetch(struct cache *cache, const struct cache_outcome *outcome)
{
    cache->lines[outcome->line].pending |= outcome->fetch;
    cache->pending_sectors += count_bits(outcome->fetch);
}

static const struct cache_line *line_found(const struct lookup *found)
{
    static const struct cache_line absent;
    return found->way >= 0 ? &found->lines[found->way] : &absent;
}

enum cache_verdict cache_read(struct cache *cache, const struct cache_access *access,
                              struct cache_outcome *outcome)
{
    struct lookup found;
    look_up(cache, access, &found);
    const struct cache_line *line = line_found(&found);
    uint8_t absent = (uint8_t)~(line->valid | line->pending);
    *outcome = (struct cache_outcome){
        .hits = found.sectors & line->valid,
        .merged = found.sectors & line->pending & (uint8_t)~line->valid,
        .misses = found.sectors & absent,
        .fetch = widen_to_fetch_size(cache->spec, found.sectors & absent) & absent,
    };
    if (!has_mshrs_for(cache, outcome->fetch) ||
        (outcome->merged && !may_merge(cache, line, outcome->merged)))
        return CACHE_STALLED;
    enum cache_verdict verdict = claim_line(cache, &found, access->pc, outcome);
    if (verdict == CACHE_SERVED)
        start_fetch(cache, outcome);
    return verdict;
}

/* A sector becomes readable once all its bytes have been written. */
static void track_partial_sectors(struct cache *cache, uint32_t index, uint8_t sectors,
                                  const uint32_t *bytes, unsigned offset)
{
    struct cache_line *line = &cache->lines[index];
    uint32_t *written = cache->written_bytes + index * sectors_per_line(cache->spec);
    FOR_EACH_BIT (sector, sectors) {
        uint8_t bit = (uint8_t)bit_at((unsigned)sector);
        written[sector] = bytes[sector - offset] | (line->partial & bit ? written[sector] : 0);
        line->partial |= bit;
        if (written[sector] == UINT32_MAX)
            line->valid |= bit;
    }
}

enum cache_verdict cache_write(struct cache *cache, const struct cache_access *access,
                               const uint32_t *bytes, enum write_policy policy,
                               enum write_allocation allocation, struct cache_outcome *outcome)
{
    struct lookup found;
    look_up(cache, access, &found);
    const struct cache_line *before = line_found(&found);
    uint8_t hits = found.sectors & (before->valid | before->partial);
    *outcome = (struct cache_outcome){.hits = hits, .misses = found.sectors & (uint8_t)~hits};
    if (policy == WRITE_EVICT && found.way >= 0) {
        found.lines[found.way].valid &= before->dirty;
        found.lines[found.way].partial &= before->dirty;
    }
    if (policy == WRITE_EVICT || (found.way < 0 && allocation == ALLOCATE_NONE))
        return CACHE_BYPASSED;

    unsigned offset = cache_sector_offset(cache->spec, access->address);
    uint8_t whole = found.sectors & (uint8_t)(wholly_written(bytes) << offset);
    if (allocation == ALLOCATE_FETCH)
        outcome->fetch = widen_to_fetch_size(cache->spec, outcome->misses) &
                         (uint8_t)~(whole | before->valid | before->pending);
    if (!has_mshrs_for(cache, outcome->fetch))
        return CACHE_STALLED;
    enum cache_verdict verdict = claim_line(cache, &found, access->pc, outcome);
    if (verdict != CACHE_SERVED) {
        outcome->fetch = 0;
        return verdict;
    }
    struct cache_line *line = &cache->lines[outcome->line];
    line->valid |= whole;
    uint8_t unreadable = found.sectors & (uint8_t)~line->valid;
    if (bytes && unreadable)
        track_partial_sectors(cache, outcome->line, unreadable, bytes, offset);
    if (policy == WRITE_BACK)
        line->dirty |= found.sectors;
    start_fetch(cache, outcome);
    return CACHE_SERVED;
}

void cache_wait(struct cache *cache, uint32_t line, uint8_t sectors, uint32_t owner)
{
    uint32_t index = POOL_TAKE(&cache->waiters, struct waiter);
    *waiter_at(cache, index) = (struct waiter){cache->lines[line].first_waiter, owner, sectors};
    cache->lines[line].first_waiter = index;
}

uint32_t cache_fill(struct cache *cache, uint32_t line, uint8_t sectors)
{
    struct cache_line *filled = &cache->lines[line];
    filled->valid |= sectors;
    filled->pending &= (uint8_t)~sectors;
    cache->pending_sectors -= count_bits(sectors);

    /* Waiters are kept newest first, so moving them one by one reverses them. */
    uint32_t served = NO_ITEM;
    for (uint32_t *link = &filled->first_waiter; *link != NO_ITEM;) {
        uint32_t index = *link;
        struct waiter *waiter = waiter_at(cache, index);
        waiter->sectors &= (uint8_t)~sectors;
        if (waiter->sectors) {
            link = &waiter->next;
        } else {
            *link = waiter->next;
            waiter->next = served;
            served = index;
        }
    }
    return served;
}

uint32_t cache_next_served(struct cache *cache, uint32_t *served)
{
    uint32_t index = *served;
    if (index == NO_ITEM)
        return NO_ITEM;
    struct waiter waiter = *waiter_at(cache, index);
    POOL_GIVE_BACK(&cache->waiters, struct waiter, index);
    *served = waiter.next;
    return waiter.owner;
}

void cache_foresee_access(const struct cache *cache, uint64_t line_number)
{
    enum { MOST_WAYS = 32 };
    const struct cache_spec *spec = cache->spec;
    if (spec->ways > MOST_WAYS)
        return;
    uint32_t set = deal(line_number, spec->sets, spec->hash).remainder;
    prefetch(set_head_at(cache, set), cache->set_bytes);
    prefetch(cache->lines + (size_t)set * spec->ways, spec->ways * sizeof(struct cache_line));
}

uint32_t cache_foresee_fill(const struct cache *cache, uint32_t line)
{
    uint32_t waiter = cache->lines[line].first_waiter;
    return waiter == NO_ITEM ? NO_ITEM : waiter_at(cache, waiter)->owner;
}

void cache_empty(struct cache *cache, bool keep_dirty)
{
    for (uint32_t set = 0; set < cache->spec->sets.value; set++) {
        struct set_head *head = set_head_at(cache, set);
        if (head->used_ways && !keep_dirty && !cache->pending_sectors)
            memset(head, 0, cache->set_bytes);
        struct cache_line *lines = cache->lines + (size_t)set * cache->spec->ways;
        for (uint32_t way = 0; way < head->used_ways; way++) {
            lines[way].dirty = keep_dirty ? lines[way].dirty : 0;
            lines[way].valid &= lines[way].dirty;
            lines[way].partial &= lines[way].dirty;
        }
    }
}

void cache_resize(struct cache *cache, uint32_t ways)
{
    cache_empty(cache, false);
    cache->ways = ways;
}
