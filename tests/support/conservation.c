/* The sums that hold for every run, whatever the config and the trace. */
#include "stats/catalog.h"
#include "support/model_run.h"
#include "support/testing.h"

#include <stdlib.h>

static uint64_t sum_of(const uint64_t *first, size_t count, size_t stride)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += first[i * stride];
    return sum;
}

static void check_schedulers(const struct results *results, uint32_t kernel)
{
    const struct config *config = results->run.config;
    uint64_t slots = results->kernels[kernel].facts.cycles * config->sm_sub_cores;
    uint64_t *sms = read_sheet(results, SHEET_SM, kernel);
    for (const uint64_t *sm = sms; sm < sms + config->sm_count * SM_COLUMNS; sm += SM_COLUMNS) {
        uint64_t busy = sm[SM_WARP_INSTRUCTIONS] - sm[SM_DUAL_ISSUES] +
                        sum_of(&sm[SM_STALL_DEPENDENCY], STALL_COUNT, 1);
        assert_in_range(busy, 0, slots);
        assert_int_equal(busy + sm[SM_STALL_IDLE], slots);
    }
    free(sms);
}

static void check_instructions(const struct results *results, uint32_t kernel)
{
    const uint64_t *sm = results->kernels[kernel].totals.sm;
    uint64_t sums[INSTRUCTION_COLUMNS] = {};
    struct error error;
    size_t count;
    struct results_instruction *instructions =
        results_read_instructions(results, (struct kernel_set){&kernel, 1}, &count, &error);
    for (size_t i = 0; i < count; i++)
        add_counts(sums, instructions[i].counters, INSTRUCTION_COLUMNS);
    free(instructions);
    assert_int_equal(sums[INSTRUCTION_ISSUED], sm[SM_WARP_INSTRUCTIONS]);
    assert_int_equal(sums[INSTRUCTION_THREADS], sm[SM_THREAD_INSTRUCTIONS]);
    assert_int_equal(sums[INSTRUCTION_SHARED_CONFLICTS], sm[SM_SHARED_BANK_CONFLICTS]);
    assert_int_equal(sums[INSTRUCTION_L1_CONFLICTS], sm[SM_L1_BANK_CONFLICTS]);
    for (unsigned stall = 0; stall < STALL_COUNT; stall++)
        assert_int_equal(sums[INSTRUCTION_STALL_DEPENDENCY + stall],
                         sm[SM_STALL_DEPENDENCY + stall]);
}

static void check_outcomes(const uint64_t *sm, const uint64_t *l2)
{
    assert_int_equal(sm[SM_L1_READ_HITS] + sm[SM_L1_READ_MERGED] + sm[SM_L1_READ_MISSES],
                     sm[SM_L1_READ_SECTORS]);
    assert_int_equal(sm[SM_L1_WRITE_HITS] + sm[SM_L1_WRITE_MISSES], sm[SM_L1_WRITE_SECTORS]);
    assert_int_equal(l2[L2_READ_HITS] + l2[L2_READ_MERGED] + l2[L2_READ_MISSES],
                     l2[L2_READ_SECTORS]);
    assert_int_equal(l2[L2_WRITE_HITS] + l2[L2_WRITE_MISSES], l2[L2_WRITE_SECTORS]);
    assert_int_equal(l2[L2_ATOMIC_HITS] + l2[L2_ATOMIC_MERGED] + l2[L2_ATOMIC_MISSES],
                     l2[L2_ATOMIC_SECTORS]);
    assert_int_equal(sm[SM_SHARED_LOAD_CONFLICTS] + sm[SM_SHARED_STORE_CONFLICTS] +
                         sm[SM_SHARED_ATOMIC_CONFLICTS],
                     sm[SM_SHARED_BANK_CONFLICTS]);
}

