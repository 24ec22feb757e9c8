#include "sm/scheduler.h"
#include "support/dice.h"
#include "support/suite.h"

struct rig {
    warp_scheduler *schedule;
    struct warp_view view;
    struct scheduler_state state;
};

/* The higher its slot, the older a warp is. */
static struct rig rig_of(warp_scheduler *schedule)
{
    struct rig rig = {.schedule = schedule, .view = {.runnable = UINT64_MAX, .active_warps = 2}};
    for (unsigned warp = 0; warp < MAX_WARPS; warp++)
        rig.view.age[warp] = 100 - warp;
    return rig;
}

static unsigned issue_from(struct rig *rig, uint64_t ready)
{
    return rig->state.last = rig->schedule(ready, &rig->view, &rig->state);
}

CASE(loose_round_robin_skips_warps_that_are_not_ready_and_wraps)
{
    struct rig rig = rig_of(schedule_lrr);
    uint64_t ready = bit_at(0) | bit_at(5) | bit_at(63);
    assert_int_equal(issue_from(&rig, ready), 5);
    assert_int_equal(issue_from(&rig, ready), 63);
    assert_int_equal(issue_from(&rig, ready), 0);
}

CASE(oldest_goes_by_age_and_returns_to_an_older_warp_at_once)
{
    struct rig rig = rig_of(schedule_oldest);
    assert_int_equal(issue_from(&rig, 0x06), 2);
    assert_int_equal(issue_from(&rig, 0x0e), 3);
}

CASE(greedy_stays_with_a_warp_until_it_stalls_and_then_takes_the_oldest)
{
    struct rig rig = rig_of(schedule_gto);
    assert_int_equal(issue_from(&rig, 0x06), 2);
    assert_int_equal(issue_from(&rig, 0x1e), 2);
    assert_int_equal(issue_from(&rig, 0x1a), 4);
}

CASE(two_level_takes_turns_within_its_set)
{
    struct rig rig = rig_of(schedule_two_level);
    for (unsigned turn = 0; turn < 4; turn++)
        assert_int_equal(issue_from(&rig, 0x0f), 2 + turn % 2);
}

CASE(two_level_replaces_a_warp_that_waits_for_memory_but_not_one_that_pauses)
{
    struct rig rig = rig_of(schedule_two_level);
    assert_int_equal(issue_from(&rig, 0x0f), 2);
    assert_int_equal(issue_from(&rig, 0x07), 2);
    rig.view.runnable &= ~bit_at(3);
    assert_int_equal(issue_from(&rig, 0x07), 1);
    rig.view.runnable |= bit_at(3);
    assert_int_equal(issue_from(&rig, 0x0f), 2);
    assert_int_equal(issue_from(&rig, 0x0f), 1);
}

CASE(every_scheduler_picks_a_ready_warp)
{
#define X(name) schedule_##name,
    warp_scheduler *const schedulers[] = {WARP_SCHEDULERS(X)};
#undef X
    struct dice dice = dice_of(0);
    for (size_t i = 0; i < COUNT_OF(schedulers); i++) {
        struct rig rig = rig_of(schedulers[i]);
        for (unsigned trial = 0; trial < 5000; trial++) {
            uint64_t ready = (uint64_t)roll_lanes(&dice) << 32 * (trial % 2);
            rig.view.runnable = ready | roll(&dice, UINT64_MAX);
            assert_true(ready & bit_at(issue_from(&rig, ready)));
        }
    }
}
