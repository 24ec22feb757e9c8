#include "report/summary.h"

#include "report/analysis.h"
#include "report/words.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define HEAD "  %-14s"

static void write_title(FILE *out, const struct run_description *run,
                        const struct run_outcome *outcome, uint64_t kernels)
{
    char *trace = printable(run->trace_name), *gpu = printable(run->gpu_name);
    char *reason = printable(outcome->stop_reason);
    fprintf(out, "%s on %s: %s kernel%s\n", trace, gpu, with_commas(kernels).text,
            kernels == 1 ? "" : "s");
    if (*reason || !outcome->is_complete)
        fprintf(out, HEAD "%s\n", outcome->is_complete ? "stopped" : "INCOMPLETE",
                *reason ? reason : "saved while the run was going on");
    free(trace);
    free(gpu);
    free(reason);
}

static void write_figures(FILE *out, const struct config *config, const struct totals *totals)
{
    struct analysis analysis;
    analyse(config, totals, &analysis);
    const struct traffic *dram = &analysis.levels[LEVEL_DRAM];
    fprintf(out, HEAD "%s (%s)\n", "cycles", with_commas(totals->cycles).text,
            with_prefix(analysis.seconds, "s").text);
    fprintf(out, HEAD "%s of warps, IPC %.2f\n", "instructions",
            with_commas(totals->sm[SM_WARP_INSTRUCTIONS]).text, analysis.ipc);
    fprintf(out, HEAD "L1 %s, L2 %s\n", "read hits",
            totals->sm[SM_L1_READ_SECTORS] ? as_percent(analysis.l1_hit_rate).text : "unused",
            totals->l2[L2_READ_SECTORS] ? as_percent(analysis.l2_hit_rate).text : "unused");
    fprintf(out, HEAD "%.1f GB/s, %s of the peak\n", "DRAM", dram->bytes_per_second / 1e9,
            as_percent(dram->share_of_peak).text);
    fprintf(out, HEAD "%s\n", "limited by", analysis.limiter.text);
}

static void write_host(FILE *out, const struct run_outcome *outcome, uint64_t instructions)
{
    fprintf(out, HEAD "%s on %u rank%s, %s warp instructions/s\n", "host",
            outcome->wall_seconds < 1000 ? with_prefix(outcome->wall_seconds, "s").text
                                         : with_prefix(outcome->wall_seconds / 60, "min").text,
            outcome->rank_count, outcome->rank_count == 1 ? "" : "s",
            with_prefix(ratio_of(instructions, outcome->wall_seconds), "").text);
    if (outcome->rank_count < 2)
        return;
    struct rank_use use = analyse_ranks(outcome);
    fprintf(out, HEAD "%s busy; the busiest did %.2f times the mean\n", "ranks",
            as_percent(use.busy_share).text, use.imbalance);
    if (use.worthwhile_ranks > 1)
        fprintf(out, HEAD "up to %u are worth asking for, with a predicted speed-up of %.1f\n", "",
                use.worthwhile_ranks, use.worthwhile_speedup);
    else if (use.worthwhile_ranks)
        fprintf(out, HEAD "one is enough: more are predicted to gain little\n", "");
}

static void write_notes(FILE *out, const char *notes)
{
    while (*notes) {
        char *line = format_text("%.*s", (int)strcspn(notes, "\n"), notes),
             *shown = printable(line);
        fprintf(out, HEAD "%s\n", "note", shown);
        notes += strlen(line);
        notes += strspn(notes, "\n");
        free(line);
        free(shown);
    }
}

void write_overview(FILE *out, const struct run_description *run, const struct run_outcome *outcome,
                    const struct totals *totals, uint64_t run_instructions, uint64_t digest)
{
    write_title(out, run, outcome, totals->kernels);
    write_figures(out, run->config, totals);
    write_host(out, outcome, run_instructions);
    write_notes(out, run->config_notes);
    fprintf(out, HEAD "%016" PRIx64 "\n", "digest", digest);
}

void report_summary(FILE *out, const struct results_writer *writer,
                    const struct run_outcome *outcome, const char *path)
{
    struct totals totals;
    results_totals(writer, &totals);
    write_overview(out, results_description(writer), outcome, &totals,
                   totals.sm[SM_WARP_INSTRUCTIONS], results_digest(writer));
    char *shown = printable(path);
    fprintf(out, HEAD "%s\n", "results", shown);
    free(shown);
}
