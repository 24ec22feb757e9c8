/* mbarriers and the loops that poll them. A check is answered a shared-memory latency after its
 * issue, or after the end of the phase that it slept for. */
#include "support/hopper_lines.h"
#include "support/suite.h"

#define BARRIER "0x400"
#define NEIGHBOUR "0x408"
#define AWAIT_ONE INIT(BARRIER, COUNT_1) WAIT(BARRIER, EVEN)
#define AWAIT_TWO INIT(BARRIER, COUNT_2) WAIT(BARRIER, EVEN)
#define LATE_ARRIVAL PAUSE ARRIVE(BARRIER)

enum { ONE_PAUSE = AFTER_PAUSE + PLAIN_SHARED, TWO_PAUSES = AFTER_PAUSE + 1 + ONE_PAUSE };

static const char *two_warps(const char *first, const char *second)
{
    return KERNEL({first, second}, .warps = 2, .cluster = 1);
}

static struct totals run_warps(const char *first, const char *second)
{
    return totals_of(two_warps(first, second), PLAIN_HOPPER);
}

CASE(the_odd_phase_of_a_fresh_mbarrier_counts_as_complete)
{
    struct totals totals = run_warps(INIT(BARRIER, COUNT_1) WAIT(BARRIER, ODD), "");
    assert_int_equal(totals.cycles, 1 + PLAIN_SHARED);
    assert_int_equal(totals.sm[SM_MBARRIER_SLEEPS], 0);
}

CASE(the_top_bit_of_the_state_starts_an_mbarrier_in_its_odd_phase)
{
    assert_int_equal(run_warps(INIT(BARRIER, "fffff800001ffffe") WAIT(BARRIER, EVEN), "").cycles,
                     1 + PLAIN_SHARED);
}

CASE(a_state_without_its_high_half_gives_the_same_count)
{
    assert_int_equal(
        run_warps(INIT(BARRIER, "001ffffc") WAIT(BARRIER, EVEN), LATE_ARRIVAL LATE_ARRIVAL).cycles,
        TWO_PAUSES);
}

CASE(markers_are_not_issued_and_the_last_may_be_missing)
{
    struct totals totals =
        run_warps(INIT(BARRIER, COUNT_1) LOOP_START LOOP_END LOOP_START TRY(BARRIER, ODD), "");
    assert_int_equal(totals.sm[SM_WARP_INSTRUCTIONS], 2);
    assert_int_equal(totals.cycles, 1 + PLAIN_SHARED);
}

CASE(a_marked_wait_sleeps_until_the_arrival)
{
    struct totals totals = run_warps(AWAIT_ONE, LATE_ARRIVAL);
    assert_int_equal(totals.cycles, ONE_PAUSE);
    assert_int_equal(totals.sm[SM_MBARRIER_SLEEPS], 1);
    assert_int_equal(totals.sm[SM_MBARRIER_PHASES], 1);
}

CASE(a_phase_needs_all_its_arrivals)
{
    assert_int_equal(run_warps(AWAIT_TWO, LATE_ARRIVAL LATE_ARRIVAL).cycles, TWO_PAUSES);
}

CASE(an_arrival_concerns_only_its_own_mbarrier)
{
    assert_int_equal(
        run_warps(INIT(NEIGHBOUR, COUNT_1) AWAIT_ONE, PAUSE ARRIVE(NEIGHBOUR) LATE_ARRIVAL).cycles,
        TWO_PAUSES);
}

CASE(each_active_lane_arrives)
{
    assert_int_equal(run_warps(INIT(BARRIER, COUNT_32) WAIT(BARRIER, EVEN),
                               PAUSE SIGNAL_BY("7fffffff", ".A1T0", "1 " BARRIER " 0", "00000000")
                                   LATE_ARRIVAL)
                         .cycles,
                     TWO_PAUSES);
}

CASE(a_register_can_give_the_number_of_arrivals)
{
    assert_int_equal(run_warps(INIT(BARRIER, COUNT_32) WAIT(BARRIER, EVEN),
                               PAUSE SIGNAL(".ART0", BARRIER, "0000001f") LATE_ARRIVAL)
                         .cycles,
                     TWO_PAUSES);
}

CASE(a_phase_needs_all_its_expected_bytes)
{
    assert_int_equal(run_warps(INIT(BARRIER, COUNT_1) SIGNAL(".RED.A0TR", BARRIER, "00000010")
                                   ARRIVE_AND_EXPECT(BARRIER, "00000020") WAIT(BARRIER, EVEN),
                               PAUSE SIGNAL(".RED.A0TX", BARRIER, "0000002f")
                                   PAUSE SIGNAL(".RED.A0TX", BARRIER, "00000001"))
                         .cycles,
                     TWO_PAUSES);
}

