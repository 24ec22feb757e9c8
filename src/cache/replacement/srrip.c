/* Static RRIP: a new line is expected late, and one that was hit, soon. Scans pass through. */
#include "cache/rrip.h"

static void hit(const struct replacement_set *set, uint32_t way, uint32_t)
{
    ((uint8_t *)set->state)[way] = RRIP_SOON;
}

static void fill(const struct replacement_set *set, uint32_t way, uint32_t)
{
    ((uint8_t *)set->state)[way] = RRIP_LATE;
}

const struct replacement_policy replacement_srrip = {
    .way_bytes = 1,
    .hit = hit,
    .fill = fill,
    .victim = rrip_victim,
};
