/* Two-level: round robin within a small set. A warp leaves the set when it waits for memory or a
 * barrier, and the oldest ready warp joins. A slot that the set cannot use goes to that warp too.
 */
#include "sm/scheduler.h"

unsigned schedule_two_level(uint64_t ready, const struct warp_view *view,
                            struct scheduler_state *state)
{
    uint64_t active = state->own & view->runnable;
    while (count_bits(active) < view->active_warps && (ready & ~active))
        active |= bit_at(schedule_oldest(ready & ~active, view, state));
    state->own = active;
    return ready & active ? schedule_lrr(ready & active, view, state)
                          : schedule_oldest(ready, view, state);
}
