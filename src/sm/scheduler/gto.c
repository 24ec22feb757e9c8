/* Greedy, then oldest: stays with a warp until it stalls. */
#include "sm/scheduler.h"

unsigned schedule_gto(uint64_t ready, const struct warp_view *view, struct scheduler_state *state)
{
    return ready & bit_at(state->last) ? state->last : schedule_oldest(ready, view, state);
}
