#include "compare/nsight.h"

#include <inttypes.h>
#include <jansson.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/numbers.h"
#include "compare/values.h"
#include "stats/counts.h"

#define NAMES(...) ((const char *const[]){__VA_ARGS__, nullptr})
constexpr size_t ABSENT = SIZE_MAX;

static const char *const NAME_COLUMNS[] = {"Kernel Name", "Demangled Name", "Function Name",
                                           nullptr};

/* Read with the metrics requested, and kept after them in each launch's values. */
enum { GRID_SIZE, BLOCK_SIZE, SHAPE_METRICS };
static const struct nsight_metric SHAPE[SHAPE_METRICS] = {
    {"launch__grid_size", DIMENSION_COUNT, WHOLE_NUMBER},
    {"launch__block_size", DIMENSION_COUNT, WHOLE_NUMBER},
};

/* A metric's column on the raw page. */
struct column {
    size_t place;
    char *name, *unit; /* the unit is nullptr until the file gives one */
    size_t metric;     /* ABSENT if it is not wanted */
    double scale;
};

struct layout {
    size_t id, name, grid, block, device;
    size_t metric, unit, value; /* the details page's */
    size_t least_fields, width;
    struct buffer columns; /* struct column: the raw page's */
    bool has_rows;
};

struct parser {
    const struct nsight_request *request;
    struct table table;
    struct layout layout;
    struct pending_values pending;
    struct buffer launches; /* struct nsight_launch */
    size_t first_of_table;
    json_t *places; /* a hash table: the current table's IDs, to their place in `launches` */
    struct nsight_export *export;
    struct error *error;
};

static size_t metric_count(const struct parser *parser)
{
    return parser->request->metric_count + SHAPE_METRICS;
}

static const struct nsight_metric *metric_at(const struct parser *parser, size_t index)
{
    size_t requested = parser->request->metric_count;
    return index < requested ? &parser->request->metrics[index] : &SHAPE[index - requested];
}

/* Sets `metric` to ABSENT for one that is not wanted. */
static bool find_metric(const struct parser *parser, const char *name, const char *unit_text,
                        size_t *metric, double *scale)
{
    const struct table *table = &parser->table;
    for (*metric = 0; *metric < metric_count(parser); ++*metric) {
        const struct nsight_metric *wanted = metric_at(parser, *metric);
        if (strcasecmp(name, wanted->name) != 0)
            continue;
        struct scaled_unit unit = read_unit(unit_text);
        *scale = unit.scale;
        if (unit.dimension == wanted->dimension)
            return true;
        /* The details page has labels twice, as "Memory Throughput" in % and in bytes a second. */
        if (*unit_text && unit.dimension != DIMENSION_UNKNOWN && !strstr(name, "__"))
            continue;
        if (!*unit_text)
            return bad_input(parser->error, "%s:%zu: %s has no unit; keep the export's units",
                             table->path, table->line, name);
        return bad_input(parser->error, "%s:%zu: \"%.64s\" is not a unit of %s that warploom knows",
                         table->path, table->line, unit_text, name);
    }
    *metric = ABSENT;
    return true;
}

static void free_layout(struct layout *layout)
{
    struct column *columns = BUFFER_ITEMS(&layout->columns, struct column);
    for (size_t i = 0; i < BUFFER_COUNT(&layout->columns, struct column); i++) {
        free(columns[i].name);
        free(columns[i].unit);
    }
    buffer_free(&layout->columns);
}

static int by_id(const void *first, const void *second)
{
    const struct nsight_launch *a = first, *b = second;
    return compare_unsigned(a->id, b->id);
}

/* Rows may have been sorted in a spreadsheet, but IDs count launches. */
static void end_table(struct parser *parser)
{
    size_t count = BUFFER_COUNT(&parser->launches, struct nsight_launch);
    if (count > parser->first_of_table)
        qsort(BUFFER_ITEMS(&parser->launches, struct nsight_launch) + parser->first_of_table,
              count - parser->first_of_table, sizeof(struct nsight_launch), by_id);
    parser->first_of_table = count;
    json_object_clear(parser->places);
    free_layout(&parser->layout);
}

/* The graphical tool puts a column's unit after its name, in brackets. */
static struct column new_column(const char *title, size_t place)
{
    struct column column = {.place = place};
    column.name = format_text("%.*s", (int)strcspn(title, " ["), title);
    const char *unit = strchr(title, '[');
    if (unit)
        column.unit = format_text("%.*s", (int)strcspn(unit + 1, "]"), unit + 1);
    return column;
}

