#include "report/words.h"
#include "sweep/print.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define FIGURES "%10s %14s %10s %8s %8s %7s  %s\n"

struct layout {
    FILE *out;
    const struct config_grid *grid;
    int trace_width, axis_widths[MAX_AXES_IN_GRID];
};

static const char MEAN_LABEL[] = "geometric mean";

static int widest(int width, const char *text)
{
    return (int)max_of((uint64_t)width, strlen(text));
}

static void measure_axes(struct layout *layout)
{
    for (unsigned place = 0; place <= layout->grid->key_count; place++) {
        const struct axis *axis = &layout->grid->axes[place];
        int *width = &layout->axis_widths[place];
        *width = widest(0, axis_name(axis));
        for (size_t i = 0; i < axis->count; i++)
            *width = widest(*width, axis->values[i]);
    }
}

static void start_row(const struct layout *layout, const char *trace, size_t config)
{
    fprintf(layout->out, "%-*s", layout->trace_width, trace);
    for (unsigned axis = 0; axis <= layout->grid->key_count; axis++) {
        char *value = printable(grid_value(layout->grid, config, axis));
        fprintf(layout->out, "  %-*s", layout->axis_widths[axis], value);
        free(value);
    }
}

static struct words as_factor(double speedup)
{
    struct words words = {"-"};
    if (!isnan(speedup))
        snprintf(words.text, sizeof words.text, "%.3f", speedup);
    return words;
}

static struct words as_hit_rate(double rate, uint64_t reads)
{
    return reads ? as_percent(rate) : (struct words){"-"};
}

static void write_figures(FILE *out, const struct sweep *sweep, size_t place)
{
    const struct point *point = &sweep->points[place];
    const struct analysis *analysis = &point->analysis;
    if (point->verdict.state != POINT_finished) {
        fprintf(out, "%10s\n", point->verdict.state == POINT_failed ? "failed" : "not run");
        return;
    }
    fprintf(out, FIGURES, as_factor(speedup_of(sweep, place)).text,
            with_commas(point->totals.cycles).text, with_prefix(analysis->seconds, "s").text,
            as_hit_rate(analysis->l1_hit_rate, point->totals.sm[SM_L1_READ_SECTORS]).text,
            as_hit_rate(analysis->l2_hit_rate, point->totals.l2[L2_READ_SECTORS]).text,
            as_percent(analysis->levels[LEVEL_DRAM].share_of_peak).text, analysis->limiter.key);
}

void print_sweep_text(FILE *out, const struct sweep *sweep)
{
    size_t trace_count = sweep->request->trace_count;
    struct layout layout = {out, sweep->request->grid,
                            .trace_width = widest(0, trace_count > 1 ? MEAN_LABEL : "trace")};
    char **names = short_trace_names(sweep);
    for (size_t trace = 0; trace < trace_count; trace++)
        layout.trace_width = widest(layout.trace_width, names[trace]);
    measure_axes(&layout);

    fprintf(out, "%-*s", layout.trace_width, "trace");
    for (unsigned axis = 0; axis <= layout.grid->key_count; axis++)
        fprintf(out, "  %-*s", layout.axis_widths[axis], axis_name(&layout.grid->axes[axis]));
    fprintf(out, FIGURES, "speed-up", "cycles", "time", "L1 hits", "L2 hits", "DRAM", "limited by");
    for (size_t place = 0; place < sweep->point_count; place++) {
        start_row(&layout, names[place / sweep->config_count], place % sweep->config_count);
        write_figures(out, sweep, place);
    }
    for (size_t config = 0; trace_count > 1 && config < sweep->config_count; config++) {
        double mean = mean_speedup_of(sweep, config);
        if (isnan(mean))
            continue;
        start_row(&layout, MEAN_LABEL, config);
        fprintf(out, "%10s\n", as_factor(mean).text);
    }
    char *baseline = baseline_label(sweep);
    fprintf(out, "\nSpeed-ups are in simulated time, over %s.\n", baseline);
    free(baseline);
    free_names(names);
}

static void write_note(void *out, const char *text)
{
    fprintf(out, "note: %s\n", text);
}

void print_sweep_summary(FILE *out, const struct sweep *sweep)
{
    static const char *const leads[] = {
        [POINT_not_run] = "not run", [POINT_finished] = "note", [POINT_failed] = "failed"};
    visit_config_notes(sweep, write_note, out);
    for (size_t place = 0; place < sweep->point_count; place++) {
        const struct verdict *verdict = &sweep->points[place].verdict;
        if (!*verdict->message)
            continue;
        char *label = point_label(sweep, place), *message = printable(verdict->message);
        fprintf(out, "%s: %s: %s\n", leads[verdict->state], label, message);
        free(label);
        free(message);
    }
    struct census census = take_census(sweep);
    fprintf(out, "%zu point%s: %zu simulated, %zu reused, %zu unfinished.\n", census.all,
            census.all == 1 ? "" : "s", census.finished - census.reused, census.reused,
            census.all - census.finished);
}
