/* Bank conflicts, the request log and the miss-ratio curve. The sums that hold for every run, such
 * as those of stalls and of latency stages, are in support/conservation.c. */
#include "support/model_run.h"
#include "support/suite.h"

#include <math.h>
#include <stdlib.h>

static uint64_t conflicts_of(const char *trace)
{
    return totals_of(trace, nullptr).sm[SM_SHARED_BANK_CONFLICTS];
}

CASE(a_32_way_conflict_is_31_extra_passes_for_loads_stores_and_atomics)
{
    assert_int_equal(totals_of("gen:banks", nullptr).sm[SM_SHARED_LOAD_CONFLICTS], 253952);
    assert_int_equal(totals_of("gen:banks:op=store", nullptr).sm[SM_SHARED_STORE_CONFLICTS],
                     253952);
    assert_int_equal(totals_of("gen:banks:op=atomic", nullptr).sm[SM_SHARED_ATOMIC_CONFLICTS],
                     253952);
}

CASE(padded_broadcast_and_contiguous_wide_loads_have_no_conflicts)
{
    assert_int_equal(conflicts_of("gen:banks:stride=33"), 0);
    assert_int_equal(conflicts_of("gen:banks:stride=0"), 0);
    assert_int_equal(conflicts_of("gen:banks:stride=1,width=16"), 0);
}

#define LOG_ALL "stats.request_sampling=1"

CASE(the_log_follows_a_read_through_every_level)
{
    struct results *results = run_plain(
        KERNELS({.code = {CHAIN}}, {.code = {"", "", "", CHAIN LOAD("LDG.E", R2, R1, 0x1120, 0)},
                                    .blocks = 2,
                                    .warps = 2,
                                    .stream = 7}),
        ASSIGNING(LOG_ALL, "sm.count=2", "dram.channels=2", "dram.channel_hash=linear",
                  "noc.flit=32"));
    assert_int_equal(results->request_count, 2);
    struct logged_request *read = read_requests(results), *fill = read + 1;
    const uint64_t found[] = {read->kind,        read->space,      read->kernel,
                              read->stream,      read->sm,         read->warp,
                              read->pc,          read->address,    read->channel,
                              read->slice,       read->bytes,      read->request_flits,
                              read->reply_flits, read->l1_outcome, read->l2_outcome};
    const uint64_t expected[] = {
        REQUEST_read, SPACE_GLOBAL, 1, 7, 1, 1, 0x10, 0x1120, 1, 1, 32, 1, 2,
        OUTCOME_miss, OUTCOME_miss};
    assert_memory_equal(found, expected, sizeof expected);
    assert_int_equal(read->issue_cycle, results->kernels[1].facts.start + PLAIN_ALU);
    assert_int_equal(read->stage_cycles[STAGE_TOTAL], PLAIN_CLOSED_ROW + 1);
    assert_int_equal(fill->kind, REQUEST_fill);
    assert_int_equal(fill->parent, read->id);
    assert_int_equal(fill->address, 0x1120);
    free(read);
    results_free(results);
}

static const struct logged_request *find_request(const struct logged_request *log, size_t count,
                                                 enum request_kind kind, uint64_t address)
{
    for (const struct logged_request *request = log; request < log + count; request++)
        if (request->kind == kind && request->address == address)
            return request;
    fail_msg("the log lacks a request");
    return log;
}

CASE(parents_join_the_parts_of_a_split_and_name_the_cause_of_a_write_back)
{
    struct results *results = run_plain(KERNEL({STORE("STG.E", R0, 0x0, 8) BARE("MEMBAR.SC.GPU", 0)
                                                    LOAD("LDG.E", R1, R0, 0x1000, 0)}),
                                        ASSIGNING(LOG_ALL, "l2.sets=1", "l2.ways=2"));
    size_t count = results->request_count;
    assert_int_equal(count, 5);
    struct logged_request *log = read_requests(results);
    const struct logged_request *first = find_request(log, count, REQUEST_write, 0x0),
                                *second = find_request(log, count, REQUEST_write, 0x80),
                                *read = find_request(log, count, REQUEST_read, 0x1000);
    assert_int_not_equal(first->id, second->id);
    assert_int_equal(first->parent, second->parent);
    assert_int_not_equal(first->parent, read->parent);
    assert_int_equal(find_request(log, count, REQUEST_write_back, 0x0)->parent, read->id);
    free(log);
    results_free(results);
}

#define BUSY_WORKLOAD "gen:reuse:footprint=64KiB,passes=3,op=update,order=random"

CASE(a_whole_log_adds_up_to_the_counters)
{
    struct results *results = run_plain(
        BUSY_WORKLOAD, ASSIGNING(LOG_ALL, "sm.count=3", "dram.channels=2", "chip.count=2"));
    struct logged_request *log = read_requests(results);
    uint64_t sectors[REQUEST_write_back + 1] = {}, stage_cycles[STAGE_COUNT] = {};
    for (const struct logged_request *row = log; row < log + results->request_count; row++) {
        if (row->kind == REQUEST_read && row->l2_outcome == OUTCOME_none)
            continue;
        sectors[row->kind] += row->bytes / SECTOR_BYTES;
        for (unsigned stage = 0; row->kind == REQUEST_read && stage < STAGE_COUNT; stage++)
            stage_cycles[stage] += row->stage_cycles[stage];
    }
    const struct totals *totals = &results->kernels->totals;
    assert_int_equal(sectors[REQUEST_read], totals->l2[L2_READ_SECTORS]);
    assert_int_equal(sectors[REQUEST_write], totals->l2[L2_WRITE_SECTORS]);
    assert_int_equal(sectors[REQUEST_fill], totals->dram[DRAM_READ_SECTORS]);
    assert_int_equal(sectors[REQUEST_write_back], totals->dram[DRAM_WRITE_SECTORS]);
    assert_true(sectors[REQUEST_write_back] > 0);
    assert_memory_equal(stage_cycles, totals->stage_cycles, sizeof stage_cycles);
    free(log);
    results_free(results);
}