CASE(bytes_may_come_before_they_are_expected)
{
    assert_int_equal(run_warps(INIT(BARRIER, COUNT_1) SIGNAL(".RED.A0TX", BARRIER, "00000020")
                                   WAIT(BARRIER, EVEN),
                               PAUSE ARRIVE_AND_EXPECT(BARRIER, "00000020"))
                         .cycles,
                     ONE_PAUSE);
}

CASE(phases_alternate)
{
    struct totals totals = run_warps(AWAIT_ONE WAIT(BARRIER, ODD), LATE_ARRIVAL LATE_ARRIVAL);
    assert_int_equal(totals.cycles, TWO_PAUSES);
    assert_int_equal(totals.sm[SM_MBARRIER_SLEEPS], 2);
}

CASE(a_thread_that_drops_out_is_not_expected_in_later_phases)
{
    assert_int_equal(run_warps(INIT(BARRIER, COUNT_2) SIGNAL(".OPTOUT.A1T0", BARRIER, "00000000")
                                   WAIT(BARRIER, EVEN) WAIT(BARRIER, ODD),
                               LATE_ARRIVAL LATE_ARRIVAL)
                         .cycles,
                     TWO_PAUSES);
}

CASE(an_invalidation_is_neither_a_wait_nor_an_arrival)
{
    struct totals totals = run_warps(
        INIT(BARRIER, COUNT_1) LANE_0 " 0 SYNCS.CCTL.IV 1 UR4 4 2 " BARRIER " 0 0 NoVal \n", "");
    assert_int_equal(totals.sm[SM_MBARRIER_WAITS] + totals.sm[SM_MBARRIER_PHASES], 0);
}

CASE(an_arrivals_token_comes_from_shared_memory)
{
    assert_int_equal(run_warps(INIT(BARRIER, COUNT_1) LANE_0
                               " 1 R2 SYNCS.ARRIVE.TRANS64.A1T0 2 UR4 R255 4 2 " BARRIER
                               " 0 0 Val 1 00000000 1 00000400 1 00000000 \n" OP("FADD", R3, R2),
                               "")
                         .cycles,
                     1 + PLAIN_SHARED + PLAIN_ALU);
}

#define COPY ACCESS(LANE_0, R255, "LDGSTS.E.BYPASS.128", "2 0x1000")
#define AFTER_COPIES(form)                                                                         \
    LANE_0 " 0 ARRIVES.LDGSTSBAR.64." form " 1 UR4 8 2 " BARRIER " 0 0 NoVal \n"

CASE(copies_can_arrive_when_they_have_finished)
{
    assert_int_equal(
        run_warps(INIT(BARRIER, COUNT_1) COPY AFTER_COPIES("ARVCNT") WAIT(BARRIER, EVEN), "")
            .cycles,
        1 + PLAIN_CLOSED_ROW + PLAIN_SHARED);
}

CASE(copies_can_hold_a_phase_open)
{
    assert_int_equal(run_warps(INIT(BARRIER, COUNT_1) COPY SIGNAL(".RED.A0T1", BARRIER, "00000000")
                                   AFTER_COPIES("TRANSCNT") ARRIVE(BARRIER) WAIT(BARRIER, EVEN),
                               "")
                         .cycles,
                     1 + PLAIN_CLOSED_ROW + PLAIN_SHARED);
}

CASE(an_unmarked_loop_sleeps_only_at_its_last_attempt)
{
    struct totals totals =
        run_warps(INIT(BARRIER, COUNT_1) TRY(BARRIER, EVEN) TRY(BARRIER, EVEN) TRY(BARRIER, EVEN),
                  LATE_ARRIVAL);
    assert_int_equal(totals.cycles, ONE_PAUSE);
    assert_int_equal(totals.sm[SM_MBARRIER_WAITS], 3);
    assert_int_equal(totals.sm[SM_MBARRIER_SLEEPS], 1);
}

CASE(a_failed_peek_lets_the_work_before_the_real_wait_go_on)
{
    assert_int_equal(
        run_warps(INIT(BARRIER, COUNT_1) TRY(BARRIER, EVEN) PAUSE WAIT(BARRIER, EVEN), LATE_ARRIVAL)
            .cycles,
        1 + PLAIN_SHARED + AFTER_PAUSE + PLAIN_SHARED);
}

