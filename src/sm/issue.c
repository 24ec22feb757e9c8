/* The SM's cycle: wake warps, let each sub-core issue, and find the next cycle with work. */
#include "sm/execute.h"
#include "sm/hopper.h"
#include "sm/l1.h"
#include "sm/warp.h"

static inline void wake_warps(struct sm *sm)
{
    struct sm_state *state = &sm->state;
    unsigned slot = state->now % WHEEL_CYCLES;
    uint64_t woken = state->wheel[slot];
    state->wheel[slot] = 0;
    state->wheel_slots &= ~bit_at(slot);
    if (UNLIKELY(woken & state->far_sleepers)) {
        uint64_t far = woken & state->far_sleepers;
        state->far_sleepers &= ~far;
        FOR_EACH_BIT (index, far) {
            uint64_t until = stamp_cycle(sm->warps[index].state.ready);
            if (until > state->now) {
                woken &= ~bit_at((unsigned)index);
                warps_sleep(state, bit_at((unsigned)index), until);
            }
        }
    }
    state->ready |= woken;
}

/* The silence before an issue is the wait for its operands, and then for its pipe or the register
 * banks. */
static inline void count_silence(struct sub_core *sub_core, const struct warp *warp, uint64_t now)
{
    uint64_t since = sub_core->next_slot;
    sub_core->next_slot = now + 1;
    if (since == now)
        return;
    uint64_t had_operands = max_of(stamp_cycle(warp->state.ready), since);
    uint64_t pipe_free = sub_core->pipe_free[warp->next->pipe];
    charge_stall(warp, stamp_reason(warp->state.ready), had_operands - since);
    charge_stall(warp,
                 stamp_cycle(pipe_free) == now ? stamp_reason(pipe_free) : STALL_REGISTER_BANKS,
                 now - had_operands);
}

static inline void issue(struct sm *sm, struct sub_core *sub_core, unsigned index, uint64_t now)
{
    struct warp *warp = &sm->warps[index];
    const struct decoded *decoded = warp->next;
    uint32_t mask = warp->cursor.step->mask;
    uint64_t *counters = decoded->counters;
    counters[INSTRUCTION_ISSUED]++;
    counters[INSTRUCTION_THREADS] += count_bits(mask);
    warp->counters[SM_WARP_INSTRUCTIONS]++;
    warp->counters[SM_THREAD_INSTRUCTIONS] += count_bits(mask);

    uint64_t issued = stamp(now, 0), result = issued + decoded->result_delay;
    sm->state.ready &= ~bit_at(index);
    sm->state.wants[decoded->pipe] &= ~bit_at(index);
    sub_core->scheduler.last = index;
    register_banks_take(&sub_core->banks, decoded->bank_loads, now, &sm->commons->spec.bank_rate);
    sub_core->pipe_free[decoded->pipe] = issued + decoded->pipe_delay;
    sm->scoreboard[decoded->result][index] = result;
    warp->state.drained = max_of(warp->state.drained, result);
    warp->state.earliest = issued + decoded->next_delay;
    if (decoded->is_plain) {
        warp->cursor.step++;
        warp_advance(sm, index);
    } else {
        execute(sm, sub_core, index, mask);
    }
}

/* A warp whose next instruction needs nothing from the first, and another pipe, issues it too. */
static bool issue_second(struct sm *sm, struct sub_core *sub_core, unsigned index, uint64_t now)
{
    struct sm_state *state = &sm->state;
    const struct warp *warp = &sm->warps[index];
    uint64_t *next_cycle = &state->wheel[(now + 1) % WHEEL_CYCLES];
    if (!(*next_cycle & ~state->far_sleepers & bit_at(index)) ||
        stamp_cycle(warp_operands_ready(sm, index, sub_core->pipe_free[warp->next->pipe])) > now)
        return false;
    *next_cycle &= ~bit_at(index);
    warp->counters[SM_DUAL_ISSUES]++;
    issue(sm, sub_core, index, now);
    return true;
}

