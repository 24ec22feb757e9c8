#include "support/made_up_run.h"

#include "config/settings.h"
#include "support/testing.h"

#include <glob.h>
#include <stdlib.h>
#include <unistd.h>

static const struct rank_report ranks[] = {
    {"node-a", 1 << 20, 1 << 10, 0.5, 2.5, 0.75, 0.25, 77, 9},
    {"node-b", 2 << 20, 2 << 10, 0.5, 0.5, 2.75, 0.25, 88, 9},
};
static const uint32_t owners[] = {0, 1, 1};
static const double costs[] = {0.25, 0.5, 0.125}, speedups[] = {1, 1.8, 2.5, 3};

static void describe(struct made_up_run *run, const struct settings *settings)
{
    run->description = (struct run_description){
        &run->config, "made-up", settings_text(settings), "", "a trace", 0xfeed00000000beef, 7};
    timeline_init(&run->timeline);
    run->outcome = (struct run_outcome){.is_complete = true,
                                        .stop_reason = "",
                                        .cycles = 1000,
                                        .timeline = &run->timeline,
                                        .wall_seconds = 0.5,
                                        .window_cycles = 80,
                                        .rank_count = COUNT_OF(ranks),
                                        .ranks = ranks,
                                        .cluster_count = 2,
                                        .partition_count = 1,
                                        .owners = owners,
                                        .costs = costs,
                                        .prediction_count = COUNT_OF(speedups),
                                        .predicted_speedups = speedups};
    run->kernel = (struct trace_kernel){.name = "_Z4copyPfi",
                                        .id = 1,
                                        .grid = {6, 2, 1},
                                        .block = {64, 1, 1},
                                        .cluster = {1, 1, 1},
                                        .registers = 24,
                                        .block_count = 12,
                                        .warps_per_block = 2};
    static const char *const opcodes[MADE_UP_PROGRAM] = {"EXIT", "LDS", "FADD", "LDG.E"};
    for (uint32_t i = 0; i < MADE_UP_PROGRAM; i++)
        run->program[i] =
            (struct trace_instruction){.opcode = opcodes[i], .pc = 16 * (MADE_UP_PROGRAM - 1 - i)};
}

struct made_up_run *made_up_run(const char *assignment, ...)
{
    struct made_up_run *run = allocate(1, sizeof *run);
    struct settings *settings = settings_new();
    va_list rest;
    va_start(rest, assignment);
    for (; assignment; assignment = va_arg(rest, const char *))
        if (!settings_assign(settings, assignment, &run->error))
            fail_msg("%s", run->error.message);
    va_end(rest);
    assert_true(settings_resolve(settings, &run->config, &run->error));
    describe(run, settings);
    settings_free(settings);
    run->folder = format_text("%s/warploom-XXXXXX", getenv("TMPDIR") ? getenv("TMPDIR") : "/tmp");
    assert_non_null(mkdtemp(run->folder));
    run->path = format_text("%s/results.h5", run->folder);
    return run;
}

static glob_t list_folder(const char *folder)
{
    char *pattern = format_text("%s/*", folder);
    glob_t found = {};
    glob(pattern, 0, nullptr, &found);
    free(pattern);
    return found;
}

unsigned files_in(const char *folder)
{
    glob_t found = list_folder(folder);
    unsigned count = (unsigned)found.gl_pathc;
    globfree(&found);
    return count;
}

void made_up_free(struct made_up_run *run)
{
    glob_t found = list_folder(run->folder);
    for (size_t i = 0; i < found.gl_pathc; i++)
        unlink(found.gl_pathv[i]);
    globfree(&found);
    rmdir(run->folder);
    free(run->folder);
    free(run->path);
    free((char *)run->description.config_text);
    free(run);
}

struct results_writer *made_up_writer(struct made_up_run *run)
{
    struct results_writer *writer = results_create(run->path, &run->description, &run->error);
    if (!writer)
        fail_msg("%s", run->error.message);
    return writer;
}

struct kernel_record *made_up_record(struct made_up_run *run, uint32_t row)
{
    struct kernel_record *record = record_new(
        &run->config, &run->kernel, (struct trace_program){run->program, MADE_UP_PROGRAM});
    record->facts = (struct kernel_facts){.row = row,
                                          .kernel = row,
                                          .start = 1000 * (uint64_t)row,
                                          .cycles = 1000,
                                          .blocks_per_sm = 8,
                                          .occupancy_limit = LIMITED_BY_registers,
                                          .l1_bytes = 4096};
    run->kernel.id = row + 1;
    return record;
}

uint64_t *cell_of(const struct kernel_record *record, enum sheet sheet, size_t row, size_t column)
{
    return &record->sheets[sheet][row * sheet_columns(sheet) + column];
}

void fill_record(struct kernel_record *record, unsigned sparseness)
{
    uint64_t seed = (uint64_t)record->facts.row << 32;
    for (enum sheet sheet = 0; sheet < SHEET_COUNT; sheet++) {
        size_t cells = (size_t)record->rows[sheet] * sheet_columns(sheet);
        for (size_t cell = 0; cell < cells; cell += 1 + scramble(++seed) % (2 * sparseness - 1))
            record->sheets[sheet][cell] = 1 + scramble(++seed) % 1000;
    }
}

void add_record(struct made_up_run *run, struct results_writer *writer,
                struct kernel_record *record)
{
    if (!results_add_kernel(writer, record, &run->error))
        fail_msg("%s", run->error.message);
    record_free(record);
}

struct results *publish_and_open(struct made_up_run *run, struct results_writer *writer)
{
    bool is_published = results_publish(writer, &run->outcome, &run->error);
    results_close(writer);
    struct results *results = is_published ? results_open(run->path, &run->error) : nullptr;
    if (!results)
        fail_msg("%s", run->error.message);
    return results;
}
