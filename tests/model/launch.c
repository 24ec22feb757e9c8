/* Host copies, the choice of kernels, and streams. */
#include "support/model_run.h"
#include "support/suite.h"

#include <string.h>

#define READ_LINE LOAD("LDG.E", R1, R0, 0x1000, 4)

static uint64_t l2_hits_of(const char *trace, const char *const *changes)
{
    return totals_of(trace, changes).l2[L2_READ_HITS];
}

CASE(a_host_copy_leaves_the_sectors_that_it_touches_in_the_l2)
{
    const char *trace = KERNEL({READ_LINE}, .copy_address = 0x101f, .copy_bytes = 34);
    struct totals totals = totals_of(trace, nullptr);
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
        l2_hits_of(KERNEL({READ_LINE}, .copy_address = 0x1000, .copy_bytes = CAPACITY), nullptr),
        4);
    assert_int_equal(
        l2_hits_of(KERNEL({READ_LINE}, .copy_address = 0x1000, .copy_bytes = CAPACITY + 1),
                   nullptr),
        0);
    const char *huge = KERNEL({LOAD("LDG.E", R1, R0, 0xffffffff80, 4)}, .copy_bytes = bit_at(40));
    assert_int_equal(l2_hits_of(huge, nullptr), 4);
}

CASE(the_l2_keeps_its_data_from_kernel_to_kernel)
{
    const char *trace = KERNELS({.code = {READ_LINE}}, {.code = {READ_LINE}});
    assert_int_equal(l2_hits_of(trace, nullptr), 4);
    assert_int_equal(l2_hits_of(trace, ASSIGNING("kernel.flush_l2=yes")), 0);
}

/* Kernels 1 and 4 read one line, and kernels 2 and 3 another. */
static struct results *run_chosen(struct trace_options choice)
{
    const char *other = LOAD("LDG.E", R1, R0, 0x2000, 4);
    struct settings *settings = plain_settings(nullptr);
    struct results *results = run_alone(
        (struct run_request){.trace_name = KERNELS({.code = {READ_LINE}}, {.code = {other}},
                                                   {.code = {other}}, {.code = {READ_LINE}}),
                             .trace_options = choice,
                             .settings = settings});
    settings_free(settings);
    assert_conserved(results);
    return results;
}

/* A digit for each kernel that ran: its id, and its hits in the L2. */
static void assert_chosen(struct trace_options choice, const char *ids, const char *hits)
{
    struct results *results = run_chosen(choice);
    assert_int_equal(results->kernel_count, strlen(ids));
    assert_int_equal(results->kernels->facts.start, 0);
    for (uint32_t i = 0; i < results->kernel_count; i++) {
        assert_int_equal(results->kernels[i].launch.id, ids[i] - '0');
        assert_int_equal(results->kernels[i].totals.l2[L2_READ_HITS], hits[i] - '0');
    }
    results_free(results);
}

CASE(kernels_are_chosen_by_range_and_by_name)
{
    assert_chosen((struct trace_options){.kernel_ranges = "1,3-"}, "134", "004");
    assert_chosen((struct trace_options){.kernel_pattern = "t*[23]"}, "23", "04");
    assert_chosen((struct trace_options){.kernel_ranges = "3-", .kernel_pattern = "t*[23]"}, "3",
                  "0");
}

CASE(earlier_kernels_warm_the_l2_in_no_time_if_asked)
{
    assert_chosen((struct trace_options){.kernel_ranges = "4"}, "4", "0");
    assert_chosen((struct trace_options){.kernel_ranges = "4", .keep_earlier = true}, "4", "4");
    assert_chosen((struct trace_options){.kernel_ranges = "1,3", .keep_earlier = true}, "13", "04");
}

CASE(kernels_of_two_streams_overlap_and_keep_their_own_counts)
{
    struct results *results = run_plain(
        KERNELS({.code = {CHAIN}, .repeats = 50}, {.code = {CHAIN}, .repeats = 20, .stream = 1}),
        ASSIGNING("kernel.concurrent=2"));
    assert_int_equal(results->outcome.cycles, 50 * PLAIN_ALU);
    assert_int_equal(results->kernels[1].facts.start, 0);
    assert_int_equal(results->kernels[1].facts.cycles, 1 + 20 * PLAIN_ALU);
    assert_int_equal(results->kernels[1].totals.sm[SM_WARP_INSTRUCTIONS], 20);
    results_free(results);
}

static uint64_t run_cycles(const char *trace, const char *const *changes)
{
    struct results *results = run_plain(trace, changes);
    uint64_t cycles = results->outcome.cycles;
    results_free(results);
    return cycles;
}

enum { CHAIN_CYCLES = 50 * PLAIN_ALU, ONE_AFTER_THE_OTHER = 2 * CHAIN_CYCLES + PLAIN_DISPATCH };

CASE(kernels_overlap_only_across_streams_and_as_configured)
{
    const char *trace = KERNELS({.code = {CHAIN}, .repeats = 50}, {.code = {CHAIN}, .repeats = 50});
    assert_int_equal(run_cycles(trace, ASSIGNING("kernel.concurrent=2")), ONE_AFTER_THE_OTHER);
    trace =
        KERNELS({.code = {CHAIN}, .repeats = 50}, {.code = {CHAIN}, .repeats = 50, .stream = 1});
    assert_int_equal(run_cycles(trace, ASSIGNING("kernel.concurrent=1")), ONE_AFTER_THE_OTHER);
    assert_int_equal(run_cycles(trace, ASSIGNING("kernel.concurrent=2", "kernel.share_sms=no")),
                     ONE_AFTER_THE_OTHER);
    assert_int_equal(
        run_cycles(trace, ASSIGNING("kernel.concurrent=2", "kernel.share_sms=no", "sm.count=2")),
        CHAIN_CYCLES);
}

CASE(overlapping_kernels_each_count_their_own_traffic)
{
    struct results *results =
        run_plain("gen:stream:op=read,bytes=8KiB+stream:op=write,bytes=4KiB,first_stream=2",
                  ASSIGNING("kernel.concurrent=2", "l2.write_policy=through"));
    const struct results_kernel *reader = &results->kernels[0], *writer = &results->kernels[1];
    assert_true(writer->facts.start < reader->facts.start + reader->facts.cycles);
    assert_int_equal(reader->totals.dram[DRAM_READ_SECTORS], 8192 / SECTOR_BYTES);
    assert_int_equal(reader->totals.dram[DRAM_WRITE_SECTORS], 0);
    assert_int_equal(writer->totals.dram[DRAM_READ_SECTORS], 0);
    assert_int_equal(writer->totals.dram[DRAM_WRITE_SECTORS], 4096 / SECTOR_BYTES);
    results_free(results);
}
