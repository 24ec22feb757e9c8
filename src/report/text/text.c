#include "report/formats.h"
#include "report/summary.h"
#include "report/text/sections.h"

#include <math.h>
#include <unistr.h>

enum { LABEL_CHARACTERS = 56, BAR_CHARACTERS = 30 };

void write_heading(FILE *out, const char *title)
{
    fprintf(out, "\n== %s\n", title);
}

void end_with_label(FILE *out, const char *label)
{
    const uint8_t *end = (const uint8_t *)label;
    for (unsigned i = 0; i < LABEL_CHARACTERS && *end; i++)
        end += u8_strmblen(end);
    fprintf(out, "  %.*s%s\n", (int)((const char *)end - label), label, *end ? "..." : "");
}

void end_with_bar(FILE *out, double share)
{
    long length = lround(fmin(share, 1) * BAR_CHARACTERS);
    for (long i = 0; i < length; i++)
        fputs(i ? "#" : "  #", out);
    fputc('\n', out);
}

static uint64_t all_instructions(const struct results *results)
{
    uint64_t count = 0;
    for (uint32_t i = 0; i < results->kernel_count; i++)
        count += results->kernels[i].totals.sm[SM_WARP_INSTRUCTIONS];
    return count;
}

bool report_text(FILE *out, const struct selection *selection, const struct selection *baseline,
                 struct error *error)
{
    if (baseline)
        return report_changes(out, baseline, selection, write_text_changes, error);
    const struct results *results = selection->results;
    struct text_report report = {.out = out,
                                 .selection = selection,
                                 .results = results,
                                 .config = results->run.config,
                                 .totals = &selection->all.totals,
                                 .error = error};
    analyse(report.config, report.totals, &report.analysis);
    write_overview(out, &results->run, &results->outcome, report.totals, all_instructions(results),
                   results->digest);
    if (!selection->all.kernels.count)
        return true;
    write_kernel_lists(&report);
    write_traffic(&report);
    if (!write_conflicts(&report))
        return false;
    write_clocks(&report);
    if (!write_latency(&report))
        return false;
    write_curve(&report);
    write_use(&report);
    return write_stalls(&report);
}
