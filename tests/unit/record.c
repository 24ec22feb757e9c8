#include "stats/totals.h"
#include "support/made_up_run.h"
#include "support/suite.h"

#include <stdlib.h>

static struct made_up_run *small_gpu(void)
{
    return made_up_run("sm.count=5", "dram.channels=3", "dram.banks=4", nullptr);
}

CASE(sheets_have_a_row_for_each_component)
{
    struct made_up_run *run = small_gpu();
    struct kernel_record *record = made_up_record(run, 0);
    const uint32_t rows[SHEET_COUNT] = {5, 6, 3, 12, 1, 8, 8, MADE_UP_PROGRAM};
    assert_memory_equal(record->rows, rows, sizeof rows);
    record_free(record);
    made_up_free(run);
}

CASE(packed_parts_add_up_to_the_whole)
{
    struct made_up_run *run = small_gpu();
    struct kernel_record *parts[] = {made_up_record(run, 1), made_up_record(run, 2)};
    struct kernel_record *sum = made_up_record(run, 0);
    struct buffer packed = {};
    buffer_append(&packed, "x", 1); /* leaves what follows unaligned */
    for (unsigned i = 0; i < 2; i++) {
        fill_record(parts[i], 30);
        parts[i]->dram_end = 900 - 100 * i;
        record_pack(parts[i], &packed);
    }
    const uint8_t *end = record_add_packed(sum, record_add_packed(sum, packed.data + 1));
    assert_ptr_equal(end, packed.data + packed.size);
    assert_int_equal(sum->dram_end, 900);
    for (enum sheet sheet = 0; sheet < SHEET_COUNT; sheet++)
        for (size_t i = 0; i < (size_t)sum->rows[sheet] * sheet_columns(sheet); i++)
            assert_int_equal(sum->sheets[sheet][i],
                             parts[0]->sheets[sheet][i] + parts[1]->sheets[sheet][i]);
    buffer_free(&packed);
    record_free(parts[0]);
    record_free(parts[1]);
    record_free(sum);
    made_up_free(run);
}

CASE(digest_sees_every_cell_but_the_curve)
{
    struct made_up_run *run = small_gpu();
    struct kernel_record *record = made_up_record(run, 0);
    uint64_t empty = record_digest(record);
    for (enum sheet sheet = 0; sheet < SHEET_COUNT; sheet++) {
        for (size_t i = 0; i < (size_t)record->rows[sheet] * sheet_columns(sheet); i++) {
            record->sheets[sheet][i] = 1;
            assert_int_equal(record_digest(record) == empty, sheet == SHEET_CURVE);
            record->sheets[sheet][i] = 0;
        }
    }
    record->facts.cycles++;
    assert_int_not_equal(record_digest(record), empty);
    record_free(record);
    made_up_free(run);
}

CASE(digest_ignores_the_order_of_the_program)
{
    struct made_up_run *run = small_gpu();
    struct kernel_record *record = made_up_record(run, 0);
    *cell_of(record, SHEET_INSTRUCTION, 0, INSTRUCTION_ISSUED) = 5;
    uint64_t before = record_digest(record);
    *cell_of(record, SHEET_INSTRUCTION, 0, INSTRUCTION_ISSUED) = 0;
    *cell_of(record, SHEET_INSTRUCTION, 2, INSTRUCTION_ISSUED) = 5;
    assert_int_not_equal(record_digest(record), before);
    struct trace_instruction first = run->program[0];
    run->program[0] = run->program[2];
    run->program[2] = first;
    assert_int_equal(record_digest(record), before);
    record_free(record);
    made_up_free(run);
}

static void count_event(struct timeline *timeline, uint64_t cycle)
{
    timeline_reach(timeline, cycle);
    timeline_at(timeline, cycle)[TIMELINE_L2_SECTORS]++;
}

