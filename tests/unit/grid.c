#include "comm/grid.h"
#include "support/suite.h"

CASE(few_ranks_are_one_row)
{
    struct grid grid = grid_of(32, 32);
    assert_int_equal(grid.columns, 32);
    assert_int_equal(grid_relay(grid, 7, 31), 31);
}

CASE(a_short_last_row_borrows_other_rows)
{
    /* 0 1 2 3
     * 4 5 6 7
     * 8 9     */
    struct grid grid = grid_of(10, 4);
    assert_int_equal(grid_relay(grid, 5, 3), 7);
    assert_int_equal(grid_relay(grid, 8, 1), 9);
    assert_int_equal(grid_relay(grid, 8, 3), 3);
    assert_int_equal(grid_relay(grid, 9, 3), 7);
}

CASE(on_any_count_a_relay_is_in_its_column_and_serves_about_a_row)
{
    enum { MOST = 600 };
    for (unsigned ranks = 2; ranks < MOST; ranks++) {
        struct grid grid = grid_of(ranks, 1);
        assert_true((grid.columns - 1) * (grid.columns - 1) < ranks);
        assert_true(grid.columns * grid.columns >= ranks);
        unsigned senders[MOST] = {};
        for (unsigned from = 0; from < ranks; from++) {
            for (unsigned column = 0; column < grid.columns; column++) {
                unsigned relay = grid_relay(grid, from, column);
                assert_true(relay < ranks && relay % grid.columns == column);
                assert_true(++senders[relay] <= grid.columns + 2);
            }
        }
    }
}
