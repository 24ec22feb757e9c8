/* The ready warp that started first. */
#include "sm/scheduler.h"

unsigned schedule_oldest(uint64_t ready, const struct warp_view *view, struct scheduler_state *)
{
    uint64_t oldest = UINT64_MAX;
    FOR_EACH_BIT (warp, ready)
        oldest = min_of(oldest, view->age[warp] * MAX_WARPS + warp);
    return (unsigned)(oldest % MAX_WARPS);
}