CASE(a_lone_test_does_not_block)
{
    assert_int_equal(run_warps(INIT(BARRIER, COUNT_1) CHECK("", BARRIER, EVEN), "").cycles,
                     1 + PLAIN_SHARED);
}

CASE(a_test_that_ends_a_polling_loop_sleeps)
{
    assert_int_equal(
        run_warps(INIT(BARRIER, COUNT_1) TRY(BARRIER, EVEN) CHECK("", BARRIER, EVEN), LATE_ARRIVAL)
            .cycles,
        ONE_PAUSE);
}

CASE(an_unmarked_wait_that_nothing_can_satisfy_is_given_up)
{
    struct totals totals = run_warps(INIT(BARRIER, COUNT_1) TRY(BARRIER, EVEN), "");
    assert_int_equal(totals.cycles, 1 + 1024 + PLAIN_SHARED);
    assert_int_equal(totals.sm[SM_MBARRIER_UNRESOLVED], 1);
}

CASE(an_unmarked_wait_is_kept_while_another_warp_works)
{
    struct totals totals =
        totals_of(two_warps(INIT(BARRIER, COUNT_1) TRY(BARRIER, EVEN), LATE_ARRIVAL),
                  HOPPER("sfu.latency=5000 cycles"));
    assert_int_equal(totals.cycles, 5000 + 1 + PLAIN_SHARED);
    assert_int_equal(totals.sm[SM_MBARRIER_UNRESOLVED], 0);
}

CASE(in_a_cluster_an_unmarked_wait_is_given_up_only_after_the_timeout)
{
    const char *trace =
        KERNEL({INIT(BARRIER, COUNT_1) TRY(BARRIER, EVEN)}, .blocks = 2, .cluster = 2);
    assert_int_equal(cycles_of(trace, HOPPER("mbarrier.timeout=4000 cycles")),
                     1 + 4 * 1024 + PLAIN_SHARED);
}

CASE(without_register_values_a_wait_passes_and_is_counted)
{
    struct totals totals = totals_of(
        KERNEL({LANE_0 " 1 UR63 SYNCS.EXCH.64 2 UR4 UR6 8 2 " BARRIER " 0 0 \n" LOOP_START ALL
                       " 0 SYNCS.PHASECHK.TRANS64.TRYWAIT 2 UR4 R3 4 1 " BARRIER
                       " 0 0 0 \n" LOOP_END}),
        PLAIN_HOPPER);
    assert_int_equal(totals.cycles, 1 + PLAIN_SHARED);
    assert_int_equal(totals.sm[SM_MBARRIER_UNRESOLVED], 1);
}

CASE(a_block_does_not_inherit_the_mbarriers_of_the_one_before)
{
    const char *trace =
        KERNEL({INIT(BARRIER, COUNT_1), WAIT(BARRIER, EVEN)}, .blocks = 2, .cluster = 1);
    assert_int_equal(
        totals_of(trace, HOPPER("sm.count=1", "sm.blocks=1")).sm[SM_MBARRIER_UNRESOLVED], 1);
}

CASE(a_marked_wait_that_nothing_satisfies_is_reported_with_what_it_lacks)
{
    const char *trace =
        KERNEL({"", "", SIMPLE("BAR.SYNC", 0),
                INIT(BARRIER, COUNT_2) ARRIVE_AND_EXPECT(BARRIER, "00000040") WAIT(BARRIER, EVEN)},
               .blocks = 2, .warps = 2, .cluster = 1);
    struct error error = refusal_of(trace, PLAIN_HOPPER);
    assert_contains(error.message, "tiny1");
    assert_contains(error.message, "block (1,0,0) warp 1");
    assert_contains(error.message,
                    "the mbarrier at 0x400, which lacks 1 of 2 arrivals and 64 bytes");
}

CASE(a_register_can_name_a_barrier)
{
#define NAMED(opcode) ALL " 1 R7 " opcode " 0 0 64 0 Val 1 00000005 \n"
    const char *trace = KERNEL({NAMED("BAR.SYNC.DEFER_BLOCKING") PAUSE,
                                PAUSE ALL " 0 BAR.ARV 0 0 5 64 Val \n", PAUSE PAUSE},
                               .warps = 3, .cluster = 1);
    assert_int_equal(cycles_of(trace, PLAIN_HOPPER), AFTER_PAUSE + 1 + HOPPER_SLOW + PLAIN_ALU);
}
