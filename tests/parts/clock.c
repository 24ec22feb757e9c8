#include "base/clock.h"
#include "base/divisor.h"
#include "support/dice.h"
#include "support/suite.h"

CASE(a_ratio_is_in_lowest_terms)
{
    struct clock_ratio ratio = clock_ratio(1132000000, 850000000);
    assert_int_equal(ratio.from, 566);
    assert_int_equal(ratio.to, 425);
}

CASE(a_cycle_between_two_edges_has_one_on_each_side)
{
    struct clock_ratio ratio = clock_ratio(3000, 2000);
    assert_int_equal(edge_before(ratio, 4), 2);
    assert_int_equal(edge_after(ratio, 4), 3);
}

CASE(a_coincident_edge_is_both_before_and_after)
{
    struct clock_ratio ratio = clock_ratio(3000, 2000);
    assert_int_equal(edge_before(ratio, 6), 4);
    assert_int_equal(edge_after(ratio, 6), 4);
    assert_int_equal(edge_after(ratio, 0), 0);
}

CASE(never_stays_never)
{
    assert_true(edge_after(clock_ratio(1, 7), NEVER) == NEVER);
    assert_true(edge_before(clock_ratio(7, 1), NEVER) == NEVER);
}

CASE(conversion_is_exact_where_the_product_passes_64_bits)
{
    struct clock_ratio ratio = clock_ratio(1000000007, 999999937);
    uint64_t seconds = UINT64_C(1) << 30;
    assert_int_equal(edge_after(ratio, seconds * 1000000007), seconds * 999999937);
    assert_int_equal(edge_after(ratio, seconds * 1000000007 + 1), seconds * 999999937 + 1);
    assert_int_equal(edge_before(ratio, seconds * 1000000007 + 1), seconds * 999999937);
}

CASE(the_edges_found_are_the_nearest_for_any_clocks)
{
    struct dice dice = dice_of(0);
    for (unsigned trial = 0; trial < 10000; trial++) {
        uint64_t from = 1 + roll(&dice, 5000), to = 1 + roll(&dice, 5000);
        uint64_t cycle = 1 + roll(&dice, 1 << 30);
        uint64_t after = edge_after(clock_ratio(from, to), cycle);
        uint64_t before = edge_before(clock_ratio(from, to), cycle);
        assert_true((after - 1) * from < cycle * to && cycle * to <= after * from);
        assert_true(before * from <= cycle * to && cycle * to < (before + 1) * from);
    }
}

CASE(a_divisor_divides_as_the_operators_do)
{
    struct dice dice = dice_of(0);
    for (uint64_t value = 1; value <= 4100; value++) {
        uint64_t number = roll(&dice, UINT64_MAX) >> roll(&dice, 64);
        struct division division = divide(number, divisor_of(value));
        assert_int_equal(division.quotient, number / value);
        assert_int_equal(division.remainder, number % value);
    }
}
