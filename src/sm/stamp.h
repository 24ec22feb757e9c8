/* A stamp is a core cycle together with the reason why something has to wait until then. The later
 * of two stamps thus also says what the wait was for. */
#pragma once

#include "stats/counters.h"

enum { STAMP_SHIFT = 4 };
static_assert(STALL_COUNT <= 1 << STAMP_SHIFT, "a stamp has room for every reason");

/* At or above this, the cycle is not yet known. */
constexpr uint64_t STAMP_UNKNOWN = UINT64_C(1) << 63;

static inline uint64_t stamp(uint64_t cycle, enum stall reason)
{
    return cycle << STAMP_SHIFT | reason;
}

static inline uint64_t stamp_cycle(uint64_t stamped)
{
    return stamped >> STAMP_SHIFT;
}

static inline enum stall stamp_reason(uint64_t stamped)
{
    return (enum stall)(stamped & ((1 << STAMP_SHIFT) - 1));
}
