/* The sweep's table, whose one list of columns serves HDF5 and CSV. */
#include "base/quantity.h"
#include "report/flat.h"
#include "results/h5_table_file.h"
#include "results/utf8.h"
#include "sweep/print.h"

#include <math.h>
#include <stdlib.h>

#define SWEEP_FORMAT_NAME "warploom sweep"
enum { SWEEP_FORMAT_VERSION = 1 };

struct row {
    const char *trace;
    union {
        const char *text;
        uint64_t count;
    } values[MAX_AXES_IN_GRID];
    bool is_baseline;
    double speedup;
    const char *message;
    struct point point;
};

struct header {
    const char *format, *version;
    uint32_t format_version;
};

struct table {
    struct buffer columns; /* struct field */
    struct field_list fields;
    size_t first_measure, end_of_measures; /* the columns that only a finished point has */
    struct buffer texts;                   /* char *, to free */
};

#define STATE_NAME(name) #name,
static const char *const state_words[] = {POINT_STATES(STATE_NAME)};
static const struct name_list state_names = LIST_OF(state_words);

/* clang-format off */
#define F(member, key, unit, meaning) FIELD(struct row, member, key, unit, meaning),
static const struct field trace_column[] = {F(trace, "trace", "", "The trace, as it was named.")};
static const struct field state_columns[] = {
    F(is_baseline, "baseline", "", "True for the point that the trace's speed-ups are over.")
    ENUM_FIELD(struct row, point.verdict.state, "state", state_names, "Only a finished point has counters and figures."),
};
static const struct field run_columns[] = {
    F(speedup, "speedup", "", "Simulated seconds of the trace's baseline over this point's. NaN unless both finished.")
    F(point.digest, "digest", "", "The run's hash of all model counters.")
    F(point.host_seconds, "host_seconds", "s", "How long it took to simulate.")
    F(point.totals.kernels, "kernels", "", "The kernels that the counters are summed over.")
};
static const struct field closing_columns[] = {
    F(point.results, "results", "", "The point's results file, from the sweep's folder.")
    F(message, "message", "", "Why the point did not finish, or what to know if it did.")
};
static const struct field header_columns[] = {
    FIELD(struct header, format, "format", "", ""),
    FIELD(struct header, format_version, "format_version", "", ""),
    FIELD(struct header, version, "version", "", ""),
};
/* clang-format on */

static void add_columns(struct table *table, const struct field_list *fields, size_t offset)
{
    FOR_EACH_FIELD (field, fields) {
        struct field *column = BUFFER_PUSH(&table->columns, struct field);
        *column = *field;
        column->offset += offset;
        /* A key's name is kept for its axis. */
        if (find_key(field->info.key) != KEY_TOTAL)
            column->info.key = *BUFFER_PUSH(&table->texts, char *) =
                format_text("%s.counted", field->info.key);
    }
}

static bool holds_counts(const struct axis *axis)
{
    uint64_t count;
    struct error no_count;
    bool all_are = axis->key && axis->key->kind == KIND_COUNT;
    for (size_t i = 0; all_are && i < axis->count; i++)
        all_are = parse_count(axis->values[i], &count, &no_count);
    return all_are;
}

static struct field axis_column(const struct config_grid *grid, unsigned place)
{
    const struct axis *axis = &grid->axes[place];
    struct field column = holds_counts(axis)
                              ? (struct field)FIELD(struct row, values[0].count, "", "", "")
                              : (struct field)FIELD(struct row, values[0].text, "", "", "");
    column.info.key = axis_name(axis);
    column.info.meaning = axis->key ? axis->key->meaning : "The GPU that the keys are set on.";
    column.offset += place * sizeof MEMBER_OF(struct row, values[0]);
    return column;
}

enum { FIRST_AXIS_COLUMN = COUNT_OF(trace_column) };

