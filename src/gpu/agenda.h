/* The dispatcher's coming decisions, in a total order that does not depend on when they were added.
 */
#pragma once

#include "base/clock.h"
#include "base/memory.h"

enum decision_kind { BLOCK_HAS_ENDED, KERNELS_MAY_LAUNCH, KERNEL_IS_READY };

struct decision {
    uint64_t time;
    uint64_t cause_time; /* of the block's or the earlier kernel's end */
    uint64_t warps;
    uint32_t subject; /* the block's SM, or the kernel's row */
    uint16_t launch;
    uint16_t kind;
};

/* A binary heap. All zeros is empty. */
struct agenda {
    struct buffer decisions;
};

void agenda_add(struct agenda *agenda, struct decision decision);
struct decision agenda_take(struct agenda *agenda);

/* nullptr when there is none. */
static inline const struct decision *agenda_first(const struct agenda *agenda)
{
    return agenda->decisions.size ? BUFFER_ITEMS(&agenda->decisions, struct decision) : nullptr;
}
