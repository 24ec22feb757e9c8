/* Seeded choices for property tests. */
#pragma once

#include "base/numbers.h"

struct dice {
    uint64_t state;
};

static inline struct dice dice_of(uint64_t seed)
{
    return (struct dice){scramble(seed + 1)};
}

/* From 0 to `sides` - 1. */
static inline uint64_t roll(struct dice *dice, uint64_t sides)
{
    return scramble(dice->state += UINT64_C(0x9e3779b97f4a7c15)) % sides;
}

static inline bool one_in(struct dice *dice, uint64_t sides)
{
    return roll(dice, sides) == 0;
}

#define ONE_OF(dice, array) ((array)[roll(dice, COUNT_OF(array))])

/* Of a warp's lanes: often all, and otherwise one, the first few, or any with holes. */
static inline uint32_t roll_lanes(struct dice *dice)
{
    uint32_t lane = (uint32_t)bit_at((unsigned)roll(dice, 32));
    const uint32_t masks[] = {UINT32_MAX, UINT32_MAX, lane, lane | (lane - 1),
                              lane | (uint32_t)roll(dice, UINT32_MAX)};
    return ONE_OF(dice, masks);
}