/* All the sub-core's ready warps that need a busy pipe sleep until it is free. */
static inline void await_pipe(struct sm_state *state, const struct sub_core *sub_core,
                              unsigned pipe)
{
    uint64_t waiting = state->ready & state->wants[pipe] & sub_core->warps;
    state->ready &= ~waiting;
    if (UNLIKELY(sub_core->pipe_free[pipe] >= STAMP_UNKNOWN))
        state->awaiting_lsu |= waiting;
    else
        warps_sleep(state, waiting, stamp_cycle(sub_core->pipe_free[pipe]));
}

/* Returns the instructions issued. */
static inline unsigned run_sub_core(struct sm *sm, const struct sm_spec *spec,
                                    struct sub_core *sub_core, uint64_t now)
{
    struct sm_state *state = &sm->state;
    if (UNLIKELY(now < sub_core->banks.free_at))
        return 0;
    for (uint64_t ready; (ready = state->ready & sub_core->warps);) {
        unsigned index = spec->scheduler(ready, &state->view, &sub_core->scheduler);
        const struct decoded *decoded = sm->warps[index].next;
        if (stamp_cycle(sub_core->pipe_free[decoded->pipe]) > now) {
            await_pipe(state, sub_core, decoded->pipe);
            continue;
        }
        count_silence(sub_core, &sm->warps[index], now);
        issue(sm, sub_core, index, now);
        await_pipe(state, sub_core, decoded->pipe);
        return 1 + (UNLIKELY(spec->dual_issues) && decoded->is_plain &&
                    issue_second(sm, sub_core, index, now));
    }
    return 0;
}

static void take_arrivals(struct sm *sm)
{
    l1_take_replies(sm);
    sm_take_blocks(sm);
    sm->state.next_arrival = min_of(RING_NEXT_TIME(&sm->replies, struct packet),
                                    RING_NEXT_TIME(&sm->starts, struct block_start));
    if (UNLIKELY(sm->hopper))
        hopper_run(sm);
}

static inline uint64_t next_event(const struct sm_state *state)
{
    uint64_t next = state->now + 1;
    if (state->ready)
        return next;
    uint64_t memory = min_of(state->next_arrival, state->next_lookup);
    unsigned turn = next % WHEEL_CYCLES;
    uint64_t slots = state->wheel_slots >> turn | state->wheel_slots << (-turn % WHEEL_CYCLES);
    return slots ? min_of(memory, next + lowest_bit(slots)) : memory;
}

static inline uint64_t fold_warps(uint64_t warps, unsigned sub_cores)
{
    if (sub_cores > MAX_SUB_CORES)
        unreachable();
#pragma GCC unroll 6
    for (unsigned shift = sub_cores; shift < MAX_WARPS; shift *= 2)
        warps |= warps >> shift;
    return warps & (bit_at(sub_cores) - 1);
}

/* A bit for each sub-core that has any of these warps. Most GPUs have four. */
static inline uint64_t sub_cores_of(uint64_t warps, const struct sm_spec *spec)
{
    unsigned count = spec->sub_cores.value;
    if (LIKELY(count == 4))
        return fold_warps(warps, 4);
    return fold_warps(warps, count);
}

FOR_EACH_CPU static void run_cycles(struct sm *sm, uint64_t end)
{
    const struct sm_spec *spec = &sm->commons->spec;
    struct timeline *timeline = &sm->commons->tally->timeline;
    struct sm_state *state = &sm->state;
    uint64_t now = state->next_event;
    for (; now < end; now = next_event(state)) {
        state->now = now;
        if (now >= state->next_arrival)
            take_arrivals(sm);
        wake_warps(sm);
        if (state->ready) {
            unsigned issued = 0;
            FOR_EACH_BIT (index, sub_cores_of(state->ready, spec))
                issued += run_sub_core(sm, spec, sm->sub_cores[index], now);
            timeline_at(timeline, now)[TIMELINE_WARP_INSTRUCTIONS] += issued;
            sm->recent_issues += issued;
        }
        if (now >= state->next_lookup)
            l1_look_up(sm);
    }
    state->next_event = now;
    ring_rewind(&sm->replies);
    ring_rewind(&sm->l1_queue);
}

void sm_run(struct sm *sm, uint64_t end)
{
    run_cycles(sm, end);
}
