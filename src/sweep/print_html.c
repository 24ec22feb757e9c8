/* The sweep as tables and plots, in the form that report/html/web/plots.js draws. */
#include "base/nearest.h"
#include "config/value.h"
#include "report/html/page.h"
#include "report/words.h"
#include "sweep/print.h"

#include <math.h>
#include <stdlib.h>

/* With more, the colours repeat and the page gets long. */
enum { MOST_SERIES = 9, MOST_TRACE_PLOTS = 12 };

/* A point's row is its trace, its values, these, and then hidden cells for the plots. */
enum { SPEEDUP, CYCLES, SECONDS, IPC, L1_HITS, L2_HITS, DRAM_USE, LIMITER, MEASURES };

static const struct {
    const char *label, *format;
    int width; /* in pixels */
} measures[MEASURES] = {
    [SPEEDUP] = {"Speed-up", "times", 88},
    [CYCLES] = {"Cycles", "number", 116},
    [SECONDS] = {"Time", "seconds", 84},
    [IPC] = {"IPC", "number", 68},
    [L1_HITS] = {"L1 read hits", "percent", 80},
    [L2_HITS] = {"L2 read hits", "percent", 80},
    [DRAM_USE] = {"DRAM, of its peak", "percent", 88},
    [LIMITER] = {"Limited by", "text", 128},
};

struct page {
    const struct sweep *sweep;
    const struct config_grid *grid;
    char **traces;
    unsigned varied[MAX_AXES_IN_GRID], varied_count; /* the axes with several values */
};

static json_t *number(double value)
{
    return isfinite(value) ? json_real(value) : json_null();
}

static json_t *shown(const char *text)
{
    char *fit = printable(text);
    json_t *string = json_string(fit);
    free(fit);
    return string;
}

static void add(json_t *list, json_t *item)
{
    json_array_append_new(list, item);
}

/* A width of 0 takes the room that is left. */
static void add_column(json_t *columns, const char *label, const char *format, int width)
{
    add(columns, json_pack("{ss ss si}", "label", label, "format", format, "width", width));
}

/* Returns the column's place. */
static int add_hidden_column(json_t *columns, const char *label, const char *format)
{
    add(columns, json_pack("{ss ss sb}", "label", label, "format", format, "hidden", true));
    return (int)json_array_size(columns) - 1;
}

static void add_axis_columns(const struct page *page, json_t *columns)
{
    for (unsigned i = 0; i < page->varied_count; i++)
        add_column(columns, axis_name(&page->grid->axes[page->varied[i]]), "text", 120);
}

static void add_values(const struct page *page, json_t *row, size_t config)
{
    for (unsigned i = 0; i < page->varied_count; i++)
        add(row, shown(grid_value(page->grid, config, page->varied[i])));
}

static void add_measures(const struct sweep *sweep, json_t *row, size_t place)
{
    const struct point *point = &sweep->points[place];
    const struct analysis *analysis = &point->analysis;
    bool is_finished = point->verdict.state == POINT_finished;
    double values[LIMITER] = {
        [SPEEDUP] = speedup_of(sweep, place),
        [CYCLES] = (double)point->totals.cycles,
        [SECONDS] = analysis->seconds,
        [IPC] = analysis->ipc,
        [L1_HITS] = point->totals.sm[SM_L1_READ_SECTORS] ? analysis->l1_hit_rate : NAN,
        [L2_HITS] = point->totals.l2[L2_READ_SECTORS] ? analysis->l2_hit_rate : NAN,
        [DRAM_USE] = analysis->levels[LEVEL_DRAM].share_of_peak,
    };
    for (unsigned measure = 0; measure < LIMITER; measure++)
        add(row, number(is_finished ? values[measure] : NAN));
    add(row, is_finished ? json_string(analysis->limiter.key) : json_null());
}

static bool is_quantity(const struct axis *axis)
{
    return axis->key && (axis->key->kind == KIND_COUNT || axis->key->kind == KIND_SIZE ||
                         axis->key->kind == KIND_FREQUENCY);
}

