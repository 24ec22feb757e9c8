/* Lists of kernels, functions and streams. */
#include "report/text/sections.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static void write_columns(FILE *out, const char *title, const char *first, const char *last)
{
    write_heading(out, title);
    fprintf(out, "%9s %14s %6s %8s %7s %7s %10s  %-20s  %s\n", first, "cycles", "share", "IPC",
            "L1 hit", "L2 hit", "DRAM GB/s", "limiter", last);
}

static void write_row(const struct text_report *report, uint64_t first, const struct totals *totals,
                      const char *label)
{
    struct analysis analysis;
    analyse(report->config, totals, &analysis);
    fprintf(report->out, "%9" PRIu64 " %14s %6s %8.2f %7s %7s %10.1f  %-20s", first,
            with_commas(totals->cycles).text,
            as_percent(ratio_of(totals->cycles, report->totals->cycles)).text, analysis.ipc,
            totals->sm[SM_L1_READ_SECTORS] ? as_percent(analysis.l1_hit_rate).text : "-",
            totals->l2[L2_READ_SECTORS] ? as_percent(analysis.l2_hit_rate).text : "-",
            analysis.levels[LEVEL_DRAM].bytes_per_second / 1e9, analysis.limiter.key);
    end_with_label(report->out, label);
}

static void write_rest(FILE *out, uint32_t count)
{
    if (count > MOST_LISTED)
        fprintf(out, "  and %s more: choose with --kernel, or see all with --format csv\n",
                with_commas(count - MOST_LISTED).text);
}

static int longest_first(const void *left, const void *right, void *results)
{
    const struct results_kernel *kernels = ((const struct results *)results)->kernels;
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    int order = compare_unsigned(kernels[b].facts.cycles, kernels[a].facts.cycles);
    return order ? order : compare_unsigned(a, b);
}

static void write_kernels(const struct text_report *report)
{
    struct kernel_set all = report->selection->all.kernels;
    uint32_t *order = allocate(all.count, sizeof *order);
    memcpy(order, all.indices, all.count * sizeof *order);
    if (all.count > MOST_LISTED)
        qsort_r(order, all.count, sizeof *order, longest_first, (void *)report->results);
    write_columns(report->out, all.count > MOST_LISTED ? "Longest kernels" : "Kernels", "id",
                  "name");
    for (uint32_t i = 0; i < min_of(all.count, MOST_LISTED); i++) {
        const struct results_kernel *kernel = &report->results->kernels[order[i]];
        char *label = format_text("%s%s", kernel->facts.is_cut ? "(cut short) " : "",
                                  report->selection->labels[order[i]]);
        write_row(report, kernel->launch.id, &kernel->totals, label);
        free(label);
    }
    write_rest(report->out, all.count);
    free(order);
}

static void write_functions(const struct text_report *report)
{
    const struct selection *selection = report->selection;
    write_columns(report->out, "Functions", "launches", "name");
    for (uint32_t i = 0; i < min_of(selection->function_count, MOST_LISTED); i++) {
        const struct kernel_group *function = &selection->functions[i];
        write_row(report, function->kernels.count, &function->totals,
                  selection->labels[function->kernels.indices[0]]);
    }
    write_rest(report->out, selection->function_count);
}

static void write_streams(const struct text_report *report)
{
    const struct selection *selection = report->selection;
    write_columns(report->out, "Streams", "kernels", "stream");
    for (uint32_t i = 0; i < min_of(selection->stream_count, MOST_LISTED); i++) {
        const struct kernel_group *stream = &selection->streams[i];
        char *id = format_text("%" PRIu64,
                               report->results->kernels[stream->kernels.indices[0]].launch.stream);
        write_row(report, stream->kernels.count, &stream->totals, id);
        free(id);
    }
    if (selection->stream_count > MOST_LISTED)
        fprintf(report->out, "  and %u more: see all with --format json\n",
                selection->stream_count - MOST_LISTED);
}

void write_kernel_lists(const struct text_report *report)
{
    const struct selection *selection = report->selection;
    if (selection->function_count < selection->all.kernels.count)
        write_functions(report);
    write_kernels(report);
    if (selection->stream_count > 1)
        write_streams(report);
}
