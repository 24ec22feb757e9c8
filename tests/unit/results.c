/* What is written is read back, across checkpoints too. */
#include "support/made_up_run.h"
#include "support/suite.h"

#include <stdlib.h>
#include <string.h>

static void add_filled(struct made_up_run *run, struct results_writer *writer, uint32_t row)
{
    struct kernel_record *record = made_up_record(run, row);
    fill_record(record, 8);
    add_record(run, writer, record);
}

/* Returns the kernel's part of the digest. */
static uint64_t assert_filled(struct made_up_run *run, const struct results *results,
                              uint32_t index)
{
    const struct results_kernel *kernel = &results->kernels[index];
    struct kernel_record *record = made_up_record(run, kernel->facts.row);
    fill_record(record, 8);
    for (enum sheet sheet = 0; sheet < SHEET_INSTRUCTION; sheet++) {
        uint64_t *cells =
            results_read_sheet(results, sheet, (struct kernel_set){&index, 1}, &run->error);
        assert_non_null(cells);
        assert_memory_equal(cells, record->sheets[sheet],
                            sizeof *cells * record->rows[sheet] * sheet_columns(sheet));
        free(cells);
    }
    struct totals totals;
    totals_of_record(&totals, record, &run->config);
    assert_memory_equal(&kernel->totals, &totals, sizeof totals);
    assert_int_equal(kernel->launch.id, kernel->facts.row + 1);
    assert_int_equal(kernel->facts.start, 1000 * kernel->facts.row);
    uint64_t digest = record_digest(record);
    record_free(record);
    return digest;
}

static void assert_all_filled(struct made_up_run *run, const struct results *results,
                              uint32_t count)
{
    assert_int_equal(results->kernel_count, count);
    uint64_t digest = 0;
    for (uint32_t index = 0; index < count; index++)
        digest += assert_filled(run, results, index);
    assert_int_equal(results->digest, digest);
}

CASE(the_run_is_described_as_it_was)
{
    struct made_up_run *run = made_up_run("l2.ways=12", "shared.carveouts=0, 96 KiB", nullptr);
    run->description.config_notes = "a note\n";
    run->outcome.stop_reason = "limit.cycles";
    timeline_reach(&run->timeline, 70000);
    timeline_at(&run->timeline, 70000)[TIMELINE_DRAM_WRITE_SECTORS] = 5;
    struct results_writer *writer = made_up_writer(run);
    add_record(run, writer, made_up_record(run, 0));
    struct results *results = publish_and_open(run, writer);

    assert_memory_equal(results->run.config, &run->config, sizeof run->config);
    assert_string_equal(results->run.config_text, run->description.config_text);
    assert_string_equal(results->run.config_notes, "a note\n");
    assert_int_equal(results->run.trace_identity, 0xfeed00000000beef);
    assert_string_equal(results->version, WARPLOOM_VERSION);
    const struct run_outcome *outcome = &results->outcome;
    assert_true(outcome->is_complete);
    assert_string_equal(outcome->stop_reason, "limit.cycles");
    assert_memory_equal(outcome->timeline, &run->timeline, sizeof run->timeline);
    assert_memory_equal(outcome->ranks, run->outcome.ranks, 2 * sizeof *outcome->ranks);
    assert_int_equal(outcome->cluster_count, 2);
    assert_int_equal(outcome->partition_count, 1);
    assert_memory_equal(outcome->owners, run->outcome.owners, 3 * sizeof *outcome->owners);
    assert_memory_equal(outcome->costs, run->outcome.costs, 3 * sizeof *outcome->costs);
    assert_true(outcome->predicted_speedups[1] == 1.8);
    assert_string_equal(results->kernels[0].launch.name, "_Z4copyPfi");
    assert_int_equal(results->kernels[0].launch.grid[1], 2);
    assert_int_equal(results->kernels[0].facts.occupancy_limit, LIMITED_BY_registers);
    assert_int_equal(results->kernels[0].facts.cycles, 1000);
    results_free(results);
    made_up_free(run);
}

CASE(a_run_without_kernels_opens)
{
    struct made_up_run *run = made_up_run(nullptr);
    struct results *results = publish_and_open(run, made_up_writer(run));
    assert_int_equal(results->kernel_count, 0);
    results_free(results);
    made_up_free(run);
}

CASE(rows_may_come_in_any_order)
{
    /* A prime count, so that any stride visits each row; more chunks than are open at once. */
    enum { ROWS = 61 };
    const uint32_t strides[] = {1, ROWS - 1, 17};
    for (size_t i = 0; i < COUNT_OF(strides); i++) {
        struct made_up_run *run = made_up_run("sm.count=30", nullptr);
        struct results_writer *writer = made_up_writer(run);
        for (uint32_t step = 0; step < ROWS; step++)
            add_filled(run, writer, step * strides[i] % ROWS);
        struct results *results = publish_and_open(run, writer);
        assert_all_filled(run, results, ROWS);
        results_free(results);
        made_up_free(run);
    }
}

