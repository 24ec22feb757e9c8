/* The memory system: traffic, clocks, latency and the miss-ratio curve. */
#include "base/quantity.h"
#include "config/derived.h"
#include "report/text/sections.h"
#include "stats/limiter.h"

#include <stdlib.h>

static void write_flow(FILE *out, int indent, const char *label, const struct traffic *traffic)
{
    fprintf(out, "%*s%-*s %13s %13s %10s %11s %10s %11s %8s\n", indent, "", 19 - indent, label,
            with_commas(traffic->requests).text,
            traffic->sectors ? with_commas(traffic->sectors).text : "-",
            as_size(traffic->bytes).text, with_prefix(traffic->requests_per_second, "").text,
            traffic->sectors ? with_prefix(traffic->sectors_per_second, "").text : "-",
            with_prefix(traffic->bytes_per_second, "B/s").text,
            as_percent(traffic->share_of_peak).text);
}

void write_traffic(const struct text_report *report)
{
    FILE *out = report->out;
    const struct analysis *analysis = &report->analysis;
    write_heading(out, "Memory accesses, per simulated second");
    fprintf(out, "%19s %13s %13s %10s %11s %10s %11s %8s\n", "", "requests", "sectors", "bytes",
            "requests/s", "sectors/s", "bytes/s", "of peak");
    for (enum level level = 0; level < LEVEL_COUNT; level++) {
        write_flow(out, 2, level_labels[level].text, &analysis->levels[level]);
        for (enum flow flow = 0; flow < FLOW_COUNT; flow++)
            if (flow_levels[flow] == level && analysis->flows[flow].requests)
                write_flow(out, 4, flow_labels[flow].text, &analysis->flows[flow]);
    }
    if (analysis->levels[LEVEL_DRAM].sectors)
        fprintf(out, "  %s of DRAM sectors came from an open row.\n",
                as_percent(analysis->row_hit_rate).text);
}

void write_clocks(const struct text_report *report)
{
    const struct config *config = report->config;
    struct derived_figures derived = derive_figures(config);
    const double *use = report->analysis.use;
    const struct {
        const char *key, *part;
        uint64_t hertz;
        double peak;
        enum resource busiest;
    } clocks[] = {
        {"clock.core", "L1", config->clock_core, derived.peak.l1_bytes,
         busiest_resource(use, RESOURCE_SHARED)},
        {"clock.noc", "each way", config->clock_noc, derived.peak.noc_bytes,
         use[RESOURCE_NETWORK_OUT] > use[RESOURCE_NETWORK_BACK] ? RESOURCE_NETWORK_OUT
                                                                : RESOURCE_NETWORK_BACK},
        {"clock.l2", "L2", config->clock_l2, derived.peak.l2_bytes, RESOURCE_L2},
        {"clock.dram", "DRAM", config->clock_dram, derived.peak.dram_bytes, RESOURCE_DRAM},
    };
    write_heading(report->out, "Clocks");
    fprintf(report->out, "%25s %20s  %s\n", "", "peak", "busiest part");
    for (size_t i = 0; i < COUNT_OF(clocks); i++)
        fprintf(report->out, "  %-10s %12s %11s %-8s  %6s of %s\n", clocks[i].key,
                format_frequency(clocks[i].hertz).text, with_prefix(clocks[i].peak, "B/s").text,
                clocks[i].part, as_percent(use[clocks[i].busiest]).text,
                resource_labels[clocks[i].busiest].text);
}

bool write_latency(const struct text_report *report)
{
    FILE *out = report->out;
    write_heading(out, "Latency of reads that leave an SM, in core cycles");
    if (!report->totals->timed_reads) {
        fputs("  No read left an SM.\n", out);
        return true;
    }
    uint64_t *rows = results_read_sheet(report->results, SHEET_LATENCY,
                                        report->selection->all.kernels, report->error);
    if (!rows)
        return false;
    const double *means = report->analysis.stage_means;
    fprintf(out, "  %-14s %10s %10s %8s %8s\n", "stage", "mean", "mean ns", "median", "99%");
    for (enum stage stage = 0; stage < STAGE_COUNT; stage++) {
        const uint64_t *row = rows + (size_t)stage * LATENCY_COLUMNS;
        fprintf(out, "  %-14s %10.1f %10.1f %8.0f %8.0f", stage_infos[stage].key, means[stage],
                1e9 * ratio_of(means[stage], report->config->clock_core),
                latency_percentile(row, 0.5), latency_percentile(row, 0.99));
        end_with_bar(out, stage == STAGE_TOTAL ? 0 : ratio_of(means[stage], means[STAGE_TOTAL]));
    }
    free(rows);
    return true;
}

void write_curve(const struct text_report *report)
{
    FILE *out = report->out;
    const struct miss_curve *curve = &report->analysis.curve;
    write_heading(out, "L2 read misses by capacity");
    if (!report->totals->l2[L2_READ_SECTORS]) {
        fputs("  No read reached the L2.\n", out);
        return;
    }
    for (unsigned row = 0; curve->is_known && row < CURVE_ROWS; row++) {
        fprintf(out, "  %-4s %10s %7s", row == CURVE_ACTUAL_ROW ? "now" : "",
                as_size(curve->capacity_bytes[row]).text, as_percent(curve->miss_ratio[row]).text);
        end_with_bar(out, curve->miss_ratio[row]);
    }
    char *meaning = explain_curve(curve);
    fprintf(out, "  Footprint %s%s; compulsory misses %s (%s of reads).\n  %s\n",
            as_size(curve->footprint_bytes).text,
            report->totals->kernels > 1 ? " in the kernel with the largest" : "",
            with_commas(report->totals->l2[L2_COMPULSORY_MISSES]).text,
            as_percent(curve->compulsory_ratio).text, meaning);
    free(meaning);
}
