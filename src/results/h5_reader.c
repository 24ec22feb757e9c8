#include "results/h5_reader.h"

#include "config/settings.h"
#include "results/instructions.h"

#include <stdlib.h>
#include <string.h>

static bool read_header(struct open_results *file, struct error *error)
{
    struct file_header header;
    struct results *results = &file->results;
    input_attributes(&file->input, "/", &header_fields, &header);
    if (strcmp(header.format, FORMAT_NAME) != 0)
        return bad_input(error, "%s is an HDF5 file, but not the results of a warploom run",
                         results->path);
    if (header.format_version > FORMAT_VERSION)
        return bad_input(error,
                         "%s has format version %u, from warploom %s; this release reads up to "
                         "version %d",
                         results->path, header.format_version, header.version, FORMAT_VERSION);
    results->version = header.version;
    results->digest = strtoull(header.digest, nullptr, 16);
    results->run = (struct run_description){
        .config = &file->config,
        .gpu_name = header.gpu,
        .trace_name = header.trace,
        .trace_identity = strtoull(header.trace_identity, nullptr, 16),
        .model_version = header.model_version,
    };
    results->outcome = (struct run_outcome){
        .is_complete = header.is_complete,
        .stop_reason = header.stop_reason,
        .cycles = header.cycles,
        .timeline = &file->timeline,
        .wall_seconds = header.wall_seconds,
        .window_cycles = header.window_cycles,
    };
    file->timeline.shift = highest_bit(header.bin_cycles | 1);
    return true;
}

static bool read_config(struct open_results *file, struct error *error)
{
    /* Keys that are newer than the file keep their defaults. */
    struct settings *defaults = settings_new();
    bool ok = settings_resolve(defaults, &file->config, error);
    settings_free(defaults);
    size_t count;
    const struct config_row *rows =
        ok ? input_table(&file->input, &config_table, &count, error) : nullptr;
    if (!rows)
        return false;
    if (!config_from_rows(&file->config, rows, count))
        return input_is_damaged(&file->input, config_table.path, error);
    struct config_texts texts;
    input_attributes(&file->input, config_table.path, &config_text_fields, &texts);
    file->results.run.config_text = texts.text;
    file->results.run.config_notes = texts.notes;
    return true;
}

static bool read_totals(struct open_results *file, struct results_kernel *kernels,
                        struct error *error)
{
    size_t count;
    struct totals *totals = input_table(&file->input, &total_table, &count, error);
    if (!totals)
        return false;
    struct array_layout layout = sheet_layout(&file->config, SHEET_CURVE, nullptr);
    struct h5_array *curves = array_open(&file->input, &layout);
    bool ok = curves != nullptr;
    for (struct results_kernel *kernel = kernels;
         ok && kernel < kernels + file->results.kernel_count; kernel++) {
        uint32_t row = kernel->facts.row;
        ok = row < count && array_add(curves, row, totals[row].curve[0]);
        if (!ok)
            break;
        totals_complete(&totals[row]);
        kernel->totals = totals[row];
        kernel->facts.cycles = totals[row].cycles;
    }
    array_close(curves);
    return ok || input_is_damaged(&file->input, layout.path, error);
}

static bool read_kernels(struct open_results *file, struct error *error)
{
    size_t count;
    const char *rows = input_table(&file->input, &kernel_table, &count, error);
    if (!rows)
        return false;
    struct results_kernel *kernels = input_own(&file->input, allocate(count, sizeof *kernels));
    uint64_t instructions = input_length(&file->input, instruction_table.path);
    file->results.kernels = kernels;
    for (size_t row = 0; row < count; row++) {
        struct results_kernel *kernel = &kernels[file->results.kernel_count];
        memcpy(kernel, rows + row * kernel_table.row_size, kernel_table.row_size);
        kernel->facts.row = (uint32_t)row;
        if (kernel->instruction_count > instructions)
            return input_is_damaged(&file->input, instruction_table.path, error);
        file->results.kernel_count += kernel->is_finished;
    }
    return read_totals(file, kernels, error);
}

static bool read_timeline(struct open_results *file, struct error *error)
{
    struct array_layout layout = timeline_layout();
    struct h5_array *bins = array_open(&file->input, &layout);
    bool ok = bins && array_length(bins) <= TIMELINE_BINS;
    for (uint64_t bin = 0; ok && bin < array_length(bins); bin++)
        ok = array_add(bins, bin, file->timeline.bins[bin]);
    array_close(bins);
    return ok || input_is_damaged(&file->input, layout.path, error);
}

