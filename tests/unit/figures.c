#include "report/analysis.h"
#include "support/made_up_run.h"
#include "support/suite.h"

#include <math.h>
#include <stdlib.h>

#define assert_near(value, expected) assert_true(fabs((value) - (expected)) <= 1e-9 * (expected))

/* Ten SMs, eight slices and four channels of 16 GB/s; 1000 cycles are a microsecond. */
static struct analysis analysed(struct totals totals)
{
    struct made_up_run *run =
        made_up_run("sm.count=10", "dram.channels=4", "l2.ways=32", "clock.core=1 GHz",
                    "clock.noc=1 GHz", "clock.l2=1 GHz", "clock.dram=500 MHz", nullptr);
    totals.cycles = 1000;
    totals.dram_cycles = max_of(totals.dram_cycles, 1000);
    totals_complete(&totals);
    struct analysis analysis;
    analyse(&run->config, &totals, &analysis);
    made_up_free(run);
    return analysis;
}

#define ANALYSED(...) analysed((struct totals){__VA_ARGS__})

CASE(rates_are_per_simulated_second_and_kinds_add_up_to_their_level)
{
    struct analysis analysis = ANALYSED(.l2 = {[L2_READ_REQUESTS] = 500,
                                               [L2_READ_SECTORS] = 2000,
                                               [L2_WRITE_SECTORS] = 1500,
                                               [L2_ATOMIC_SECTORS] = 500});
    assert_near(analysis.seconds, 1e-6);
    assert_near(analysis.flows[FLOW_L2_READ].requests_per_second, 5e8);
    assert_near(analysis.flows[FLOW_L2_READ].bytes_per_second, 64e9);
    assert_near(analysis.levels[LEVEL_L2].sectors_per_second, 4e9);
    assert_near(analysis.levels[LEVEL_L2].share_of_peak, 0.5);
    assert_int_equal(analysis.levels[LEVEL_DRAM].bytes, 0);
}

CASE(dram_rates_include_the_time_of_late_write_backs)
{
    struct analysis analysis = ANALYSED(.dram_cycles = 2000, .dram = {[DRAM_WRITE_SECTORS] = 3000});
    assert_near(analysis.levels[LEVEL_DRAM].bytes_per_second, 48e9);
    assert_near(analysis.levels[LEVEL_DRAM].share_of_peak, 0.75);
}

CASE(an_empty_kernel_has_finite_figures)
{
    struct made_up_run *run = made_up_run("l2.enabled=no", "l1.enabled=no", nullptr);
    struct analysis analysis;
    analyse(&run->config, &(struct totals){}, &analysis);
    FOR_EACH_FIELD (field, &figure_fields)
        if (field->type == FIELD_DOUBLE)
            assert_true(isfinite(field_number(field, &analysis)));
    assert_string_equal(analysis.limiter.key, "none");
    made_up_free(run);
}

CASE(scheduler_cycles_and_occupancy)
{
    struct analysis analysis =
        ANALYSED(.warp_slot_cycles = 5000 * 48, .sm = {[SM_WARP_INSTRUCTIONS] = 4000,
                                                       [SM_STALL_MEMORY] = 16000,
                                                       [SM_STALL_IDLE] = 20000,
                                                       [SM_ACTIVE_CYCLES] = 5000,
                                                       [SM_WARP_CYCLES] = 80000});
    assert_near(analysis.slot_shares[SLOT_ISSUED], 0.1);
    assert_near(analysis.slot_shares[STALL_MEMORY], 0.4);
    assert_near(analysis.slot_shares[SLOT_IDLE], 0.5);
    assert_near(analysis.active_share, 0.5);
    assert_near(analysis.achieved_occupancy, 0.25);
    assert_near(analysis.theoretical_occupancy, 0.75);
}

CASE(roofline_peak_follows_the_slowest_precision)
{
    /* 40 sub-cores of 16 fp32 or 8 fp64 lanes: 1280 and 640 Gflop/s. */
    struct analysis analysis = ANALYSED(.gpu = {[GPU_FP32_FLOPS] = 32000, [GPU_FP64_FLOPS] = 64000},
                                        .dram = {[DRAM_READ_SECTORS] = 1000});
    assert_near(analysis.roofline.flops_per_second, 96e9);
    assert_near(analysis.roofline.flops_per_dram_byte, 3);
    assert_near(analysis.roofline.peak_flops_per_second, 960e9);
}

#define assert_limiter(expected, ...)                                                              \
    do {                                                                                           \
        struct analysis analysis = ANALYSED(__VA_ARGS__);                                          \
        assert_string_equal(analysis.limiter.key, expected);                                       \
    } while (0)