/* Where a config lies along an axis of a plot. */
static json_t *position(const struct config_grid *grid, size_t config, unsigned place)
{
    const struct axis *axis = &grid->axes[place];
    const char *text = grid_value(grid, config, place);
    struct value value;
    struct error no_value;
    if (!is_quantity(axis))
        return shown(text);
    return number(value_parse(axis->key, text, &value, &no_value) ? (double)value.number : NAN);
}

static int add_position_column(json_t *columns, const struct axis *axis)
{
    const char *format = !is_quantity(axis) ? "text" : "number";
    if (axis->key && axis->key->kind == KIND_SIZE)
        format = "size";
    return add_hidden_column(columns, axis_name(axis), format);
}

static json_t *plot(const struct axis *axis, const char *title, const char *remark, int x, int y,
                    int series)
{
    return json_pack("{ss ss ss* si si si}", "kind", is_quantity(axis) ? "line" : "bar", "title",
                     title, "remark", remark, "x", x, "y", y, "series", series);
}

static bool differs_only_in(const struct config_grid *grid, size_t config, unsigned axis)
{
    for (unsigned other = 0; other <= grid->key_count; other++)
        if (other != axis && grid_place(grid, config, other) != grid->axes[other].baseline)
            return false;
    return true;
}

struct block {
    json_t *columns, *rows, *plots;
};

/* Each trace along one axis, with the other axes at the baseline. */
static void plot_axis(const struct page *page, struct block *block, unsigned place)
{
    static const int plotted[] = {SPEEDUP, L2_HITS, DRAM_USE};
    const struct axis *axis = &page->grid->axes[place];
    int x = add_position_column(block->columns, axis);
    for (size_t point = 0; point < page->sweep->point_count; point++) {
        size_t config = point % page->sweep->config_count;
        add(json_array_get(block->rows, point), differs_only_in(page->grid, config, place)
                                                    ? position(page->grid, config, place)
                                                    : json_null());
    }
    for (size_t i = 0; i < COUNT_OF(plotted); i++) {
        char *remark = format_text("by %s", axis_name(axis));
        add(block->plots, plot(axis, measures[plotted[i]].label, remark, x,
                               1 + (int)page->varied_count + plotted[i], 0));
        free(remark);
    }
}

static unsigned longest_axis(const struct page *page)
{
    unsigned longest = GPU_AXIS;
    for (unsigned i = 0; i < page->varied_count; i++)
        if (page->grid->axes[page->varied[i]].count >= page->grid->axes[longest].count)
            longest = page->varied[i];
    return longest;
}

static json_t *label_without(const struct config_grid *grid, size_t config, unsigned axis)
{
    char *label = grid_label(grid, config, axis);
    json_t *string = shown(label);
    free(label);
    return string;
}

/* All of a trace's points in one plot, which shows how the axes act on each other. */
static void plot_traces(const struct page *page, struct block *block)
{
    const struct sweep *sweep = page->sweep;
    unsigned place = longest_axis(page);
    const struct axis *axis = &page->grid->axes[place];
    if (page->varied_count < 2 || sweep->request->trace_count > MOST_TRACE_PLOTS ||
        sweep->config_count > MOST_SERIES * axis->count)
        return;
    int series = add_hidden_column(block->columns, "Config", "text");
    for (size_t trace = 0; trace < sweep->request->trace_count; trace++)
        add(block->plots, plot(axis, page->traces[trace], "all configs",
                               add_position_column(block->columns, axis),
                               1 + (int)page->varied_count + SPEEDUP, series));
    for (size_t point = 0; point < sweep->point_count; point++) {
        json_t *row = json_array_get(block->rows, point);
        size_t config = point % sweep->config_count;
        add(row, label_without(page->grid, config, place));
        for (size_t trace = 0; trace < sweep->request->trace_count; trace++)
            add(row, trace == point / sweep->config_count ? position(page->grid, config, place)
                                                          : json_null());
    }
}

static json_t *block_json(struct block block, const char *title, const char *text)
{
    return json_pack("{ss ss so so so*}", "title", title, "text", text, "columns", block.columns,
                     "rows", block.rows, "plots", block.plots);
}