CASE(instructions_are_sorted_by_pc_and_merged_over_launches)
{
    struct made_up_run *run = made_up_run(nullptr);
    struct results_writer *writer = made_up_writer(run);
    for (uint32_t row = 0; row < 2; row++) {
        struct kernel_record *record = made_up_record(run, row);
        *cell_of(record, SHEET_INSTRUCTION, 0, INSTRUCTION_ISSUED) = 10;
        *cell_of(record, SHEET_INSTRUCTION, 2 + row, INSTRUCTION_ISSUED) = 3;
        add_record(run, writer, record);
    }
    struct results *results = publish_and_open(run, writer);
    size_t count;
    struct results_instruction *rows = results_read_instructions(
        results, (struct kernel_set){(uint32_t[]){0, 1}, 2}, &count, &run->error);
    assert_int_equal(count, 3);
    assert_string_equal(rows[0].opcode, "LDG.E");
    assert_string_equal(rows[1].opcode, "FADD");
    assert_int_equal(rows[2].pc, 48);
    assert_int_equal(rows[2].counters[INSTRUCTION_ISSUED], 20);
    free(rows);
    results_free(results);
    made_up_free(run);
}

static void add_requests(struct made_up_run *run, struct results_writer *writer, uint64_t first,
                         uint64_t end)
{
    for (uint64_t id = first; id < end; id++) {
        struct logged_request request = {.id = id,
                                         .address = scramble(id),
                                         .kind = REQUEST_fill,
                                         .stage_cycles[STAGE_TOTAL] = (uint32_t)id % 700,
                                         .l2_outcome = OUTCOME_merged};
        assert_true(results_add_requests(writer, &request, 1, &run->error));
    }
}

static void assert_requests(struct made_up_run *run, const struct results *results, uint64_t end)
{
    assert_int_equal(results->request_count, end);
    size_t count = SIZE_MAX;
    struct logged_request *rows = results_read_requests(results, 7, &count, &run->error);
    assert_int_equal(count, end - 7);
    for (uint64_t id = 7; id < end; id++) {
        const struct logged_request *row = &rows[id - 7];
        assert_true(row->id == id && row->address == scramble(id) && row->kind == REQUEST_fill &&
                    row->stage_cycles[STAGE_TOTAL] == id % 700 &&
                    row->l2_outcome == OUTCOME_merged);
    }
    free(rows);
}

static char *save_checkpoint(struct made_up_run *run, struct results_writer *writer,
                             const struct buffer *state)
{
    char *path = format_text("%s/checkpoint.h5", run->folder);
    assert_true(results_save_checkpoint(writer, path, &run->outcome, state, &run->error));
    return path;
}

static void add_the_rest(struct made_up_run *run, struct results_writer *writer)
{
    add_filled(run, writer, 3);
    add_filled(run, writer, 1);
    add_requests(run, writer, 1000, 2500);
    struct totals totals;
    results_totals(writer, &totals);
    assert_int_equal(totals.cycles, 4000);
    struct results *results = publish_and_open(run, writer);
    assert_all_filled(run, results, 4);
    assert_requests(run, results, 2500);
    results_free(results);
}

CASE(a_checkpoint_is_readable_and_both_writers_can_carry_on)
{
    struct made_up_run *run = made_up_run("sm.count=7", "stats.request_sampling=1", nullptr);
    struct results_writer *writer = made_up_writer(run);
    add_filled(run, writer, 0);
    add_filled(run, writer, 2);
    add_requests(run, writer, 0, 1000);
    struct buffer saved = {}, resumed = {};
    for (uint64_t i = 0; i < 200003; i++)
        *BUFFER_PUSH(&saved, uint8_t) = (uint8_t)scramble(i);
    char *path = save_checkpoint(run, writer, &saved);
    add_the_rest(run, writer);

    struct results *results = results_open(path, &run->error);
    assert_false(results->outcome.is_complete);
    assert_all_filled(run, results, 2);
    assert_int_equal(results->kernels[1].facts.row, 2);
    results_free(results);

    writer = made_up_writer(run);
    assert_true(results_resume(writer, path, &resumed, &run->error));
    assert_int_equal(resumed.size, saved.size);
    assert_memory_equal(resumed.data, saved.data, saved.size);
    add_the_rest(run, writer);
    assert_int_equal(files_in(run->folder), 2);
    buffer_free(&saved);
    buffer_free(&resumed);
    free(path);
    made_up_free(run);
}

static void assert_not_resumed(struct made_up_run *run, const char *path, const char *part)
{
    struct results_writer *writer = made_up_writer(run);
    struct buffer nothing = {};
    assert_false(results_resume(writer, path, &nothing, &run->error));
    assert_int_equal(run->error.status, STATUS_BAD_INPUT);
    assert_contains(run->error.message, part);
    results_close(writer);
}

CASE(a_checkpoint_of_another_run_is_refused)
{
    struct made_up_run *run = made_up_run(nullptr);
    struct results_writer *writer = made_up_writer(run);
    char *path = save_checkpoint(run, writer, &(struct buffer){});
    results_free(publish_and_open(run, writer));
    assert_not_resumed(run, run->path, "no checkpoint");
    run->description.model_version++;
    assert_not_resumed(run, path, "another model (version 7");
    run->config.l2_ways++;
    run->config.shared_carveouts.bytes[1]++;
    assert_not_resumed(run, path, "differs in shared.carveouts, l2.ways");
    run->description.trace_identity++;
    assert_not_resumed(run, path, "another trace");
    free(path);
    made_up_free(run);
}
