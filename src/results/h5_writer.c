#include "results/h5_writer.h"

#include "results/instructions.h"
#include "results/utf8.h"
#include "stats/figures.h"

#include <stdlib.h>
#include <string.h>

/* A run longer than this is worth the wait for the disk. */
constexpr double DURABLE_SECONDS = 2;

void writer_begin_file(const struct results_writer *writer, struct h5_output *output)
{
    output_group(output, "counters");
    output_group(output, "host");
    struct buffer rows = {};
    config_to_rows(&writer->config, &rows);
    output_table(output, &config_table, rows.data, BUFFER_COUNT(&rows, struct config_row));
    buffer_free(&rows);
    struct config_texts texts = {writer->run.config_text, writer->run.config_notes};
    output_attributes(output, config_table.path, &config_text_fields, &texts);
}

static void open_streams(struct results_writer *writer)
{
    struct h5_output *output = &writer->output;
    for (enum sheet sheet = 0; sheet < SHEET_COUNT; sheet++)
        writer->streams[sheet] =
            sheet == SHEET_INSTRUCTION
                ? stream_of_table(output, &instruction_table)
                : stream_of_array(output,
                                  sheet_layout(&writer->config, sheet, &writer->latency_columns));
    writer->streams[STREAM_TOTALS] = stream_of_table(output, &total_table);
    writer->streams[STREAM_FIGURES] = stream_of_table(output, &figure_table);
    writer->streams[STREAM_REQUESTS] = stream_of_table(output, &request_table);
}

static bool start_file(struct results_writer *writer, const char *path, struct error *error)
{
    if (!output_create(&writer->output, path, error))
        return false;
    writer_begin_file(writer, &writer->output);
    /* Finds a full disk now rather than after the run. */
    output_check(&writer->output, H5Fflush(writer->output.file, H5F_SCOPE_LOCAL));
    return output_is_sound(&writer->output, error);
}

struct results_writer *results_create(const char *path, const struct run_description *run,
                                      struct error *error)
{
    struct results_writer *writer = allocate(1, sizeof *writer);
    writer->config = *run->config;
    writer->run = *run;
    writer->run.config = &writer->config;
    writer->run.gpu_name = valid_utf8(run->gpu_name);
    writer->run.config_text = valid_utf8(run->config_text);
    writer->run.config_notes = valid_utf8(run->config_notes);
    writer->run.trace_name = valid_utf8(run->trace_name);
    if (!start_file(writer, path, error)) {
        error->status = STATUS_BAD_INPUT;
        results_close(writer);
        return nullptr;
    }
    open_streams(writer);
    return writer;
}

void writer_keep_kernel(struct results_writer *writer, const struct results_kernel *kernel)
{
    struct buffer *rows = &writer->kernels;
    size_t size = kernel_table.row_size, end = (kernel->facts.row + 1) * size;
    if (end > rows->size) {
        size_t added = end - rows->size;
        memset(buffer_extend(rows, added), 0, added);
    }
    struct results_kernel row = *kernel;
    row.launch.name = valid_utf8(kernel->launch.name);
    memcpy(rows->data + end - size, &row, size);
    totals_add(&writer->sum, &writer->config, &kernel->totals, kernel->facts.start);
}

bool results_add_kernel(struct results_writer *writer, const struct kernel_record *record,
                        struct error *error)
{
    struct h5_stream **streams = writer->streams;
    uint32_t row = record->facts.row;
    for (enum sheet sheet = 0; sheet < SHEET_COUNT; sheet++)
        if (sheet != SHEET_INSTRUCTION)
            stream_put(streams[sheet], row, record->sheets[sheet], 1);

    size_t count;
    struct results_instruction *instructions = instructions_of_record(record, &count);
    struct results_kernel kernel = {
        .launch = *record->kernel,
        .facts = record->facts,
        .first_instruction = stream_length(streams[SHEET_INSTRUCTION]),
        .instruction_count = count,
        .is_finished = true,
    };
    stream_put(streams[SHEET_INSTRUCTION], kernel.first_instruction, instructions, count);
    free(instructions);

