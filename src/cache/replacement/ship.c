/* SHiP-PC (Wu et al., MICRO 2011): RRIP that learns which instructions' lines are never reused. */
#include "base/numbers.h"
#include "cache/rrip.h"

enum { SIGNATURES = 4096, LEAST_REUSE = -1, MOST_REUSE = 6 };

struct history {
    int8_t reuse[SIGNATURES]; /* saturating; negative predicts none */
};

struct [[gnu::packed]] origin {
    uint16_t signature;
    bool was_reused;
};

static struct origin *origin_of(const struct replacement_set *set, uint32_t way)
{
    return (struct origin *)((uint8_t *)set->state + set->ways) + way;
}

static int8_t *reuse_of(const struct replacement_set *set, uint32_t way)
{
    return &((struct history *)set->cache_state)->reuse[origin_of(set, way)->signature];
}

static void hit(const struct replacement_set *set, uint32_t way, uint32_t)
{
    ((uint8_t *)set->state)[way] = RRIP_SOON;
    origin_of(set, way)->was_reused = true;
    if (*reuse_of(set, way) < MOST_REUSE)
        ++*reuse_of(set, way);
}

static void fill(const struct replacement_set *set, uint32_t way, uint32_t pc)
{
    *origin_of(set, way) = (struct origin){.signature = (uint16_t)(scramble(pc) % SIGNATURES)};
    ((uint8_t *)set->state)[way] = *reuse_of(set, way) < 0 ? RRIP_DISTANT : RRIP_LATE;
}

static void evict(const struct replacement_set *set, uint32_t way, uint32_t)
{
    if (!origin_of(set, way)->was_reused && *reuse_of(set, way) > LEAST_REUSE)
        --*reuse_of(set, way);
}

const struct replacement_policy replacement_ship = {
    .cache_bytes = sizeof(struct history),
    .way_bytes = 1 + sizeof(struct origin),
    .hit = hit,
    .fill = fill,
    .evict = evict,
    .victim = rrip_victim,
};
