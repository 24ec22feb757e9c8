#include "sm/synchronise.h"

#include "sm/hopper.h"
#include "sm/mbarrier.h"
#include "sm/warp.h"

static void release_if_complete(struct sm *sm, struct block *block, unsigned barrier)
{
    unsigned expected = block->expected[barrier];
    if (!block->arrivals[barrier] ||
        block->arrivals[barrier] <
            (expected ? expected : count_bits(block->warps & sm->state.issuing)))
        return;
    block->arrivals[barrier] = block->expected[barrier] = 0;
    uint64_t waiting = 0;
    FOR_EACH_BIT (index, block->warps & sm->state.held) {
        const struct warp_state *warp = &sm->warps[index].state;
        if (warp->hold == HOLD_BARRIER && warp->barrier == barrier)
            waiting |= bit_at((unsigned)index);
    }
    uint64_t resume = sm->state.now + sm->commons->spec.config->sm_barrier_latency;
    FOR_EACH_BIT (index, waiting)
        warp_release(sm, (unsigned)index, stamp(resume, STALL_BARRIER));
}

void barrier_arrive(struct sm *sm, unsigned warp, unsigned barrier, uint64_t threads, bool waits)
{
    struct block *block = &sm->blocks[sm->warps[warp].state.block];
    uint64_t expected = divide_up(threads, WARP_LANES);
    barrier %= NAMED_BARRIERS;
    /* Warps that have ended are excused, unless they may have arrived on their way out. */
    if (expected < count_bits(block->warps) + !waits)
        block->expected[barrier] = (uint8_t)expected;
    block->arrivals[barrier]++;
    if (waits) {
        sm->warps[warp].state.barrier = (uint8_t)barrier;
        warp_hold(sm, warp, HOLD_BARRIER);
    }
    release_if_complete(sm, block, barrier);
    if (!waits)
        warp_advance(sm, warp);
}

void barriers_excuse_warp(struct sm *sm, unsigned warp)
{
    if (UNLIKELY(sm->hopper))
        hopper_excuse_warp(sm, warp);
    struct block *block = &sm->blocks[sm->warps[warp].state.block];
    for (unsigned barrier = 0; (block->warps & sm->state.held) && barrier < NAMED_BARRIERS;
         barrier++)
        release_if_complete(sm, block, barrier);
}

void fence_begin(struct sm *sm, unsigned warp)
{
    warp_hold(sm, warp, HOLD_FENCE);
    hold_reconsider(sm, warp);
}

uint8_t copy_begin(struct sm *sm, unsigned warp)
{
    struct copy_groups *copies = &sm->copies[warp];
    copies->unfinished[copies->open % COPY_GROUPS]++;
    return copies->open % COPY_GROUPS;
}

void copy_end(struct sm *sm, const struct memory_instruction *copy)
{
    struct copy_groups *copies = &sm->copies[copy->warp];
    copies->unfinished[copy->copy_group]--;
    copies->done = max_of(copies->done, copy->done);
    copies->group_done[copy->copy_group] = max_of(copies->group_done[copy->copy_group], copy->done);
    if (UNLIKELY(sm->hopper))
        mbarrier_note_copy(sm, copy->warp, copy->issued);
}

uint32_t copies_unfinished(const struct sm *sm, unsigned warp)
{
    uint32_t unfinished = 0;
    for (unsigned group = 0; group < COPY_GROUPS; group++)
        unfinished += sm->copies[warp].unfinished[group];
    return unfinished;
}

void copies_commit(struct sm *sm, unsigned warp)
{
    sm->copies[warp].open++;
    copies_await(sm, warp, COPY_GROUPS - 1);
}

void copies_await(struct sm *sm, unsigned warp, uint64_t allowed_groups)
{
    sm->warps[warp].state.allowed_groups = (uint8_t)min_of(allowed_groups, COPY_GROUPS - 1);
    warp_hold(sm, warp, HOLD_COPIES);
    hold_reconsider(sm, warp);
}

static void reconsider_copies(struct sm *sm, unsigned warp)
{
    struct copy_groups *copies = &sm->copies[warp];
    uint64_t resume = sm->state.now + 1;
    uint32_t group = copies->oldest;
    for (; copies->open - group > sm->warps[warp].state.allowed_groups; group++) {
        if (copies->unfinished[group % COPY_GROUPS])
            return;
        resume = max_of(resume, copies->group_done[group % COPY_GROUPS]);
    }
    copies->oldest = group;
    warp_release(sm, warp, stamp(resume, STALL_MEMORY));
}

void hold_reconsider(struct sm *sm, unsigned warp)
{
    const struct warp_state *state = &sm->warps[warp].state;
    if (state->hold == HOLD_COPIES) {
        reconsider_copies(sm, warp);
    } else if (state->hold == HOLD_FENCE && !state->accesses) {
        if (sm->commons->spec.config->sm_fence_empties_l1)
            cache_empty(&sm->l1, true);
        uint64_t resume = max_of(stamp_cycle(state->drained), sm->state.now + 1);
        warp_release(sm, warp, stamp(resume, STALL_FENCE));
    }
}

void access_end(struct sm *sm, unsigned warp)
{
    sm->warps[warp].state.accesses--;
    if (sm->state.held & bit_at(warp))
        hold_reconsider(sm, warp);
    else
        warp_end_if_done(sm, warp);
}
