#include "sweep/dry_run.h"

#include "gen/gen.h"
#include "report/words.h"
#include "trace/import.h"

#include <stdlib.h>
#include <unistd.h>

static bool trace_exists(const char *name, struct error *error)
{
    if (!is_workload_name(name))
        return access(name, R_OK) == 0 || bad_input(error, "cannot read %s: %m", name);
    struct workload *workload = gen_open(name, error);
    if (!workload)
        return false;
    gen_close(workload);
    return true;
}

static void try_config(const struct config_grid *grid, size_t config, FILE *out)
{
    struct config resolved;
    struct error failure;
    struct settings *settings = grid_settings(grid, config, &resolved, &failure);
    if (!settings) {
        char *label = grid_label(grid, config, NO_AXIS);
        char *line =
            format_text("cannot run %s: %s", *label ? label : "the config", failure.message);
        char *shown = printable(line);
        fprintf(out, "%s\n", shown);
        free(label);
        free(line);
        free(shown);
    }
    settings_free(settings);
}

bool sweep_dry_run(const struct sweep_request *request, FILE *out, struct error *error)
{
    for (size_t trace = 0; trace < request->trace_count; trace++)
        if (!trace_exists(request->traces[trace], error))
            return false;
    size_t configs = grid_size(request->grid);
    for (size_t config = 0; config < configs; config++)
        try_config(request->grid, config, out);
    fprintf(out, "traces: %zu, configs: %zu, points: %zu\n", request->trace_count, configs,
            request->trace_count * configs);
    return true;
}
