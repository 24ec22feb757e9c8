/* How a sub-core picks the warp to issue from. A scheduler is one file in sm/scheduler/. */
#pragma once

#include "base/numbers.h"
#include "registry.h"

enum { MAX_WARPS = 64 };

/* Masks have a bit for each of the SM's warp slots. */
struct warp_view {
    uint64_t runnable;       /* the SM's warps that wait for neither memory nor a barrier */
    uint64_t age[MAX_WARPS]; /* lower is older */
    uint32_t active_warps;   /* sm.active_warps */
};

struct scheduler_state {
    uint64_t own;  /* the scheduler's to use; it starts as zero */
    uint32_t last; /* the warp that issued last */
};

/* Returns one of `ready`, which is never empty. Warps are left out while their pipe is known to be
 * busy. If that warp's pipe turns out to be busy, it is
 * asked again without the warps that need that pipe. */
typedef unsigned warp_scheduler(uint64_t ready, const struct warp_view *view,
                                struct scheduler_state *state);

#define X(name) warp_scheduler schedule_##name;
WARP_SCHEDULERS(X)
#undef X