static bool read_header(struct parser *parser)
{
    const struct table *table = &parser->table;
    struct layout *layout = &parser->layout;
    end_table(parser);
    *layout = (struct layout){
        .id = table_find(table, NAMES("ID")),
        .name = table_find(table, NAME_COLUMNS),
        .grid = table_find(table, NAMES("Grid Size")),
        .block = table_find(table, NAMES("Block Size")),
        .device = table_find(table, NAMES("device__attribute_display_name", "Device Name")),
        .metric = table_find(table, NAMES("Metric Name")),
        .unit = table_find(table, NAMES("Metric Unit")),
        .value = table_find(table, NAMES("Metric Value")),
        .width = table_field_count(table),
    };
    if (layout->id == ABSENT || (layout->metric != ABSENT && layout->value == ABSENT))
        return bad_input(parser->error,
                         "%s:%zu: no \"%s\" column; export each launch, without --print-summary",
                         table->path, table->line, layout->id == ABSENT ? "ID" : "Metric Value");

    layout->least_fields = 1 + max_of(layout->name, layout->metric == ABSENT ? 0 : layout->value);
    for (size_t i = 0; layout->metric == ABSENT && i < table_field_count(table); i++)
        if (strstr(table_field(table, i), "__")) {
            *BUFFER_PUSH(&layout->columns, struct column) = new_column(table_field(table, i), i);
            layout->least_fields = max_of(layout->least_fields, i + 1);
        }
    return true;
}

/* From the row below the header if `from_row`, else from the header alone. */
static bool settle_units(struct parser *parser, bool from_row)
{
    struct column *columns = BUFFER_ITEMS(&parser->layout.columns, struct column);
    parser->layout.has_rows = true;
    for (size_t i = 0; i < BUFFER_COUNT(&parser->layout.columns, struct column); i++) {
        struct column *column = &columns[i];
        if (!column->unit)
            column->unit =
                format_text("%s", from_row ? table_field(&parser->table, column->place) : "");
        if (!find_metric(parser, column->name, column->unit, &column->metric, &column->scale))
            return false;
    }
    return true;
}

/* The product of `(16, 16, 1)`, or 0. */
static uint64_t read_shape(const char *text)
{
    uint64_t product = 1;
    for (int axis = 0; axis < 3; axis++) {
        char *end;
        text += strspn(text, axis ? ", " : "( ");
        product *= strtoull(text, &end, 10);
        text = end;
    }
    return text[strspn(text, ") ")] ? 0 : product;
}

static void add_launch(struct parser *parser, uint64_t id)
{
    const struct table *table = &parser->table;
    const struct layout *layout = &parser->layout;
    struct nsight_launch *launch = BUFFER_PUSH(&parser->launches, struct nsight_launch);
    *launch = (struct nsight_launch){
        .id = id,
        .line = table->line,
        .name = format_text("%s", table_field(table, layout->name)),
        .blocks = read_shape(table_field(table, layout->grid)),
        .threads_per_block = read_shape(table_field(table, layout->block)),
        .values = allocate(metric_count(parser), sizeof *launch->values),
    };
    for (size_t i = 0; i < metric_count(parser); i++)
        launch->values[i].value = NAN;
    if (!parser->export->device && *table_field(table, layout->device))
        parser->export->device = format_text("%s", table_field(table, layout->device));
}

static struct nsight_launch *launch_of_row(struct parser *parser, uint64_t id)
{
    const struct table *table = &parser->table;
    char key[24];
    snprintf(key, sizeof key, "%" PRIu64, id);
    const json_t *known = json_object_get(parser->places, key);
    size_t place = BUFFER_COUNT(&parser->launches, struct nsight_launch);
    if (known) {
        place = (size_t)json_integer_value(known);
    } else if (place < NSIGHT_MOST_LAUNCHES) {
        json_object_set_new(parser->places, key, json_integer((json_int_t)place));
        add_launch(parser, id);
    } else {
        bad_input(parser->error, "%s:%zu: more than %d launches", table->path, table->line,
                  NSIGHT_MOST_LAUNCHES);
        return nullptr;
    }

    struct nsight_launch *launch = &BUFFER_ITEMS(&parser->launches, struct nsight_launch)[place];
    if (known && (parser->layout.metric == ABSENT ||
                  strcmp(launch->name, table_field(table, parser->layout.name)) != 0)) {
        bad_input(parser->error, "%s:%zu: ID %s is also that of the launch on line %zu",
                  table->path, table->line, key, launch->line);
        return nullptr;
    }
    return launch;
}

static bool read_value(struct parser *parser, const struct column *column, bool has_unit,
                       struct nsight_launch *launch)
{
    const char *text = table_field(&parser->table, column->place);
    if (column->metric != ABSENT)
        return values_add(&parser->pending, &parser->table, text, metric_at(parser, column->metric),
                          column->scale, &launch->values[column->metric], parser->error);
    values_observe(&parser->pending, &parser->table, text, has_unit);
    return true;
}