static void check_l1(const struct config *config, const uint64_t *sm)
{
    bool has_global = config->l1_enabled && config->l1_caches_global;
    uint64_t reads =
        sm[SM_GLOBAL_READ_SECTORS] + sm[SM_LOCAL_READ_SECTORS] + sm[SM_TEXTURE_READ_SECTORS];
    uint64_t writes = sm[SM_GLOBAL_WRITE_SECTORS] + sm[SM_LOCAL_WRITE_SECTORS];
    uint64_t reads_past = has_global ? 0 : config->l1_enabled ? sm[SM_GLOBAL_READ_SECTORS] : reads;
    uint64_t writes_past = has_global           ? 0
                           : config->l1_enabled ? sm[SM_GLOBAL_WRITE_SECTORS]
                                                : writes;
    assert_int_equal(sm[SM_L1_READ_SECTORS] + reads_past, reads);
    assert_int_equal(sm[SM_L1_WRITE_SECTORS] + writes_past, writes);
    assert_int_equal(sm[SM_SENT_ATOMIC_SECTORS],
                     sm[SM_GLOBAL_ATOMIC_SECTORS] + sm[SM_TMA_ATOMIC_SECTORS]);
    reads_past += sm[SM_TMA_READ_SECTORS];
    writes += sm[SM_TMA_WRITE_SECTORS];
    assert_true(sm[SM_SENT_READ_SECTORS] >= sm[SM_L1_READ_MISSES] + reads_past);
    if (config->l1_sectored && config->l1_write_allocate != ALLOCATE_FETCH)
        assert_int_equal(sm[SM_SENT_READ_SECTORS], sm[SM_L1_READ_MISSES] + reads_past);
    if (!config->l1_local_write_back)
        assert_int_equal(sm[SM_SENT_WRITE_SECTORS] + sm[SM_L1_WRITE_COMBINED], writes);
}

static void check_network(const uint64_t *sm, const uint64_t *l2)
{
    assert_int_equal(sm[SM_SENT_READ_SECTORS], l2[L2_READ_SECTORS]);
    assert_int_equal(sm[SM_SENT_WRITE_SECTORS], l2[L2_WRITE_SECTORS]);
    assert_int_equal(sm[SM_SENT_ATOMIC_SECTORS], l2[L2_ATOMIC_SECTORS]);
    assert_int_equal(sm[SM_REQUESTS_SENT],
                     l2[L2_READ_REQUESTS] + l2[L2_WRITE_REQUESTS] + l2[L2_ATOMIC_REQUESTS]);
    assert_int_equal(sm[SM_REQUESTS_SENT], l2[L2_REPLIES_SENT]);
    assert_int_equal(sm[SM_REQUESTS_SENT], sm[SM_REPLIES_RECEIVED]);
    assert_int_equal(sm[SM_REQUEST_FLITS_SENT], l2[L2_REQUEST_FLITS_RECEIVED]);
    assert_int_equal(sm[SM_REPLY_FLITS_RECEIVED], l2[L2_REPLY_FLITS_SENT]);
    assert_int_equal(l2[L2_REMOTE_SECTORS_SENT], l2[L2_REMOTE_SECTORS_SERVED]);
}

static void check_dram(const struct results *results, uint32_t kernel)
{
    const struct config *config = results->run.config;
    const struct totals *totals = &results->kernels[kernel].totals;
    const uint64_t *l2 = totals->l2, *dram = totals->dram;
    assert_int_equal(l2[L2_FETCHED_SECTORS], dram[DRAM_READ_SECTORS]);
    assert_int_equal(l2[L2_WRITTEN_BACK_SECTORS], dram[DRAM_WRITE_SECTORS]);
    assert_true(dram[DRAM_READ_SECTORS] >= l2[L2_READ_MISSES] + l2[L2_ATOMIC_MISSES]);
    if (config->l2_sectored && config->l2_write_allocate != ALLOCATE_FETCH)
        assert_int_equal(dram[DRAM_READ_SECTORS], l2[L2_READ_MISSES] + l2[L2_ATOMIC_MISSES]);

    uint64_t *banks = read_sheet(results, SHEET_BANK, kernel);
    size_t count = sheet_rows(config, SHEET_BANK);
    assert_int_equal(sum_of(banks + BANK_READ_SECTORS, count, BANK_COLUMNS),
                     dram[DRAM_READ_SECTORS]);
    assert_int_equal(sum_of(banks + BANK_WRITE_SECTORS, count, BANK_COLUMNS),
                     dram[DRAM_WRITE_SECTORS]);
    assert_int_equal(sum_of(banks + BANK_ACTIVATES, count, BANK_COLUMNS), dram[DRAM_ACTIVATES]);
    free(banks);

    double seconds = (double)totals->dram_cycles / (double)config->clock_core;
    double peak =
        (double)(config->dram_channels * config->dram_bytes_per_cycle) * (double)config->clock_dram;
    assert_true((double)((dram[DRAM_READ_SECTORS] + dram[DRAM_WRITE_SECTORS]) * SECTOR_BYTES) <=
                peak * seconds);
}

