#include "cache/rrip.h"

#include "base/numbers.h"

int rrip_victim(const struct replacement_set *set, uint32_t)
{
    uint8_t *predictions = set->state;
    int victim = VICTIM_NONE;
    for (uint32_t way = 0; way < set->ways; way++)
        if (!set->lines[way].pending && (victim < 0 || predictions[way] > predictions[victim]))
            victim = (int)way;
    if (victim < 0)
        return victim;
    unsigned ageing = RRIP_DISTANT - predictions[victim];
    for (uint32_t way = 0; ageing && way < set->ways; way++)
        predictions[way] = (uint8_t)min_of(predictions[way] + ageing, RRIP_DISTANT);
    return victim;
}