static uint64_t rows_logged(const char *sampling)
{
    struct results *results = run_plain(BUSY_WORKLOAD, ASSIGNING(sampling));
    uint64_t count = results->request_count;
    struct logged_request *log = read_requests(results);
    for (const struct logged_request *row = log; row < log + count; row++) {
        bool has_parent = row->kind < REQUEST_fill;
        for (const struct logged_request *other = log; !has_parent && other < log + count; other++)
            has_parent = other->id == row->parent;
        assert_true(has_parent);
    }
    free(log);
    results_free(results);
    return count;
}

CASE(a_sampled_log_has_its_share_of_the_rows_and_the_parent_of_each)
{
    uint64_t share = rows_logged(LOG_ALL) / 8;
    assert_in_range(rows_logged("stats.request_sampling=8"), share * 4 / 5, share * 6 / 5);
}

CASE(stage_means_add_up_to_the_mean_latency)
{
    struct analysis analysis = analysis_of(BUSY_WORKLOAD, ASSIGNING("clock.l2=777MHz"));
    double sum = 0;
    for (enum stage stage = 0; stage < STAGE_TOTAL; stage++) {
        assert_true(analysis.stage_means[stage] > 0);
        sum += analysis.stage_means[stage];
    }
    assert_true(fabs(sum - analysis.stage_means[STAGE_TOTAL]) < 1e-6);
}

CASE(the_footprint_is_what_a_kernel_touches_and_only_the_runs_first_read_is_compulsory)
{
    struct results *results = run_plain("gen:stream:op=copy,bytes=64KiB,kernels=2", nullptr);
    for (unsigned i = 0; i < 2; i++) {
        const uint64_t *l2 = results->kernels[i].totals.l2;
        assert_int_equal(l2[L2_FOOTPRINT_SECTORS], 2 * 2048);
        assert_int_equal(l2[L2_READ_MISSES], 2048);
        assert_int_equal(l2[L2_COMPULSORY_MISSES], i == 0 ? 2048 : 0);
    }
    results_free(results);
}

CASE(a_large_footprint_is_estimated_closely)
{
    enum { STEPS = 40000 };
    struct totals totals = totals_of("gen:chase:footprint=1GiB,stride=4KiB,steps=40000", nullptr);
    assert_in_range(totals.l2[L2_FOOTPRINT_SECTORS], STEPS * 92 / 100, STEPS * 108 / 100);
}

/* With 16 sets the L2 has 512 KiB, and a quarter of its slices keep shadow tags. */
static struct analysis with_sets(const char *trace, unsigned sets)
{
    char *change = format_text("l2.sets=%u", sets);
    struct analysis analysis =
        analysis_of(trace, ASSIGNING(change, "l2.ways=16", "l2.hash=mix", "dram.channels=8",
                                     "l2.slices_per_channel=2", "dram.bank_interleave=256",
                                     "sm.count=2", "stats.curve_sampling=4"));
    free(change);
    return analysis;
}

static struct miss_curve checked_curve(const char *trace)
{
    struct miss_curve curve = with_sets(trace, 16).curve;
    for (unsigned row = 0; row < CURVE_ROWS; row++) {
        struct analysis real = with_sets(trace, 2U << row);
        assert_int_equal(curve.capacity_bytes[row], real.curve.capacity_bytes[CURVE_ACTUAL_ROW]);
        double ratio = ratio_of((double)real.flows[FLOW_DRAM_READ].sectors,
                                (double)real.flows[FLOW_L2_READ].sectors);
        if (fabs(curve.miss_ratio[row] - ratio) > 0.02)
            fail_msg("row %u of the curve has %.3f, and a run %.3f", row, curve.miss_ratio[row],
                     ratio);
    }
    return curve;
}

CASE(the_curve_is_within_two_points_of_real_runs_where_the_workload_fits)
{
    struct miss_curve curve = checked_curve("gen:reuse:footprint=256KiB,passes=8");
    assert_true(fabs(curve.miss_ratio[CURVE_ACTUAL_ROW] - 1.0 / 8) < 1e-9);
}

CASE(the_curve_is_within_two_points_of_real_runs_where_the_workload_thrashes)
{
    struct miss_curve curve = checked_curve("gen:reuse:footprint=1536KiB,passes=3");
    assert_true(curve.miss_ratio[CURVE_ACTUAL_ROW] > 0.99);
}

CASE(the_curve_is_within_two_points_of_real_runs_in_between)
{
    struct miss_curve curve = checked_curve("gen:reuse:footprint=1MiB,passes=4,order=random");
    assert_true(fabs(curve.miss_ratio[CURVE_ACTUAL_ROW] - 0.5) < 0.15);
}