static void check_stages(const struct results *results, uint32_t kernel)
{
    uint64_t *stages = read_sheet(results, SHEET_LATENCY, kernel);
    assert_int_equal(sum_of(stages + LATENCY_SUM, STAGE_TOTAL, LATENCY_COLUMNS),
                     stages[STAGE_TOTAL * LATENCY_COLUMNS + LATENCY_SUM]);
    for (size_t stage = 0; stage < STAGE_COUNT; stage++)
        assert_int_equal(
            sum_of(&stages[stage * LATENCY_COLUMNS + LATENCY_FIRST_BUCKET], LATENCY_BUCKETS, 1),
            results->kernels[kernel].totals.l2[L2_READ_REQUESTS]);
    free(stages);
}

static void check_timeline(const struct results *results)
{
    uint64_t expected[TIMELINE_COLUMNS] = {};
    for (uint32_t i = 0; i < results->kernel_count; i++) {
        const struct totals *totals = &results->kernels[i].totals;
        uint64_t warps = totals->sm[SM_BLOCKS] * results->kernels[i].launch.warps_per_block;
        expected[TIMELINE_WARP_INSTRUCTIONS] += totals->sm[SM_WARP_INSTRUCTIONS];
        expected[TIMELINE_WARPS_STARTED] += warps;
        expected[TIMELINE_WARPS_ENDED] += warps;
        expected[TIMELINE_L1_SECTORS] +=
            totals->sm[SM_L1_READ_SECTORS] + totals->sm[SM_L1_WRITE_SECTORS];
        expected[TIMELINE_L2_SECTORS] += totals->l2[L2_READ_SECTORS] +
                                         totals->l2[L2_WRITE_SECTORS] +
                                         totals->l2[L2_ATOMIC_SECTORS];
        expected[TIMELINE_DRAM_READ_SECTORS] += totals->dram[DRAM_READ_SECTORS];
        expected[TIMELINE_DRAM_WRITE_SECTORS] += totals->dram[DRAM_WRITE_SECTORS];
    }
    uint64_t sums[TIMELINE_COLUMNS] = {};
    for (size_t bin = 0; bin < TIMELINE_BINS; bin++)
        add_counts(sums, results->outcome.timeline->bins[bin], TIMELINE_COLUMNS);
    for (unsigned column = 0; column <= TIMELINE_DRAM_WRITE_SECTORS; column++)
        assert_int_equal(sums[column], expected[column]);
}

void assert_conserved(const struct results *results)
{
    const struct config *config = results->run.config;
    /* These limits stop a run with requests on their way. */
    bool has_drained = !config->limit_cycles && !config->limit_thread_instructions;
    for (uint32_t i = 0; i < results->kernel_count; i++) {
        const struct results_kernel *kernel = &results->kernels[i];
        check_schedulers(results, i);
        check_instructions(results, i);
        check_outcomes(kernel->totals.sm, kernel->totals.l2);
        if (!kernel->facts.is_cut) {
            assert_int_equal(kernel->totals.sm[SM_WARP_INSTRUCTIONS],
                             kernel->launch.warp_instructions);
            assert_int_equal(kernel->totals.sm[SM_BLOCKS], kernel->launch.block_count);
        }
        if (!kernel->facts.is_cut || has_drained) {
            check_l1(config, kernel->totals.sm);
            check_network(kernel->totals.sm, kernel->totals.l2);
            check_stages(results, i);
        }
        if (has_drained)
            check_dram(results, i);
    }
    if (has_drained)
        check_timeline(results);
}
