/* A sub-core's register banks. Each serves so many operands a cycle, and the operand collectors let
 * it fall a little behind. While one is further behind than that, the sub-core cannot issue. */
#pragma once

#include "base/numbers.h"

/* A count of operands for each of up to eight banks, a byte each, all worked on at once. */
typedef uint64_t bank_loads;

constexpr uint64_t EVERY_BANK = 0x0101010101010101;
constexpr uint64_t BANK_HIGH_BITS = EVERY_BANK << 7;

enum { COLLECTOR_CYCLES = 3 };

struct register_banks {
    bank_loads backlog;
    uint64_t updated, free_at; /* core cycles */
};

static inline bank_loads bank_load(uint64_t bank)
{
    return UINT64_C(1) << 8 * bank;
}

static inline uint64_t busiest_bank(bank_loads loads)
{
    uint64_t most = 0;
    for (; loads; loads >>= 8)
        most = max_of(most, loads & 0xff);
    return most;
}

struct bank_rate {
    uint64_t per_cycle;
    bank_loads headroom; /* takes a bank that is too far behind into its high bit */
};

static inline struct bank_rate bank_rate_of(uint64_t per_cycle)
{
    return (struct bank_rate){per_cycle, (127 - COLLECTOR_CYCLES * per_cycle) * EVERY_BANK};
}

static inline void register_banks_take(struct register_banks *banks, bank_loads loads, uint64_t now,
                                       const struct bank_rate *rate)
{
    /* A bank's high bit survives the subtraction only if the bank has anything left. */
    uint64_t served = min_of((now - banks->updated) * rate->per_cycle, 127);
    bank_loads left = (banks->backlog | BANK_HIGH_BITS) - served * EVERY_BANK;
    bank_loads has_left = left & BANK_HIGH_BITS;
    banks->backlog = (left & (has_left - (has_left >> 7))) + loads;
    banks->updated = now;
    if (UNLIKELY((banks->backlog + rate->headroom) & BANK_HIGH_BITS))
        banks->free_at =
            now + 1 + divide_up(busiest_bank(banks->backlog), rate->per_cycle) - COLLECTOR_CYCLES;
}
