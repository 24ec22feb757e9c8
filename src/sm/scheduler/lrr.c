/* Loose round robin: the first ready warp after the one that issued last. */
#include "sm/scheduler.h"

unsigned schedule_lrr(uint64_t ready, const struct warp_view *, struct scheduler_state *state)
{
    uint64_t after_last = ready & (~UINT64_C(1) << state->last);
    return lowest_bit(after_last ? after_last : ready);
}