static struct table table_of(const struct config_grid *grid)
{
    struct table table = {};
    add_columns(&table, &(struct field_list)LIST_OF(trace_column), 0);
    for (unsigned axis = 0; axis <= grid->key_count; axis++)
        *BUFFER_PUSH(&table.columns, struct field) = axis_column(grid, axis);
    add_columns(&table, &(struct field_list)LIST_OF(state_columns), 0);
    table.first_measure = BUFFER_COUNT(&table.columns, struct field);
    add_columns(&table, &(struct field_list)LIST_OF(run_columns), 0);
    add_columns(&table, &total_fields, offsetof(struct row, point.totals));
    add_columns(&table, &figure_fields, offsetof(struct row, point.analysis));
    table.end_of_measures = BUFFER_COUNT(&table.columns, struct field);
    add_columns(&table, &(struct field_list)LIST_OF(closing_columns), 0);
    table.fields = (struct field_list){BUFFER_ITEMS(&table.columns, struct field),
                                       BUFFER_COUNT(&table.columns, struct field)};
    return table;
}

static void table_free(struct table *table)
{
    for (size_t i = 0; i < BUFFER_COUNT(&table->texts, char *); i++)
        free(BUFFER_ITEMS(&table->texts, char *)[i]);
    buffer_free(&table->texts);
    buffer_free(&table->columns);
}

static const char *text_cell(struct table *table, const char *bytes)
{
    return *BUFFER_PUSH(&table->texts, char *) = valid_utf8(bytes);
}

static void fill_row(struct table *table, const struct sweep *sweep, size_t place, struct row *row)
{
    const struct config_grid *grid = sweep->request->grid;
    size_t config = place % sweep->config_count;
    *row = (struct row){
        .trace = text_cell(table, sweep->request->traces[place / sweep->config_count]),
        .is_baseline = config == grid_baseline(grid),
        .speedup = speedup_of(sweep, place),
        .message = sweep->points[place].verdict.message,
        .point = sweep->points[place],
    };
    if (row->point.verdict.state != POINT_finished)
        row->point.results[0] = '\0';
    for (unsigned axis = 0; axis <= grid->key_count; axis++) {
        const char *value = grid_value(grid, config, axis);
        struct error never;
        if (table->fields.items[FIRST_AXIS_COLUMN + axis].type == FIELD_TEXT)
            row->values[axis].text = text_cell(table, value);
        else
            parse_count(value, &row->values[axis].count, &never);
    }
}

bool save_sweep_hdf5(const char *path, const struct sweep *sweep, struct error *error)
{
    struct table table = table_of(sweep->request->grid);
    struct row *rows = allocate(sweep->point_count, sizeof *rows);
    for (size_t place = 0; place < sweep->point_count; place++)
        fill_row(&table, sweep, place, &rows[place]);
    struct table_file file = {
        .header_fields = &(struct field_list)LIST_OF(header_columns),
        .header = &(struct header){SWEEP_FORMAT_NAME, WARPLOOM_VERSION, SWEEP_FORMAT_VERSION},
        .layout = &(struct table_layout){"points", "A row for each trace on each config.",
                                         &table.fields, sizeof *rows},
        .rows = rows,
        .row_count = sweep->point_count,
    };
    bool ok = table_file_write(path, &file, error);
    free(rows);
    table_free(&table);
    return ok;
}

static bool has_value(const struct table *table, size_t column, const struct row *row)
{
    const struct field *field = &table->fields.items[column];
    if (column < table->first_measure || column >= table->end_of_measures)
        return true;
    return row->point.verdict.state == POINT_finished &&
           (field->type != FIELD_DOUBLE || !isnan(field_number(field, row)));
}

void print_sweep_csv(FILE *out, const struct sweep *sweep)
{
    struct table table = table_of(sweep->request->grid);
    size_t count = table.fields.count;
    for (size_t column = 0; column < count; column++)
        fprintf(out, "%s%c", table.fields.items[column].info.key, column + 1 < count ? ',' : '\n');
    for (size_t place = 0; place < sweep->point_count; place++) {
        struct row row;
        fill_row(&table, sweep, place, &row);
        for (size_t column = 0; column < count; column++) {
            if (has_value(&table, column, &row))
                write_csv_value(out, &table.fields.items[column], &row);
            putc_unlocked(column + 1 < count ? ',' : '\n', out);
        }
    }
    table_free(&table);
}
