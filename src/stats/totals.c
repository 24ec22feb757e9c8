#include "stats/totals.h"

#include "stats/figures.h"

#include <stdlib.h>
#include <string.h>

#define TOTAL(member, key, unit, meaning) FIELD(struct totals, member, key, unit, meaning),
#define COUNTER(member, ...) NSIGHT_FIELD(struct totals, member, __VA_ARGS__),
#define SM(NAME, ...) COUNTER(sm[SM_##NAME], __VA_ARGS__)
#define L2(NAME, ...) COUNTER(l2[L2_##NAME], __VA_ARGS__)
#define DRAM(NAME, ...) COUNTER(dram[DRAM_##NAME], __VA_ARGS__)
#define GPU(NAME, ...) COUNTER(gpu[GPU_##NAME], __VA_ARGS__)
#define STAGE(NAME, key, meaning)                                                                  \
    TOTAL(stage_cycles[STAGE_##NAME], "latency." key ".cycles", "core cycles",                     \
          "Summed over the timed reads. " meaning)

/* clang-format off */
static const struct field fields[] = {
    COUNTER(cycles, "cycles", "core cycles", "gpc__cycles_elapsed.max", "From the launch to the last completion.")
    TOTAL(dram_cycles, "dram.span_cycles", "core cycles", "From the launch until the last write-back has ended too. DRAM rates are over this span.")
    TOTAL(launch_cycles, "launch_cycles", "core cycles", "The part of the cycles that was launch latency.")
#include "stats/counters.def"
    TOTAL(timed_reads, "latency.reads", "requests", "Reads that left an SM, each timed through every stage.")
    STAGES(STAGE)
    TOTAL(busiest_slice_cycles, "l2.busiest_slice_cycles", "L2 cycles", "The most busy cycles of any one slice.")
    TOTAL(busiest_channel_cycles, "dram.busiest_channel_cycles", "DRAM cycles", "The most busy cycles of any one channel.")
    TOTAL(warp_slot_cycles, "sm.warp_slot_cycles", "warp cycles", "The warps of the kernel that an SM can hold, times the SMs' active cycles.")
};
/* clang-format on */

const struct field_list total_fields = LIST_OF(fields);

static const enum sheet summed_sheets[] = {SHEET_SM, SHEET_L2, SHEET_DRAM, SHEET_GPU};

const struct counter_info *total_info(unsigned column)
{
    const enum sheet *sheet = summed_sheets;
    for (; column >= sheet_columns(*sheet); sheet++)
        column -= sheet_columns(*sheet);
    return &sheet_infos[*sheet].counters.items[column];
}

static uint64_t largest(const struct kernel_record *record, enum sheet sheet, unsigned column)
{
    size_t columns = sheet_columns(sheet);
    uint64_t most = 0;
    for (size_t row = 0; row < record->rows[sheet]; row++)
        most = max_of(most, record->sheets[sheet][row * columns + column]);
    return most;
}

static void sum_components(struct totals *totals, const struct kernel_record *record)
{
    uint64_t *sum = totals->counters;
    for (size_t i = 0; i < COUNT_OF(summed_sheets); i++) {
        enum sheet sheet = summed_sheets[i];
        size_t columns = sheet_columns(sheet);
        for (size_t row = 0; row < record->rows[sheet]; row++)
            add_counts(sum, record->sheets[sheet] + row * columns, columns);
        sum += columns;
    }
}

static void sum_latencies(struct totals *totals, const uint64_t *sheet)
{
    for (size_t stage = 0; stage < STAGE_COUNT; stage++)
        totals->stage_cycles[stage] = sheet[stage * LATENCY_COLUMNS + LATENCY_SUM];
    for (unsigned bucket = 0; bucket < LATENCY_BUCKETS; bucket++)
        totals->timed_reads += sheet[STAGE_TOTAL * LATENCY_COLUMNS + LATENCY_FIRST_BUCKET + bucket];
}

void totals_complete(struct totals *totals)
{
    totals->kernels = 1;
    totals->kernel_cycles = totals->cycles;
    totals->footprint_sectors = totals->l2[L2_FOOTPRINT_SECTORS];
}

void totals_of_record(struct totals *totals, const struct kernel_record *record,
                      const struct config *config)
{
    const struct kernel_facts *facts = &record->facts;
    uint64_t launch = config->kernel_launch_latency +
                      config->kernel_launch_latency_per_block * record->kernel->block_count;
    *totals = (struct totals){
        .cycles = facts->cycles,
        .dram_cycles = max_of(facts->start + facts->cycles, record->dram_end) - facts->start,
        .launch_cycles = min_of(launch, facts->cycles),
        .busiest_slice_cycles = largest(record, SHEET_L2, L2_BUSY_CYCLES),
        .busiest_channel_cycles = largest(record, SHEET_DRAM, DRAM_BUSY_CYCLES),
    };
    sum_components(totals, record);
    totals->warp_slot_cycles =
        totals->sm[SM_ACTIVE_CYCLES] * facts->blocks_per_sm * record->kernel->warps_per_block;
    sum_latencies(totals, record->sheets[SHEET_LATENCY]);
    memcpy(totals->curve, record->sheets[SHEET_CURVE], sizeof totals->curve);
    totals_complete(totals);
}

struct span {
    uint64_t start, end, dram_end;
    struct label limiter;
};

void totals_add(struct totals_sum *sum, const struct config *config, const struct totals *kernel,
                uint64_t start)
{
    struct analysis analysis;
    analyse(config, kernel, &analysis);
    uint64_t footprint = max_of(sum->totals.footprint_sectors, kernel->footprint_sectors);
    add_counts((uint64_t *)&sum->totals, (const uint64_t *)kernel,
               offsetof(struct totals, limiter) / sizeof(uint64_t));
    sum->totals.footprint_sectors = footprint;
    *BUFFER_PUSH(&sum->spans, struct span) =
        (struct span){start, start + kernel->cycles, start + kernel->dram_cycles, analysis.limiter};
}

static int by_start(const void *a, const void *b)
{
    return compare_unsigned(((const struct span *)a)->start, ((const struct span *)b)->start);
}

static int by_limiter(const void *a, const void *b)
{
    return strcmp(((const struct span *)a)->limiter.key, ((const struct span *)b)->limiter.key);
}

/* Summed counters could show a limiter that none of the kernels had, or only a short one. */
static struct label longest_limiter(struct span *spans, size_t count)
{
    struct label longest = {};
    qsort(spans, count, sizeof *spans, by_limiter);
    for (uint64_t i = 0, cycles = 0, most = 0; i < count; i++) {
        if (i && by_limiter(&spans[i - 1], &spans[i]) != 0)
            cycles = 0;
        cycles += spans[i].end - spans[i].start;
        if (cycles > most) {
            most = cycles;
            longest = spans[i].limiter;
        }
    }
    return longest;
}

/* How much of [start, end) lies beyond what is covered so far. */
static uint64_t cover(uint64_t *covered, uint64_t start, uint64_t end)
{
    uint64_t from = max_of(*covered, start);
    *covered = max_of(from, end);
    return *covered - from;
}

void totals_finish(struct totals_sum *sum, struct totals *totals)
{
    struct span *spans = BUFFER_ITEMS(&sum->spans, struct span);
    size_t count = BUFFER_COUNT(&sum->spans, struct span);
    *totals = sum->totals;
    if (count) {
        totals->limiter = longest_limiter(spans, count);
        qsort(spans, count, sizeof *spans, by_start);
    }
    totals->cycles = totals->dram_cycles = 0;
    uint64_t covered = 0, dram_covered = 0;
    for (size_t i = 0; i < count; i++) {
        totals->cycles += cover(&covered, spans[i].start, spans[i].end);
        totals->dram_cycles += cover(&dram_covered, spans[i].start, spans[i].dram_end);
    }
    buffer_free(&sum->spans);
}
