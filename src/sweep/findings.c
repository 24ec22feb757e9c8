#include "sweep/findings.h"

#include "report/words.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

double speedup_of(const struct sweep *sweep, size_t point)
{
    size_t first_of_trace = point - point % sweep->config_count;
    const struct point *own = &sweep->points[point];
    const struct point *base = &sweep->points[first_of_trace + grid_baseline(sweep->request->grid)];
    bool are_timed = own->verdict.state == POINT_finished && own->analysis.seconds > 0 &&
                     base->verdict.state == POINT_finished;
    return are_timed ? base->analysis.seconds / own->analysis.seconds : NAN;
}

double mean_speedup_of(const struct sweep *sweep, size_t config)
{
    double logarithms = 0;
    for (size_t point = config; point < sweep->point_count; point += sweep->config_count)
        logarithms += log(speedup_of(sweep, point));
    return exp(logarithms / (double)sweep->request->trace_count);
}

struct census take_census(const struct sweep *sweep)
{
    struct census census = {};
    for (size_t place = 0; place < sweep->point_count; place++) {
        const struct point *point = &sweep->points[place];
        if (!is_in_share(sweep->request, place))
            continue;
        census.all++;
        if (point->verdict.state == POINT_finished) {
            census.finished++;
            census.reused += point->is_reused;
        } else if (census.status == STATUS_FINISHED) {
            census.first_unfinished = place;
            census.status = point->verdict.status;
        } else {
            census.status = (enum exit_status)min_of(census.status, point->verdict.status);
        }
    }
    return census;
}

bool sweep_succeeded(const struct sweep *sweep, struct error *error)
{
    struct census census = take_census(sweep);
    if (census.finished == census.all)
        return true;
    char *label = point_label(sweep, census.first_unfinished);
    char *message = printable(sweep->points[census.first_unfinished].verdict.message);
    fault(error, "%zu of %zu points did not finish; the first is %s: %s",
          census.all - census.finished, census.all, label, message);
    error->status = census.status;
    free(label);
    free(message);
    return false;
}

/* Ends in a slash, and leaves something of every name. */
static size_t common_folder_length(const struct sweep_request *request)
{
    const char *first = request->traces[0];
    size_t length = strlen(first);
    for (size_t trace = 0; length && trace < request->trace_count; trace++) {
        const char *name = request->traces[trace];
        while (length &&
               (first[length - 1] != '/' || strncmp(first, name, length) != 0 || !name[length]))
            length--;
    }
    return length;
}

char **short_trace_names(const struct sweep *sweep)
{
    const struct sweep_request *request = sweep->request;
    size_t common = request->trace_count > 1 ? common_folder_length(request) : 0;
    char **names = (char **)allocate(request->trace_count + 1, sizeof *names);
    for (size_t trace = 0; trace < request->trace_count; trace++)
        names[trace] = printable(request->traces[trace] + common);
    return names;
}

void free_names(char **names)
{
    for (char **name = names; *name; name++)
        free(*name);
    free((void *)names);
}

char *baseline_label(const struct sweep *sweep)
{
    const struct config_grid *grid = sweep->request->grid;
    char *keys = grid_label(grid, grid_baseline(grid), GPU_AXIS);
    char *whole = format_text("%s%s%s", grid_value(grid, grid_baseline(grid), GPU_AXIS),
                              *keys ? " " : "", keys);
    char *label = printable(whole);
    free(keys);
    free(whole);
    return label;
}

void visit_config_notes(const struct sweep *sweep, void (*note)(void *context, const char *text),
                        void *context)
{
    const struct config_grid *grid = sweep->request->grid;
    for (size_t gpu = 0; gpu < grid->axes[GPU_AXIS].count; gpu++) {
        for (const char *notes = settings_notes(grid->gpus[gpu]); *notes;) {
            int length = (int)strcspn(notes, "\n");
            char *line = format_text("%s: %.*s", grid->axes[GPU_AXIS].values[gpu], length, notes);
            char *shown = printable(line);
            note(context, shown);
            notes += length + strspn(notes + length, "\n");
            free(line);
            free(shown);
        }
    }
}
