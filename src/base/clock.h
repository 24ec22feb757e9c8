/* Time is a count of one clock's cycles. All clocks have an edge at zero. */
#pragma once

#include "base/numbers.h"

constexpr uint64_t NEVER = UINT64_MAX;

/* Converts one clock's cycles to another's, exactly. */
struct clock_ratio {
    uint64_t to, from; /* the frequencies, in lowest terms */
};

static inline struct clock_ratio clock_ratio(uint64_t from_hertz, uint64_t to_hertz)
{
    uint64_t common = from_hertz;
    for (uint64_t rest = to_hertz; rest;) {
        uint64_t next = common % rest;
        common = rest;
        rest = next;
    }
    return (struct clock_ratio){to_hertz / common, from_hertz / common};
}

static inline uint64_t scale_cycles(struct clock_ratio ratio, uint64_t cycle, uint64_t rounding)
{
    if (ratio.to == ratio.from || cycle == NEVER)
        return cycle;
    unsigned __int128 scaled = (unsigned __int128)cycle * ratio.to + rounding;
    if (LIKELY(scaled <= UINT64_MAX))
        return (uint64_t)scaled / ratio.from;
    return (uint64_t)(scaled / ratio.from);
}

/* The first edge of the other clock at or after `cycle`. */
static inline uint64_t edge_after(struct clock_ratio ratio, uint64_t cycle)
{
    return scale_cycles(ratio, cycle, ratio.from - 1);
}

/* The last edge of the other clock at or before `cycle`. */
static inline uint64_t edge_before(struct clock_ratio ratio, uint64_t cycle)
{
    return scale_cycles(ratio, cycle, 0);
}
