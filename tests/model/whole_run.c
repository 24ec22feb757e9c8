/* Launches, limits, warming and bandwidth, through whole runs on the plain GPU. */
#include "config/derived.h"
#include "config/keys.h"
#include "support/model_run.h"
#include "support/random_case.h"
#include "support/suite.h"

#include <inttypes.h>
#include <stdlib.h>

#define CHAIN                                                                                      \
    {                                                                                              \
        OP("FADD", R1, R1)                                                                         \
    }
#define READ_LINE                                                                                  \
    {                                                                                              \
        LOAD("LDG.E", R1, R0, 0x1000, 4)                                                           \
    }

static uint64_t l2_hits_of(const char *trace, const char *const *changes)
{
    return totals_of(trace, changes).l2[L2_READ_HITS];
}

CASE(a_host_copy_leaves_the_sectors_that_it_touches_in_the_l2)
{
    const char *trace = KERNEL(READ_LINE, .copy_address = 0x101f, .copy_bytes = 34);
    struct totals totals = totals_of(trace, NULL);
    assert_int_equal(totals.l2[L2_READ_HITS], 3);
    assert_int_equal(totals.l2[L2_COMPULSORY_MISSES], 1);
    assert_int_equal(totals.l2[L2_WRITE_SECTORS], 0);
    assert_int_equal(l2_hits_of(trace, ASSIGNING("kernel.copies_fill_l2=no")), 0);
    assert_int_equal(l2_hits_of(trace, ASSIGNING("kernel.flush_l2=yes")), 0);
}

CASE(of_a_copy_larger_than_the_l2_only_the_end_stays)
{
    enum { CAPACITY = 16 * 8 * 128 };
    assert_int_equal(
        l2_hits_of(KERNEL(READ_LINE, .copy_address = 0x1000, .copy_bytes = CAPACITY), NULL), 4);
    assert_int_equal(
        l2_hits_of(KERNEL(READ_LINE, .copy_address = 0x1000, .copy_bytes = CAPACITY + 1), NULL), 0);
    const char *huge = KERNEL({LOAD("LDG.E", R1, R0, 0xffffffff80, 4)}, .copy_bytes = bit_at(40));
    assert_int_equal(l2_hits_of(huge, NULL), 4);
}

CASE(the_l2_keeps_its_data_from_kernel_to_kernel)
{
    const char *trace = KERNELS({.code = READ_LINE}, {.code = READ_LINE});
    assert_int_equal(l2_hits_of(trace, NULL), 4);
    assert_int_equal(l2_hits_of(trace, ASSIGNING("kernel.flush_l2=yes")), 0);
}

CASE(earlier_kernels_warm_the_l2_in_no_time_if_asked)
{
    struct settings *settings = plain_settings(NULL);
    struct run_request request = {.trace_name = KERNELS({.code = READ_LINE}, {.code = READ_LINE}),
                                  .trace_options.kernel_ranges = "2",
                                  .settings = settings};
    for (unsigned warms = 0; warms <= 1; warms++) {
        request.trace_options.keep_earlier = warms;
        struct results *results = run_alone(request);
        assert_int_equal(results->kernel_count, 1);
        assert_int_equal(results->kernels->facts.start, 0);
        assert_int_equal(results->kernels->totals.l2[L2_READ_HITS], 4 * warms);
        results_free(results);
    }
    settings_free(settings);
}

CASE(kernels_of_two_streams_overlap_and_keep_their_own_counts)
{
    struct results *results = run_plain(
        KERNELS({.code = CHAIN, .repeats = 50}, {.code = CHAIN, .repeats = 20, .stream = 1}),
        ASSIGNING("kernel.concurrent=2"));
    assert_int_equal(results->outcome.cycles, 50 * PLAIN_ALU);
    assert_int_equal(results->kernels[1].facts.start, 0);
    assert_int_equal(results->kernels[1].facts.cycles, 1 + 20 * PLAIN_ALU);
    assert_int_equal(results->kernels[1].totals.sm[SM_WARP_INSTRUCTIONS], 20);
    results_free(results);
}