CASE(timeline_doubles_its_bins_only_when_outgrown)
{
    struct timeline *timeline = allocate(1, sizeof *timeline);
    timeline_init(timeline);
    count_event(timeline, 0);
    count_event(timeline, 32);
    count_event(timeline, 32767);
    assert_int_equal(timeline->shift, 5);
    count_event(timeline, 32768);
    assert_int_equal(timeline->shift, 6);
    assert_int_equal(timeline->bins[0][TIMELINE_L2_SECTORS], 2);
    assert_int_equal(timeline->bins[511][TIMELINE_L2_SECTORS], 1);
    assert_int_equal(timeline->bins[512][TIMELINE_L2_SECTORS], 1);
    assert_int_equal(timeline->bins[1023][TIMELINE_L2_SECTORS], 0);
    free(timeline);
}

CASE(timeline_is_the_same_however_events_are_shared_out)
{
    enum { WHOLE, SUM, FIRST_PART, TIMELINES = FIRST_PART + 3 };
    struct timeline *timelines = allocate(TIMELINES, sizeof *timelines);
    for (unsigned i = 0; i < TIMELINES; i++)
        timeline_init(&timelines[i]);
    const uint64_t spans[] = {100000, 9000000, 500};
    for (uint64_t event = 0; event < 3000; event++) {
        uint64_t cycle = scramble(event) % spans[event % 3];
        count_event(&timelines[WHOLE], cycle);
        count_event(&timelines[FIRST_PART + event % 3], cycle);
    }
    for (unsigned i = FIRST_PART; i < TIMELINES; i++)
        timeline_add(&timelines[SUM], &timelines[i]);
    assert_memory_equal(&timelines[SUM], &timelines[WHOLE], sizeof *timelines);
    free(timelines);
}

CASE(totals_sum_the_components_and_find_the_busiest)
{
    struct made_up_run *run = made_up_run("kernel.launch_latency=100 cycles",
                                          "kernel.launch_latency_per_block=2 cycles", nullptr);
    struct kernel_record *record = made_up_record(run, 2);
    *cell_of(record, SHEET_L2, 0, L2_BUSY_CYCLES) = 30;
    *cell_of(record, SHEET_L2, 63, L2_BUSY_CYCLES) = 70;
    *cell_of(record, SHEET_GPU, 0, GPU_FP32_FLOPS) = 9;
    record->dram_end = 3250;
    struct totals totals;
    totals_of_record(&totals, record, &run->config);
    assert_int_equal(totals.l2[L2_BUSY_CYCLES], 100);
    assert_int_equal(totals.busiest_slice_cycles, 70);
    assert_int_equal(totals.gpu[GPU_FP32_FLOPS], 9);
    assert_int_equal(totals.dram_cycles, 1250);
    assert_int_equal(totals.launch_cycles, 124);
    assert_string_equal(total_info(SM_COLUMNS + L2_READ_HITS)->key, "l2.read_hits");
    record_free(record);
    made_up_free(run);
}

CASE(overlapping_kernels_share_their_cycles_and_gaps_count_for_none)
{
    const uint64_t starts[] = {500, 0, 50, 60}, cycles[] = {100, 100, 100, 10};
    struct made_up_run *run = made_up_run("sm.count=2", nullptr);
    struct totals_sum sum = {};
    for (unsigned i = 0; i < 4; i++) {
        struct totals kernel = {.cycles = cycles[i], .dram_cycles = cycles[i] + 20};
        kernel.l2[L2_FOOTPRINT_SECTORS] = 10 + i % 2;
        totals_complete(&kernel);
        totals_add(&sum, &run->config, &kernel, starts[i]);
    }
    struct totals totals;
    totals_finish(&sum, &totals);
    made_up_free(run);
    assert_int_equal(totals.cycles, 150 + 100);
    assert_int_equal(totals.dram_cycles, 170 + 120);
    assert_int_equal(totals.kernel_cycles, 310);
    assert_int_equal(totals.footprint_sectors, 11);
}
