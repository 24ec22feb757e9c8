/* Moves a warp from one instruction to the next, and puts it to sleep until that can issue. */
#pragma once

#include "sm/sm.h"

/* Charges a sub-core's silent cycles to the warp's next instruction. */
static inline void charge_stall(const struct warp *warp, enum stall reason, uint64_t cycles)
{
    warp->counters[SM_STALL_DEPENDENCY + reason] += cycles;
    warp->next->counters[INSTRUCTION_STALL_DEPENDENCY + reason] += cycles;
}

/* Warps that sleep longer than the wheel turns are looked at again when it has. */
static inline void warps_sleep(struct sm_state *state, uint64_t warps, uint64_t until)
{
    if (UNLIKELY(until - state->now >= WHEEL_CYCLES)) {
        until = state->now + WHEEL_CYCLES - 1;
        state->far_sleepers |= warps;
    }
    state->wheel[until % WHEEL_CYCLES] |= warps;
    state->wheel_slots |= (uint64_t)(warps != 0) << until % WHEEL_CYCLES;
}

/* The stamp at which the warp's next instruction has its registers, or `earliest` if later. */
static inline uint64_t warp_operands_ready(const struct sm *sm, unsigned index, uint64_t earliest)
{
    const uint16_t *awaited = sm->warps[index].next->awaited;
    const uint64_t *stamps = (const uint64_t *)sm->scoreboard + index;
#pragma GCC unroll 4
    for (unsigned i = 0; i < USUAL_AWAITED; i++)
        earliest = max_of(earliest, stamps[awaited[i]]);
    for (unsigned i = USUAL_AWAITED; i < MOST_AWAITED && UNLIKELY(awaited[i]); i++)
        earliest = max_of(earliest, stamps[awaited[i]]);
    return earliest;
}

static inline void warp_await_operands(struct sm *sm, unsigned index)
{
    struct warp *warp = &sm->warps[index];
    uint64_t ready = warp_operands_ready(sm, index, warp->state.earliest);
    warp->state.ready = ready;
    if (ready >= STAMP_UNKNOWN) {
        sm->state.awaiting_data |= bit_at(index);
        sm->state.view.runnable &= ~bit_at(index);
    } else {
        uint64_t pipe_free = warp->sub_core->pipe_free[warp->next->pipe] & ~STAMP_UNKNOWN;
        warps_sleep(&sm->state, bit_at(index), stamp_cycle(max_of(ready, pipe_free)));
    }
}

/* At the end of a chunk. False if the warp has no more instructions. */
bool warp_refill(struct sm *sm, unsigned index);

/* For a next step that has a prelude. False if the warp has no more instructions. */
bool warp_prepare(struct sm *sm, unsigned index);

/* Takes up the instruction at the warp's cursor. */
static inline void warp_advance(struct sm *sm, unsigned index)
{
    struct warp *warp = &sm->warps[index];
    if (UNLIKELY(warp->cursor.step == warp->cursor.end) && !warp_refill(sm, index))
        return;
    warp->next = &warp->code[warp->cursor.step->instruction];
    if (UNLIKELY(warp->next->prelude) && !warp_prepare(sm, index))
        return;
    sm->state.wants[warp->next->pipe] |= bit_at(index);
    warp_await_operands(sm, index);
}

/* Keeps the issuing warp from its next instruction until warp_release. */
void warp_hold(struct sm *sm, unsigned index, enum hold hold);
void warp_release(struct sm *sm, unsigned index, uint64_t earliest);

/* Sets the stamp of a register whose data was on its way. */
void warp_deliver(struct sm *sm, unsigned index, unsigned row, uint64_t ready);
/* Ends a warp, if it has nothing left to issue or to wait for. */
void warp_end_if_done(struct sm *sm, unsigned index);

/* Starts the blocks that are due. */
void sm_take_blocks(struct sm *sm);

/* What a warp that cannot issue is waiting for. */
static inline enum stall warp_stall_reason(const struct sm *sm, const struct warp *warp)
{
    static const enum stall of_hold[] = {
        [HOLD_BARRIER] = STALL_BARRIER, [HOLD_FENCE] = STALL_FENCE,
        [HOLD_COPIES] = STALL_MEMORY,   [HOLD_MBARRIER] = STALL_BARRIER,
        [HOLD_CLUSTER] = STALL_BARRIER, [HOLD_TMA] = STALL_LSU};
    if (warp->state.hold != HOLD_NONE)
        return of_hold[warp->state.hold];
    if (stamp_cycle(warp->state.ready) >= sm->state.now)
        return stamp_reason(warp->state.ready);
    return warp->next->pipe >= PIPE_SHARED_MEMORY ? STALL_LSU : STALL_PIPE;
}