    struct analysis figures;
    totals_of_record(&kernel.totals, record, &writer->config);
    analyse(&writer->config, &kernel.totals, &figures);
    stream_put(streams[STREAM_TOTALS], row, &kernel.totals, 1);
    stream_put(streams[STREAM_FIGURES], row, &figures, 1);
    writer_keep_kernel(writer, &kernel);
    writer->digest += record_digest(record);
    return output_is_sound(&writer->output, error);
}

bool results_add_requests(struct results_writer *writer, const struct logged_request *requests,
                          size_t count, struct error *error)
{
    struct h5_stream *log = writer->streams[STREAM_REQUESTS];
    stream_put(log, stream_length(log), requests, count);
    return output_is_sound(&writer->output, error);
}

uint64_t results_digest(const struct results_writer *writer)
{
    return writer->digest;
}

void results_totals(const struct results_writer *writer, struct totals *totals)
{
    struct totals_sum sum = {.totals = writer->sum.totals};
    buffer_append(&sum.spans, writer->sum.spans.data, writer->sum.spans.size);
    totals_finish(&sum, totals);
}

const struct run_description *results_description(const struct results_writer *writer)
{
    return &writer->run;
}

static void write_timeline(struct h5_output *output, const struct run_outcome *outcome)
{
    /* Write-backs can fill bins beyond the run's last cycle. */
    const struct timeline *timeline = outcome->timeline;
    uint64_t count = TIMELINE_BINS, least = divide_up(outcome->cycles, bit_at(timeline->shift));
    while (count > least && are_all_zero(timeline->bins[count - 1], TIMELINE_COLUMNS))
        count--;
    struct h5_stream *stream = stream_of_array(output, timeline_layout());
    stream_put(stream, 0, timeline->bins, count);
    stream_finish(stream);
    stream_free(stream);
}

static void write_host(struct h5_output *output, const struct run_outcome *outcome)
{
    output_table(output, &rank_table, outcome->ranks, outcome->rank_count);

    uint32_t clusters = outcome->cluster_count, units = clusters + outcome->partition_count;
    struct mapping_row *mapping = allocate(units, sizeof *mapping);
    for (uint32_t unit = 0; unit < units; unit++)
        mapping[unit] = (struct mapping_row){unit < clusters ? MAPPED_CLUSTER : MAPPED_PARTITION,
                                             unit < clusters ? unit : unit - clusters,
                                             outcome->owners[unit], outcome->costs[unit]};
    output_table(output, &mapping_table, mapping, units);
    free(mapping);

    struct prediction_row *predictions = allocate(outcome->prediction_count, sizeof *predictions);
    for (uint32_t i = 0; i < outcome->prediction_count; i++)
        predictions[i] = (struct prediction_row){1U << i, outcome->predicted_speedups[i]};
    output_table(output, &prediction_table, predictions, outcome->prediction_count);
    free(predictions);
}

void writer_end_file(const struct results_writer *writer, struct h5_output *output,
                     const struct run_outcome *outcome)
{
    const struct buffer *kernels = &writer->kernels;
    output_table(output, &kernel_table, kernels->data, kernels->size / kernel_table.row_size);
    write_timeline(output, outcome);
    write_host(output, outcome);
    struct hash_texts hashes;
    struct file_header header = header_of(&writer->run, outcome, writer->digest, &hashes);
    output_attributes(output, "/", &header_fields, &header);
}

bool results_publish(struct results_writer *writer, const struct run_outcome *outcome,
                     struct error *error)
{
    for (unsigned i = 0; i < STREAM_COUNT; i++)
        if (writer_has_stream(writer, i))
            stream_finish(writer->streams[i]);
    writer_end_file(writer, &writer->output, outcome);
    return output_commit(&writer->output, outcome->wall_seconds > DURABLE_SECONDS, error);
}

void results_close(struct results_writer *writer)
{
    if (!writer)
        return;
    for (unsigned i = 0; i < STREAM_COUNT; i++)
        stream_free(writer->streams[i]);
    output_close(&writer->output);
    for (size_t at = 0; at < writer->kernels.size; at += kernel_table.row_size)
        free((char *)((const struct trace_kernel *)(writer->kernels.data + at))->name);
    buffer_free(&writer->kernels);
    buffer_free(&writer->sum.spans);
    free((char *)writer->run.gpu_name);
    free((char *)writer->run.config_text);
    free((char *)writer->run.config_notes);
    free((char *)writer->run.trace_name);
    free(writer);
}