static void assert_stops(const char *limit, const char *reason, uint64_t cycles, uint64_t issued)
{
    const char *trace = KERNEL(CHAIN, .repeats = 400, .blocks = 2);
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

CASE(a_stream_comes_close_to_the_dram_peak)
{
    struct totals totals =
        totals_of("gen:stream:op=read,width=16,bytes=2MiB",
                  ASSIGNING("sm.count=4", "dram.channels=2", "l2.slices_per_channel=2",
                            "l2.sets=64", "dram.bank_interleave=256", "dram.interleaved_banks=2"));
    uint64_t at_peak = (2 << 20) / (2 * 32);
    assert_int_equal(totals.dram[DRAM_READ_SECTORS], (2 << 20) / SECTOR_BYTES);
    assert_in_range(totals.cycles, at_peak, at_peak * 10 / 9);
}

CASE(a_real_hang_is_named_with_its_kernel_block_warp_and_cause)
{
    const char *fine = BARE("BAR.SYNC", 0 0);
    const char *trace =
        KERNELS({.code = CHAIN},
                {.code = {fine, fine, fine, OP("FADD", R1, R0), BARE("BAR.SYNC", 3 64), ""},
                 .blocks = 2,
                 .warps = 3});
    struct error error = refusal_of(trace, NULL);
    assert_contains(error.message, "kernel 2 (tiny2): block (1,0,0) warp 1 waits for ever");
    assert_contains(error.message, "barrier 3");
}

/* Of a random case, after these changes. */
static struct results *run_case(uint64_t seed, void (*change)(struct settings *settings))
{
    struct dice dice = dice_of(seed);
    struct settings *settings = random_gpu(&dice);
    char *trace = random_workload(&dice, true);
    change(settings);
    struct results *results =
        run_alone((struct run_request){.trace_name = trace, .settings = settings});
    settings_free(settings);
    free(trace);
    return results;
}

static void assert_same_digests(void (*one)(struct settings *), void (*other)(struct settings *))
{
    for (uint64_t seed = 0; seed < 10; seed++) {
        struct results *a = run_case(seed, one);
        uint64_t digest = a->digest;
        results_free(a);
        struct results *b = run_case(seed, other);
        assert_int_equal(b->digest, digest);
        results_free(b);
    }
}

static void assign(struct settings *settings, const char *assignment)
{
    struct error error;
    assert_true(settings_assign(settings, assignment, &error));
}

static void without_statistics(struct settings *settings)
{
    assign(settings, "stats.curve_sampling=0");
    assign(settings, "stats.request_sampling=0");
}

static void with_all_statistics(struct settings *settings)
{
    assign(settings, "stats.curve_sampling=1");
    assign(settings, "stats.request_sampling=1");
}

CASE(optional_statistics_never_change_the_results)
{
    assert_same_digests(without_statistics, with_all_statistics);
}

static struct config fix_in_cycles(struct settings *settings)
{
    struct config config;
    struct error error;
    assert_true(settings_resolve(settings, &config, &error));
    settings_fix_in_cycles(settings, &config);
    return config;
}

static void with_times_in_cycles(struct settings *settings)
{
    fix_in_cycles(settings);
}

static void with_doubled_clocks(struct settings *settings)
{
    struct config config = fix_in_cycles(settings);
    for (enum clock clock = 0; clock < CLOCK_COUNT; clock++) {
        char *assignment = format_text("clock.%s=%" PRIu64 " Hz", clock_names[clock],
                                       2 * clock_hertz(&config, clock));
        assign(settings, assignment);
        free(assignment);
    }
}

CASE(doubling_all_four_clocks_changes_no_count)
{
    assert_same_digests(with_times_in_cycles, with_doubled_clocks);
}