static json_t *point_block(const struct page *page)
{
    const struct sweep *sweep = page->sweep;
    struct block block = {json_array(), json_array(), json_array()};
    add_column(block.columns, "Trace", "text", 0);
    add_axis_columns(page, block.columns);
    for (unsigned measure = 0; measure < MEASURES; measure++)
        add_column(block.columns, measures[measure].label, measures[measure].format,
                   measures[measure].width);
    for (size_t point = 0; point < sweep->point_count; point++) {
        json_t *row = json_pack("[s]", page->traces[point / sweep->config_count]);
        add_values(page, row, point % sweep->config_count);
        add_measures(sweep, row, point);
        add(block.rows, row);
    }
    for (unsigned i = 0; i < page->varied_count; i++)
        plot_axis(page, &block, page->varied[i]);
    plot_traces(page, &block);
    json_t *json =
        block_json(block, "Points", "Speed-ups are in simulated time, over the trace's baseline.");
    json_object_set_new(json, "plotsTitle", json_string("What each key changes"));
    if (page->varied_count > 1)
        json_object_set_new(json, "plotsText",
                            json_string("In a plot by one key, the others are at the baseline."));
    return json;
}

static json_t *mean_block(const struct page *page)
{
    if (page->sweep->request->trace_count == 1 || !page->varied_count)
        return nullptr;
    struct block block = {json_array(), json_array(), nullptr};
    add_axis_columns(page, block.columns);
    add_column(block.columns, measures[SPEEDUP].label, measures[SPEEDUP].format,
               measures[SPEEDUP].width);
    for (size_t config = 0; config < page->sweep->config_count; config++) {
        json_t *row = json_array();
        add_values(page, row, config);
        add(row, number(mean_speedup_of(page->sweep, config)));
        add(block.rows, row);
    }
    return block_json(block, "Configs", "The geometric mean over the traces, where all finished.");
}

static json_t *message_block(const struct sweep *sweep)
{
    struct block block = {.rows = json_array()};
    for (size_t point = 0; point < sweep->point_count; point++) {
        const char *message = sweep->points[point].verdict.message;
        char *label = point_label(sweep, point);
        if (*message)
            add(block.rows, json_pack("[s o]", label, shown(message)));
        free(label);
    }
    if (!json_array_size(block.rows)) {
        json_decref(block.rows);
        return nullptr;
    }
    block.columns = json_array();
    add_column(block.columns, "Point", "text", 380);
    add_column(block.columns, "Message", "text", 0);
    return block_json(block, "Messages", "Why a point did not finish, or what to know if it did.");
}

static void add_notice(void *notices, const char *text)
{
    add(notices, json_string(text));
}

static json_t *title_of(const struct page *page)
{
    const char *names[MAX_AXES_IN_GRID] = {"traces"};
    for (unsigned i = 0; i < page->varied_count; i++)
        names[i] = axis_name(&page->grid->axes[page->varied[i]]);
    char *list = list_names(names, max_of(page->varied_count, 1));
    json_t *title = json_sprintf("A sweep of %s", list);
    free(list);
    return title;
}

void print_sweep_html(FILE *out, const struct sweep *sweep)
{
    struct page page = {sweep, sweep->request->grid, .traces = short_trace_names(sweep)};
    for (unsigned axis = 0; axis <= page.grid->key_count; axis++)
        if (page.grid->axes[axis].count > 1)
            page.varied[page.varied_count++] = axis;
    struct census census = take_census(sweep);
    json_t *notices = json_array();
    if (census.finished < census.all)
        add(notices, json_sprintf("%zu of %zu points did not finish. Their messages are below.",
                                  census.all - census.finished, census.all));
    visit_config_notes(sweep, add_notice, notices);
    char *baseline = baseline_label(sweep);
    size_t traces = sweep->request->trace_count, configs = sweep->config_count;
    json_t *facts = json_pack("[[s s] [s s] [s s]]", with_commas(traces).text,
                              traces == 1 ? "trace" : "traces", with_commas(configs).text,
                              configs == 1 ? "config" : "configs", baseline, "is the baseline");
    page_of_plots(out, json_pack("{ss so so so s[o o* o*]}", "kind", "sweep", "title",
                                 title_of(&page), "facts", facts, "notices", notices, "blocks",
                                 point_block(&page), mean_block(&page), message_block(sweep)));
    free(baseline);
    free_names(page.traces);
}
