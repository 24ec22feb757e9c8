/* Runs that a limit stops. */
#include "support/model_run.h"
#include "support/suite.h"

static void assert_stops(const char *limit, const char *reason, uint64_t cycles, uint64_t issued)
{
    const char *trace = KERNEL({CHAIN}, .repeats = 400, .blocks = 2);
    struct results *results = run_plain(trace, ASSIGNING("sm.blocks=1", limit));
    assert_string_equal(results->outcome.stop_reason, reason);
    assert_int_equal(results->kernels->facts.is_cut, *reason != '\0');
    assert_int_equal(results->kernels->facts.cycles, cycles);
    assert_int_equal(results->kernels->totals.sm[SM_WARP_INSTRUCTIONS], issued);
    results_free(results);
}

enum { BLOCK_CYCLES = 400 * PLAIN_ALU, KERNEL_CYCLES = 2 * BLOCK_CYCLES + PLAIN_DISPATCH };

CASE(the_cycle_limit_stops_before_that_cycles_issue)
{
    assert_stops("limit.cycles=100", "limit.cycles", 100, 25);
    assert_stops("limit.cycles=101", "limit.cycles", 101, 26);
}

CASE(a_limit_that_the_run_just_meets_cuts_nothing)
{
    assert_stops("limit.cycles=3209", "limit.cycles", KERNEL_CYCLES - 1, 800);
    assert_stops("limit.cycles=3210", "", KERNEL_CYCLES, 800);
    assert_stops("limit.blocks=2", "", KERNEL_CYCLES, 800);
}

CASE(the_instruction_limit_is_tested_every_1024_cycles)
{
    assert_stops("limit.thread_instructions=8192", "limit.thread_instructions", 1024, 256);
    assert_stops("limit.thread_instructions=8193", "limit.thread_instructions", 2048, 400 + 110);
}

CASE(the_block_limit_lets_the_started_blocks_finish)
{
    assert_stops("limit.blocks=1", "limit.blocks", BLOCK_CYCLES, 400);
}

CASE(a_limit_keeps_the_finished_kernels_and_cuts_all_that_run)
{
    struct results *results = run_plain(
        KERNELS({.code = {CHAIN}}, {.code = {CHAIN}, .repeats = 400},
                {.code = {CHAIN}, .repeats = 400, .stream = 1}, {.code = {CHAIN}, .stream = 1}),
        ASSIGNING("kernel.concurrent=2", "limit.cycles=500"));
    assert_int_equal(results->kernel_count, 3);
    assert_false(results->kernels[0].facts.is_cut);
    for (unsigned i = 1; i <= 2; i++) {
        const struct kernel_facts *facts = &results->kernels[i].facts;
        assert_true(facts->is_cut);
        assert_int_equal(facts->start + facts->cycles, 500);
    }
    results_free(results);
}

CASE(a_limit_within_the_launch_latency_cuts_a_kernel_that_has_issued_nothing)
{
    struct totals totals =
        totals_of(KERNEL({CHAIN}), ASSIGNING("kernel.launch_latency=5 us", "limit.cycles=700"));
    assert_int_equal(totals.cycles, 700);
    assert_int_equal(totals.sm[SM_WARP_INSTRUCTIONS], 0);
}