static bool read_details_row(struct parser *parser, struct nsight_launch *launch)
{
    const char *name = table_field(&parser->table, parser->layout.metric);
    const char *unit = table_field(&parser->table, parser->layout.unit);
    struct column column = {.place = parser->layout.value};
    if (strcasecmp(name, "Grid Size") == 0)
        name = SHAPE[GRID_SIZE].name;
    if (strcasecmp(name, "Block Size") == 0)
        name = SHAPE[BLOCK_SIZE].name;
    /* A metric that the GPU lacks comes without its unit. */
    if (!*unit && !strpbrk(table_field(&parser->table, column.place), "0123456789"))
        return true;
    return find_metric(parser, name, unit, &column.metric, &column.scale) &&
           read_value(parser, &column, *unit, launch);
}

static bool read_raw_row(struct parser *parser, struct nsight_launch *launch)
{
    const struct column *columns = BUFFER_ITEMS(&parser->layout.columns, struct column);
    for (size_t i = 0; i < BUFFER_COUNT(&parser->layout.columns, struct column); i++)
        if (!read_value(parser, &columns[i], *columns[i].unit, launch))
            return false;
    return true;
}

/* A whole number, as Nsight Compute or a spreadsheet writes it. */
static bool read_id(const char *text, uint64_t *id)
{
    for (enum decimal_mark mark = 0; mark < DECIMAL_UNKNOWN; mark++) {
        double value = read_number(text, mark).value;
        if (value >= 0 && value < 1e15 && value == floor(value)) {
            *id = (uint64_t)value;
            return true;
        }
    }
    return false;
}

static bool read_row(struct parser *parser)
{
    const struct table *table = &parser->table;
    const struct layout *layout = &parser->layout;
    const char *id_text = table_field(table, layout->id);
    bool is_whole = table_field_count(table) >= layout->least_fields;
    uint64_t id;
    if (!read_id(id_text, &id)) {
        if (is_whole && *id_text && *table_field(table, layout->name))
            return bad_input(parser->error, "%s:%zu: \"%.64s\" is not a launch's ID", table->path,
                             table->line, id_text);
        if (!*id_text && !layout->has_rows && table_field_count(table) > layout->name)
            return settle_units(parser, true);
        parser->export->skipped_lines++;
        return true;
    }
    if (!is_whole)
        return bad_input(parser->error,
                         "%s:%zu: %zu columns where %zu are due; is the file cut short?",
                         table->path, table->line, table_field_count(table), layout->least_fields);
    if (*table_field(table, layout->width))
        return bad_input(parser->error,
                         "%s:%zu: more columns than the header has; a value that "
                         "holds '%c' needs quotes",
                         table->path, table->line, table->separator);
    if (!layout->has_rows && !settle_units(parser, false))
        return false;

    struct nsight_launch *launch = launch_of_row(parser, id);
    return launch && (layout->metric == ABSENT ? read_raw_row : read_details_row)(parser, launch);
}

static bool read_rows(struct parser *parser)
{
    struct table *table = &parser->table;
    enum table_step step;
    while ((step = table_next(table, NAME_COLUMNS, parser->error)) == TABLE_ROW)
        if (!(table->is_header ? read_header(parser) : read_row(parser)))
            return false;
    if (step == TABLE_FAILED)
        return false;
    if (!table->separator)
        return bad_input(parser->error,
                         "%s: no header with a \"Kernel Name\" column; export with ncu --csv",
                         table->path);
    if (!parser->launches.size)
        return bad_input(parser->error, "%s: no launch below the header", table->path);
    return values_settle(&parser->pending, table->path, parser->request->mark, parser->error);
}

static void take_size(uint64_t *size, double value)
{
    if (!*size && value < 1e19)
        *size = (uint64_t)value;
}

bool nsight_parse(const char *path, const char *text, size_t size,
                  const struct nsight_request *request, struct nsight_export *export,
                  struct error *error)
{
    struct parser parser = {.request = request,
                            .table = table_open(path, text, size),
                            .places = json_object(),
                            .export = export,
                            .error = error};
    *export = (struct nsight_export){};
    bool is_read = read_rows(&parser);
    end_table(&parser);
    json_decref(parser.places);
    values_free(&parser.pending);
    table_close(&parser.table);

    export->launches = BUFFER_ITEMS(&parser.launches, struct nsight_launch);
    export->launch_count = BUFFER_COUNT(&parser.launches, struct nsight_launch);
    for (size_t i = 0; i < export->launch_count; i++) {
        struct nsight_launch *launch = &export->launches[i];
        const struct reading *shape = launch->values + request->metric_count;
        take_size(&launch->blocks, shape[GRID_SIZE].value);
        take_size(&launch->threads_per_block, shape[BLOCK_SIZE].value);
    }
    if (!is_read)
        nsight_free(export);
    return is_read;
}

void nsight_free(struct nsight_export *export)
{
    for (size_t i = 0; i < export->launch_count; i++) {
        free(export->launches[i].name);
        free(export->launches[i].values);
    }
    free(export->launches);
    free(export->device);
    *export = (struct nsight_export){};
}
