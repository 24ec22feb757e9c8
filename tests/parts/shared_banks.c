#include "sm/shared_banks.h"
#include "support/dice.h"
#include "support/suite.h"

#include <stdlib.h>

enum { BANKS = 32 };

static struct bank_cost cost_of(int64_t stride, uint32_t width, bool is_atomic)
{
    struct warp_access access = {{.stride = stride}, .mask = UINT32_MAX, .width = width};
    return shared_bank_cost(&access, is_atomic, BANKS);
}

static void assert_cost(struct bank_cost cost, unsigned passes, unsigned conflicts)
{
    assert_int_equal(cost.passes, passes);
    assert_int_equal(cost.conflicts, conflicts);
}

CASE(a_stride_conflicts_by_its_common_factor_with_the_banks)
{
    assert_cost(cost_of(4, 4, false), 1, 0);
    assert_cost(cost_of(8, 4, false), 2, 1);
    assert_cost(cost_of(48, 4, false), 4, 3);
    assert_cost(cost_of(128, 4, false), 32, 31);
    assert_cost(cost_of(-128, 4, false), 32, 31);
    assert_cost(cost_of(132, 4, false), 1, 0);
}

CASE(lanes_on_one_word_are_a_broadcast)
{
    assert_cost(cost_of(0, 4, false), 1, 0);
    assert_cost(cost_of(1, 1, false), 1, 0);
    assert_int_equal(cost_of(1, 1, false).words, 8);
}

CASE(atomics_on_one_word_take_turns)
{
    assert_cost(cost_of(0, 4, true), 32, 31);
    assert_cost(cost_of(4, 4, true), 1, 0);
}

CASE(contiguous_wide_accesses_take_passes_but_have_no_conflicts)
{
    assert_cost(cost_of(8, 8, false), 2, 0);
    assert_cost(cost_of(16, 16, false), 4, 0);
}

CASE(wide_accesses_conflict_within_their_half_or_quarter)
{
    assert_cost(cost_of(16, 8, false), 4, 2);
    assert_cost(cost_of(128, 16, false), 32, 28);
}

CASE(lanes_that_pair_up_halve_the_passes_of_a_wide_access)
{
    assert_cost(cost_of(0, 8, false), 1, 0);
    assert_cost(cost_of(0, 16, false), 2, 0);
}

CASE(inactive_lanes_take_no_pass)
{
    struct warp_access words = {{.stride = 128}, .mask = 0x00010101, .width = 4};
    assert_cost(shared_bank_cost(&words, false, BANKS), 3, 2);
    struct warp_access one_quarter = {{.stride = 16}, .mask = 0x0000ff00, .width = 16};
    assert_cost(shared_bank_cost(&one_quarter, false, BANKS), 1, 0);
}

static unsigned deepest_bank(const struct warp_access *access, unsigned banks)
{
    unsigned depths[64] = {}, deepest = 0;
    for (unsigned lane = 0; lane < count_bits(access->mask); lane++) {
        uint64_t word = lane_address(&access->addresses, lane) / WORD_BYTES;
        bool is_new = true;
        for (unsigned earlier = 0; earlier < lane; earlier++)
            is_new &= lane_address(&access->addresses, earlier) / WORD_BYTES != word;
        depths[word % banks] += is_new;
        deepest = (unsigned)max_of(deepest, depths[word % banks]);
    }
    return deepest;
}

/* Few patterns, so that the memo meets each again, and others that differ from it in one thing. */
static struct warp_access random_access(struct dice *dice, int64_t *offsets)
{
    static const uint32_t masks[] = {UINT32_MAX, 0xffff, 0x55555555};
    struct warp_access access = {.mask = ONE_OF(dice, masks), .width = WORD_BYTES};
    access.addresses.base = 4096 + WORD_BYTES * roll(dice, 64);
    access.addresses.stride = WORD_BYTES * ((int64_t)roll(dice, 40) - 4);
    struct dice pattern = dice_of(roll(dice, 30));
    for (unsigned lane = 0; lane < WARP_LANES; lane++)
        offsets[lane] = lane ? WORD_BYTES * (int64_t)roll(&pattern, 100) : 0;
    if (one_in(dice, 2))
        access.addresses = (struct lane_addresses){access.addresses.base, .offsets = offsets};
    return access;
}

CASE(words_take_as_many_passes_as_the_deepest_bank_has_distinct_ones)
{
    struct dice dice = dice_of(0);
    for (unsigned trial = 0; trial < 5000; trial++) {
        int64_t offsets[WARP_LANES];
        struct warp_access access = random_access(&dice, offsets);
        unsigned banks = 1 + (unsigned)roll(&dice, 64), passes = deepest_bank(&access, banks);
        assert_cost(shared_bank_cost(&access, false, banks), passes, passes - 1);
    }
}

CASE(the_memo_never_changes_a_cost)
{
    struct dice dice = dice_of(0);
    struct bank_memo *memo = allocate(1, sizeof *memo);
    for (unsigned trial = 0; trial < 20000; trial++) {
        int64_t offsets[WARP_LANES];
        struct warp_access access = random_access(&dice, offsets);
        access.width = (uint32_t)bit_at((unsigned)roll(&dice, 5));
        access.addresses.base += one_in(&dice, 4);
        bool is_atomic = one_in(&dice, 4);
        struct bank_cost expected = shared_bank_cost(&access, is_atomic, BANKS);
        struct bank_cost found = bank_memo_look_up(memo, &access, is_atomic, BANKS);
        assert_cost(found, expected.passes, expected.conflicts);
        assert_int_equal(found.words, expected.words);
    }
    free(memo);
}