CASE(limiter_is_the_saturated_resource_or_else_the_longest_wait)
{
    assert_limiter("dram", .dram = {[DRAM_READ_SECTORS] = 1600}, .sm = {[SM_STALL_MEMORY] = 30000});
    assert_limiter("stall.memory", .dram = {[DRAM_READ_SECTORS] = 800},
                   .sm = {[SM_STALL_MEMORY] = 30000, [SM_STALL_BARRIER] = 100});
    assert_limiter("dram", .dram = {[DRAM_READ_SECTORS] = 1000}, .launch_cycles = 400);
    assert_limiter(
        "l2_queue", .sm = {[SM_STALL_MEMORY] = 9}, .timed_reads = 1,
        .stage_cycles = {[STAGE_L2_QUEUE] = 400, [STAGE_DRAM] = 50, [STAGE_TOTAL] = 900});
    assert_limiter("dram_queue", .sm = {[SM_STALL_LSU] = 9}, .timed_reads = 1,
                   .stage_cycles = {[STAGE_L2_QUEUE] = 400,
                                    [STAGE_DRAM_QUEUE] = 90,
                                    [STAGE_DRAM] = 50,
                                    [STAGE_TOTAL] = 900});
    assert_limiter("launch", .dram = {[DRAM_READ_SECTORS] = 500}, .launch_cycles = 700);
    assert_limiter("pipe.fp32", .gpu = {[GPU_BUSY_fp32] = 36000});
    assert_limiter("hot_slice", .l2 = {[L2_BUSY_CYCLES] = 900}, .busiest_slice_cycles = 900);
    assert_limiter("idle_sms", .gpu = {[GPU_BUSY_fp32] = 3600}, .sm = {[SM_ACTIVE_CYCLES] = 1000});
    assert_limiter("shared", .sm = {[SM_LSU_BUSY_CYCLES] = 9500, [SM_SHARED_PASSES] = 9000});
    assert_limiter("bank_conflicts", .sm = {[SM_LSU_BUSY_CYCLES] = 9500,
                                            [SM_SHARED_PASSES] = 9000,
                                            [SM_SHARED_BANK_CONFLICTS] = 8000});
}

/* Of 10,000 reads, 1,000 at the sampled slices. */
static struct miss_curve curve_of(uint64_t misses, uint64_t compulsory, const uint64_t *shadow)
{
    struct totals totals = {.l2 = {[L2_READ_SECTORS] = 10000,
                                   [L2_READ_MISSES] = misses,
                                   [L2_COMPULSORY_MISSES] = compulsory}};
    for (unsigned row = 0; row < CURVE_ROWS; row++) {
        totals.curve[row][CURVE_READ_SECTORS] = 1000;
        totals.curve[row][CURVE_READ_MISSES] = shadow[row];
    }
    return analysed(totals).curve;
}

#define SHADOW(...) ((const uint64_t[CURVE_ROWS]){__VA_ARGS__})

CASE(curve_is_scaled_to_the_real_miss_ratio_and_clamped)
{
    struct miss_curve curve = curve_of(6000, 1000, SHADOW(900, 800, 700, 500, 250, 50, 50, 50));
    const double expected[CURVE_ROWS] = {1, 0.96, 0.84, 0.6, 0.3, 0.1, 0.1, 0.1};
    for (unsigned row = 0; row < CURVE_ROWS; row++) {
        assert_near(curve.miss_ratio[row], expected[row]);
        assert_int_equal(curve.capacity_bytes[row], (128 << 10) << row);
    }
}

CASE(curve_is_the_plain_sample_where_the_shadow_never_misses)
{
    struct miss_curve curve = curve_of(0, 0, SHADOW(400, 100));
    assert_near(curve.miss_ratio[0], 0.4);
    assert_near(curve.miss_ratio[1], 0.1);
    assert_true(curve.miss_ratio[CURVE_ACTUAL_ROW] == 0);
}

static void assert_meaning(struct miss_curve curve, const char *part)
{
    char *meaning = explain_curve(&curve);
    assert_contains(meaning, part);
    free(meaning);
}

CASE(curve_is_explained)
{
    assert_meaning(
        curve_of(9000, 1000, SHADOW(900, 900, 900, 900, 880, 100, 100, 100)),
        "would help: at 4 MiB, 4 times its size, read misses would fall from 90.0% to 10.0%");
    assert_meaning(curve_of(2500, 2500, SHADOW(900, 250, 250, 250, 250, 250, 250, 250)),
                   "first time, and 256 KiB would do as well");
    assert_meaning(curve_of(9000, 1000, SHADOW(900, 900, 900, 900, 900, 900, 900, 900)),
                   "even 16 MiB would not hold");
    assert_meaning(ANALYSED(0).curve, "no curve");
}

CASE(percentiles_fall_in_the_right_bucket)
{
    uint64_t row[LATENCY_COLUMNS] = {[LATENCY_SUM] = 90 * 200};
    row[LATENCY_FIRST_BUCKET + latency_bucket(200)] = 90;
    assert_near(latency_percentile(row, 0.5), 200);
    row[LATENCY_FIRST_BUCKET + latency_bucket(700)] = 10;
    assert_in_range(latency_percentile(row, 0.5), 192, 223);
    assert_in_range(latency_percentile(row, 0.99), 640, 767);
}

CASE(ranks_are_worth_asking_for_while_half_used)
{
    struct made_up_run *run = made_up_run(nullptr);
    struct rank_use use = analyse_ranks(&run->outcome);
    assert_near(use.busy_share, 0.5);
    assert_near(use.imbalance, 1.5);
    assert_int_equal(use.worthwhile_ranks, 4);
    run->outcome.predicted_speedups = (const double[]){1, 1.1, 1.15, 1.2};
    assert_int_equal(analyse_ranks(&run->outcome).worthwhile_ranks, 1);
    made_up_free(run);
}

CASE(the_limiter_of_several_kernels_is_the_one_with_the_most_cycles)
{
    struct made_up_run *run = made_up_run("sm.count=10", nullptr);
    struct totals kernels[] = {
        {.cycles = 300, .launch_cycles = 300},
        {.cycles = 400, .sm = {[SM_STALL_BARRIER] = 16000}},
        {.cycles = 200, .launch_cycles = 150},
    };
    struct totals_sum sum = {};
    for (size_t i = 0; i < COUNT_OF(kernels); i++) {
        totals_complete(&kernels[i]);
        totals_add(&sum, &run->config, &kernels[i], 1000 * i);
    }
    struct totals totals;
    struct analysis analysis;
    totals_finish(&sum, &totals);
    analyse(&run->config, &totals, &analysis);
    assert_string_equal(analysis.limiter.key, "launch");
    made_up_free(run);
}
