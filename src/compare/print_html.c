#include "compare/print.h"

#include <math.h>

#include "report/html/page.h"

/* Each kernel's row starts with these; then each counter has three cells. */
enum { KERNEL_ID, KERNEL_LAUNCH, KERNEL_NAME, KERNEL_CELLS };
enum { COUNTER_ERROR, COUNTER_SIMULATED, COUNTER_MEASURED, COUNTER_CELLS };

static const char *format_of(const struct measure *measure)
{
    static const char *const formats[DIMENSION_UNKNOWN] = {[DIMENSION_COUNT] = "number",
                                                           [DIMENSION_BYTES] = "number",
                                                           [DIMENSION_SECONDS] = "seconds",
                                                           [DIMENSION_PERCENT] = "percent",
                                                           [DIMENSION_PER_SECOND] = "byte_rate"};
    return formats[measure->dimension];
}

static json_t *column(const char *label, const char *format)
{
    return json_pack("{ss ss}", "label", label, "format", format);
}

static json_t *counter_block(const struct comparison *comparison)
{
    json_t *rows = json_array();
    for (size_t c = 0; c < comparison->counter_count; c++) {
        const struct compared_counter *counter = &comparison->counters[c];
        const struct agreement *agreement = &counter->agreement;
        json_array_append_new(rows, json_pack("[s s I s s o o o o]", counter->measure->key,
                                              counter->metric, (json_int_t)agreement->count,
                                              in_words(counter->measure, agreement->simulated).text,
                                              in_words(counter->measure, agreement->measured).text,
                                              json_figure(agreement->mean_error),
                                              json_figure(agreement->bias),
                                              json_figure(agreement->worst_error),
                                              json_figure(agreement->correlation)));
    }
    return json_pack(
        "{ss ss so s[{ss ss si} o {ss ss si} o o o o o o]}", "title", "Counters", "text",
        "An error is simulated over measured, less one: red is too high and blue too low. Values "
        "are "
        "means over the kernels.",
        "rows", rows, "columns", "label", "Counter", "format", "text", "width", 190,
        column("Nsight Compute's metric", "text"), "label", "Kernels", "format", "number", "width",
        72, column("Simulated", "words"), column("Measured", "words"),
        column("Mean error", "percent"), column("Bias", "difference"),
        column("Worst", "difference"), column("Correlation", "correlation"));
}

static json_t *kernel_row(const struct comparison *comparison, size_t place)
{
    const struct compared_kernel *kernel = &comparison->kernels[place];
    json_t *row =
        json_pack("[I I s]", (json_int_t)simulated_kernel(comparison, kernel->ours)->launch.id,
                  (json_int_t)comparison->export.launches[kernel->theirs].id,
                  comparison->ours.launches[kernel->ours].name);
    for (size_t c = 0; c < comparison->counter_count; c++) {
        double simulated = comparison->counters[c].simulated[place];
        double measured = comparison->counters[c].measured[place];
        json_array_append_new(row, json_figure(relative_error(simulated, measured)));
        json_array_append_new(row, json_figure(simulated));
        json_array_append_new(row, json_figure(measured));
    }
    return row;
}

static json_t *counter_plot(const struct compared_counter *counter, int first_cell)
{
    const struct measure *measure = counter->measure;
    const char *unit = measure->dimension == DIMENSION_COUNT ? measure->unit : "";
    double error = counter->agreement.mean_error;
    return json_pack("{ss ss so* si si si ss++ ss++}", "kind", "agreement", "title", measure->key,
                     "remark",
                     isnan(error) ? nullptr : json_sprintf("%s error", as_percent(error).text), "x",
                     first_cell + COUNTER_MEASURED, "y", first_cell + COUNTER_SIMULATED, "name",
                     KERNEL_NAME, "xLabel", "measured", *unit ? " " : "", unit, "yLabel",
                     "simulated", *unit ? " " : "", unit);
}

static json_t *kernel_block(const struct comparison *comparison)
{
    json_t *rows = json_array(), *plots = json_array();
    json_t *columns = json_pack("[o o {ss ss si}]", column("Id", "id"), column("Nsight ID", "id"),
                                "label", "Kernel", "format", "name", "width", 280);
    for (size_t c = 0; c < comparison->counter_count; c++) {
        const struct measure *measure = comparison->counters[c].measure;
        json_array_append_new(columns, column(measure->key, "difference"));
        for (int cell = COUNTER_SIMULATED; cell < COUNTER_CELLS; cell++)
            json_array_append_new(
                columns, json_pack("{ss sb}", "format", format_of(measure), "hidden", true));
        json_array_append_new(
            plots, counter_plot(&comparison->counters[c], KERNEL_CELLS + COUNTER_CELLS * (int)c));
    }
    for (size_t i = 0; i < comparison->kernel_count; i++)
        json_array_append_new(rows, kernel_row(comparison, i));
    return json_pack(
        "{ss ss++ so so so ss ss}", "title", "Kernels", "text",
        "The error of each counter, with the worst kernels by ", comparison->ranked_by, " first.",
        "columns", columns, "rows", rows, "plots", plots, "plotsTitle",
        "Simulated against measured", "plotsText",
        "A point is a kernel. The line is exact agreement, and the band 10% either way.");
}

static json_t *unmatched_block(const struct comparison *comparison)
{
    if (!comparison->unmatched_count)
        return nullptr;
    json_t *rows = json_array();
    for (size_t i = 0; i < comparison->unmatched_count; i++) {
        const struct unmatched *one = &comparison->unmatched[i];
        json_array_append_new(
            rows, json_pack("[s I s o]", one->is_simulated ? "results" : "export",
                            (json_int_t)one->id, one->launch->name,
                            json_owned_text(explain_match(one->launch, one->is_simulated))));
    }
    return json_pack("{ss so s[{ss ss si} o o o]}", "title", "Not matched", "rows", rows, "columns",
                     "label", "Only in", "format", "text", "width", 80, column("Id", "id"),
                     column("Kernel", "name"), column("Reason", "text"));
}

void print_comparison_html(FILE *out, const struct comparison *comparison)
{
    const struct run_description *run = &comparison->selection->results->run;
    const char *device = comparison->export.device;
    json_t *facts = json_pack(
        "[[s s++] [s s+] [s s] [s s]]", with_commas(comparison->kernel_count).text, "of ",
        with_commas(comparison->ours.count).text, " simulated kernels matched",
        with_commas(comparison->theirs.count).text, "profiled in ", comparison->export_path,
        run->gpu_name, "simulated", device ? device : "An unnamed GPU", "measured");
    page_of_plots(out, json_pack("{ss ss ss so sO s[o o o*]}", "kind", "comparison", "title",
                                 run->trace_name, "subtitle", "against hardware", "facts", facts,
                                 "notices", comparison->notes, "blocks", counter_block(comparison),
                                 kernel_block(comparison), unmatched_block(comparison)));
}