static bool read_mapping(struct open_results *file, struct error *error)
{
    struct run_outcome *outcome = &file->results.outcome;
    size_t count;
    const struct mapping_row *rows = input_table(&file->input, &mapping_table, &count, error);
    if (!rows)
        return false;
    uint32_t *owners = input_own(&file->input, allocate(count, sizeof *owners));
    double *costs = input_own(&file->input, allocate(count, sizeof *costs));
    for (size_t unit = 0; unit < count; unit++) {
        if (rows[unit].rank >= outcome->rank_count)
            return input_is_damaged(&file->input, mapping_table.path, error);
        owners[unit] = rows[unit].rank;
        costs[unit] = rows[unit].cost;
        outcome->cluster_count += rows[unit].kind == MAPPED_CLUSTER;
    }
    outcome->partition_count = (uint32_t)count - outcome->cluster_count;
    outcome->owners = owners;
    outcome->costs = costs;
    return true;
}

static bool read_host(struct open_results *file, struct error *error)
{
    struct run_outcome *outcome = &file->results.outcome;
    size_t ranks, count;
    outcome->ranks = input_table(&file->input, &rank_table, &ranks, error);
    outcome->rank_count = (uint32_t)ranks;
    const struct prediction_row *rows = input_table(&file->input, &prediction_table, &count, error);
    if (!outcome->ranks || !rows)
        return false;
    double *speedups = input_own(&file->input, allocate(count, sizeof *speedups));
    for (size_t i = 0; i < count; i++)
        speedups[i] = rows[i].speedup;
    outcome->predicted_speedups = speedups;
    outcome->prediction_count = (uint32_t)min_of(count, 32);
    return read_mapping(file, error);
}

struct results *results_open(const char *path, struct error *error)
{
    struct open_results *file = allocate(1, sizeof *file);
    bool ok = input_open(&file->input, path, error);
    file->results.path = file->input.path;
    if (!ok || !read_header(file, error) || !read_config(file, error) ||
        !read_kernels(file, error) || !read_timeline(file, error) || !read_host(file, error)) {
        input_close(&file->input);
        free(file);
        return nullptr;
    }
    file->results.request_count = input_length(&file->input, request_table.path);
    file->instructions = h5_table_open(&file->input, &instruction_table);
    return &file->results;
}

void results_free(struct results *results)
{
    if (!results)
        return;
    h5_table_close(&opened(results)->instructions);
    input_close(&opened(results)->input);
    free(results);
}

void results_sum_totals(const struct results *results, struct kernel_set kernels,
                        struct totals *totals)
{
    struct totals_sum sum = {};
    for (uint32_t i = 0; i < kernels.count; i++) {
        const struct results_kernel *kernel = &results->kernels[kernels.indices[i]];
        totals_add(&sum, results->run.config, &kernel->totals, kernel->facts.start);
    }
    totals_finish(&sum, totals);
}

/* Returns `rows` if they were read, and otherwise frees them and says what is damaged. */
static void *checked_rows(void *rows, bool were_read, const struct results *results,
                          const char *path, struct error *error)
{
    if (were_read)
        return rows;
    free(rows);
    input_is_damaged(&opened(results)->input, path, error);
    return nullptr;
}

uint64_t *results_read_sheet(const struct results *results, enum sheet sheet,
                             struct kernel_set kernels, struct error *error)
{
    struct latency_columns latency;
    struct array_layout layout = sheet_layout(results->run.config, sheet, &latency);
    struct h5_array *array = array_open(&opened(results)->input, &layout);
    uint64_t *sum = allocate(layout.rows, layout.columns.count * sizeof *sum);
    bool ok = array != nullptr;
    for (uint32_t i = 0; ok && i < kernels.count; i++)
        ok = array_add(array, results->kernels[kernels.indices[i]].facts.row, sum);
    array_close(array);
    return checked_rows(sum, ok, results, layout.path, error);
}

struct results_instruction *results_read_instructions(const struct results *results,
                                                      struct kernel_set kernels, size_t *count,
                                                      struct error *error)
{
    struct results_instruction *rows = allocate(0, sizeof *rows);
    bool ok = true;
    *count = 0;
    for (uint32_t i = 0; ok && i < kernels.count; i++) {
        const struct results_kernel *kernel = &results->kernels[kernels.indices[i]];
        size_t added = kernel->instruction_count;
        rows = reallocate(rows, *count + added, sizeof *rows);
        ok = h5_table_read(&opened(results)->instructions, kernel->first_instruction, added,
                           rows + *count);
        *count = ok ? merge_instructions(rows, *count + added) : 0;
    }
    return checked_rows(rows, ok, results, instruction_table.path, error);
}

struct logged_request *results_read_requests(const struct results *results, uint64_t first,
                                             size_t *count, struct error *error)
{
    *count = min_of(*count, results->request_count - min_of(first, results->request_count));
    struct logged_request *rows = allocate(*count, sizeof *rows);
    struct h5_table log = h5_table_open(&opened(results)->input, &request_table);
    bool ok = !*count || h5_table_read(&log, first, *count, rows);
    h5_table_close(&log);
    return checked_rows(rows, ok, results, request_table.path, error);
}
