#include "sm/spin_wait.h"

#include "sm/warp.h"

enum { PARITY_SHIFT = 31 };
/* Instructions that are searched for a retry, and cycles between reviews of doubtful waits. */
enum { RETRY_REACH = 4096, REVIEW_INTERVAL = 1024 };

struct attempt {
    uint32_t offset;
    bool parity; /* of the phase that it waits to see completed */
};

static struct attempt attempt_of(struct sm *sm, unsigned warp, const struct operands *operands)
{
    uint64_t address = lane_address(&operands->access.addresses, 0);
    return (struct attempt){shared_address_of(sm, sm->warps[warp].state.block, address).offset,
                            operands->value >> PARITY_SHIFT & 1};
}

void spin_wait_pass_marker(struct sm *sm, unsigned warp)
{
    struct warp *passing = &sm->warps[warp];
    const struct trace_instruction *marker = passing->next->traced;
    hopper_warp(sm, warp)->is_spinning = !strcmp(marker->opcode, "REPLAY_START");
    operands_take(&passing->cursor, marker);
}

/* An attempt failed on the GPU if the warp's next one asks the same. But a loop that comes back to
 * the same instruction by way of a barrier or an arrival may be two phases further on. Damage to
 * the trace is left for the warp itself to find. */
static bool is_retried(struct sm *sm, unsigned warp, uint32_t pc, struct attempt attempt)
{
    struct warp_cursor cursor = cursor_clone(&sm->warps[warp].cursor);
    struct error ignored;
    bool has_synchronised = false, is_same = false;
    for (unsigned steps = 0; steps < RETRY_REACH; steps++) {
        if (cursor.step == cursor.end &&
            (!cursor_next_chunk(&cursor, &ignored) || cursor.step == cursor.end))
            break;
        const struct trace_instruction *instruction =
            sm->warps[warp].code[cursor.step->instruction].traced;
        struct operands operands = operands_take(&cursor, instruction);
        if (is_phase_check(instruction) && operands.access.mask) {
            struct attempt next = attempt_of(sm, warp, &operands);
            is_same = next.offset == attempt.offset && next.parity == attempt.parity &&
                      !(has_synchronised && instruction->pc == pc);
            break;
        }
        has_synchronised |= instruction->action == ACTION_BARRIER ||
                            instruction->action == ACTION_CLUSTER_WAIT ||
                            (instruction->action == ACTION_MBARRIER && operands.access.mask);
    }
    cursor_close(&cursor);
    return is_same;
}

/* Only a try-wait in a marked loop is known to have succeeded. The others are doubtful. */
static void fall_asleep(struct sm *sm, unsigned warp, struct mbarrier *barrier, bool is_doubtful)
{
    struct hopper *hopper = sm->hopper;
    barrier->sleepers |= bit_at(warp);
    hopper->state.warps[warp].mbarrier = barrier->offset;
    hopper->state.warps[warp].asleep_since = sm->state.now;
    sm->warps[warp].counters[SM_MBARRIER_SLEEPS]++;
    warp_hold(sm, warp, HOLD_MBARRIER);
    if (is_doubtful) {
        hopper->state.doubtful_waiters |= bit_at(warp);
        hopper->state.next_doubt =
            min_of(hopper->state.next_doubt, sm->state.now + REVIEW_INTERVAL);
        sm_expect_arrival(sm, hopper->state.next_doubt);
    }
}

/* When a warp has the answer to a check that is made now. */
static uint64_t answer_time(const struct sm *sm, uint64_t known_at)
{
    return max_of(known_at, stamp(sm->state.now, STALL_SHARED)) +
           stamp(sm->commons->spec.config->shared_latency, 0);
}

void spin_wait_begin(struct sm *sm, unsigned warp, const struct trace_instruction *instruction,
                     const struct operands *operands)
{
    struct warp *waiting = &sm->warps[warp];
    struct attempt attempt = attempt_of(sm, warp, operands);
    struct mbarrier *barrier = mbarrier_find(sm, waiting->state.block, attempt.offset);
    struct hopper_warp *polling = hopper_warp(sm, warp);
    bool is_try = instruction->mbarrier == MBARRIER_WAIT, is_retry = polling->is_retrying;
    uint64_t known_at = 0;
    polling->is_retrying = false;
    waiting->counters[SM_MBARRIER_WAITS]++;
    if (!barrier || !instruction->has_value) {
        waiting->counters[SM_MBARRIER_UNRESOLVED]++;
    } else if (barrier->parity != attempt.parity) {
        known_at = barrier->known_at;
    } else if (!polling->is_spinning && is_retried(sm, warp, instruction->pc, attempt)) {
        polling->is_retrying = true;
    } else if (polling->is_spinning || is_try || is_retry) {
        fall_asleep(sm, warp, barrier, !polling->is_spinning || !is_try);
        return;
    }
    waiting->state.earliest = max_of(waiting->state.earliest, answer_time(sm, known_at));
    warp_advance(sm, warp);
}

static void wake(struct sm *sm, struct mbarrier *barrier, uint64_t warps)
{
    barrier->sleepers &= ~warps;
    sm->hopper->state.doubtful_waiters &= ~warps;
    FOR_EACH_BIT (warp, warps)
        warp_release(sm, (unsigned)warp, answer_time(sm, barrier->known_at));
}

void spin_wait_wake(struct sm *sm, struct mbarrier *barrier)
{
    wake(sm, barrier, barrier->sleepers);
}

/* Whether only another block could set this one going again. */
static bool is_stuck(const struct sm *sm, const struct block *block)
{
    if (block->warps & sm->state.issuing & ~sm->state.held)
        return false;
    FOR_EACH_BIT (warp, block->warps)
        if (sm->warps[warp].state.accesses || sm->hopper->state.warps[warp].transfers)
            return false;
    return true;
}

/* The last to fall asleep is the one that made the block stick. */
static void review_block(struct sm *sm, unsigned slot)
{
    const struct hopper_warp *warps = sm->hopper->state.warps;
    uint64_t doubtful = sm->blocks[slot].warps & sm->hopper->state.doubtful_waiters;
    if (!doubtful || !is_stuck(sm, &sm->blocks[slot]))
        return;
    unsigned last = lowest_bit(doubtful);
    FOR_EACH_BIT (warp, doubtful)
        if (warps[warp].asleep_since > warps[last].asleep_since)
            last = (unsigned)warp;
    if (cluster_size_of(sm, slot) > 1 &&
        sm->state.now - warps[last].asleep_since < sm->commons->spec.config->mbarrier_timeout)
        return;
    sm->warps[last].counters[SM_MBARRIER_UNRESOLVED]++;
    wake(sm, mbarrier_find(sm, slot, warps[last].mbarrier), bit_at(last));
}

void spin_wait_review(struct sm *sm)
{
    FOR_EACH_BIT (slot, sm->state.blocks)
        review_block(sm, (unsigned)slot);
    sm->hopper->state.next_doubt =
        sm->hopper->state.doubtful_waiters ? sm->state.now + REVIEW_INTERVAL : NEVER;
}
