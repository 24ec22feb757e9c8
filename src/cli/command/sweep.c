#include "base/quantity.h"
#include "cli/arguments.h"
#include "cli/command.h"
#include "cli/gpu_options.h"
#include "cli/kernel_options.h"
#include "cli/output.h"
#include "report/words.h"
#include "sweep/dry_run.h"
#include "sweep/print.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define DEFAULT_FOLDER "sweep"
#define TABLE_HDF5 "table.h5"
#define TABLE_CSV "table.csv"
#define REPORT_HTML "report.html"

enum { OPTION_VARY = 0x100, OPTION_BASELINE, OPTION_SHARE, OPTION_COLLECT, OPTION_DRY_RUN };
enum { MAX_JOBS = 1000 }; /* each takes one of the usual 1,024 file descriptors */

struct sweep_options {
    struct gpu_options gpu;
    struct config_grid grid;
    struct buffer baselines; /* const char * */
    struct sweep_request request;
    bool is_share, is_quiet, is_dry_run;
    struct error *error;
};

static bool parse_jobs(const char *text, unsigned *jobs, struct error *error)
{
    uint64_t count = 0;
    if (!parse_count(text, &count, error) || !count || count > MAX_JOBS)
        return bad_input(error, "--jobs: '%.80s' is not a count from 1 to %d", text, MAX_JOBS);
    *jobs = (unsigned)count;
    return true;
}

static bool parse_share(const char *text, struct sweep_request *request, struct error *error)
{
    char *copy = format_text("%s", text), *count = copy;
    uint64_t number = 0;
    bool ok = parse_count(strsep(&count, "/"), &number, error) && count &&
              parse_count(count, &request->share_count, error) && number &&
              number <= request->share_count;
    request->share = number - 1;
    free(copy);
    return ok || bad_input(error, "--share: '%.80s' is not I/N, with I from 1 to N", text);
}

static bool check_options(const struct sweep_options *options, struct error *error)
{
    const char *folder = options->request.folder;
    if (has_suffix(folder, ".h5") || has_suffix(folder, ".csv") || has_suffix(folder, ".html"))
        return bad_input(error,
                         "-o: '%s' looks like a file; name a folder, which gets " TABLE_HDF5
                         ", " TABLE_CSV " and " REPORT_HTML,
                         folder);
    if (options->is_share && options->request.only_collects)
        return bad_input(error, "--collect makes the table of all shares, so it takes no --share");
    if (options->grid.axes[GPU_AXIS].count && options->gpu.configs.size)
        return bad_input(error, "give either --gpu or --vary gpu=..., not both");
    return true;
}

static bool take_option(int key, char *argument, struct sweep_options *options)
{
    struct sweep_request *request = &options->request;
    struct error *error = options->error;
    switch (key) {
    case OPTION_VARY:
        return grid_vary(&options->grid, argument, error) ||
               bad_input(error, "--vary: %s", error->message);
    case 'j':
        return parse_jobs(argument, &request->jobs, error);
    case OPTION_SHARE:
        options->is_share = true;
        return parse_share(argument, request, error);
    default:
        return check_options(options, error);
    }
}

static error_t parse_option(int key, char *argument, struct argp_state *state)
{
    struct sweep_options *options = state->input;
    struct sweep_request *request = &options->request;
    switch (key) {
    case ARGP_KEY_INIT:
        state->child_inputs[0] = &options->gpu;
        state->child_inputs[1] = &request->trace_options;
        return 0;
    case ARGP_KEY_ARGS:
        request->traces = (const char *const *)&state->argv[state->next];
        request->trace_count = (size_t)(state->argc - state->next);
        return 0;
    case ARGP_KEY_NO_ARGS:
        argp_error(state, "name the traces to sweep");
        return EINVAL;
    case 'o':
        request->folder = argument;
        return 0;
    case 'q':
        options->is_quiet = true;
        return 0;
    case OPTION_BASELINE:
        *BUFFER_PUSH(&options->baselines, const char *) = argument;
        return 0;
    case OPTION_COLLECT:
        request->only_collects = true;
        return 0;
    case OPTION_DRY_RUN:
        options->is_dry_run = true;
        return 0;
    case OPTION_VARY:
    case 'j':
    case OPTION_SHARE:
    case ARGP_KEY_END:
        return take_option(key, argument, options) ? 0 : EINVAL;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static const struct argp_option OPTIONS[] = {
    {"vary", OPTION_VARY, "KEY=VALUE,...", 0,
     "Try each value, as in l2.ways=12,24,48 or gpu=qv100,a100. Repeat it for every combination "
     "of several keys",
     0},
    {"baseline", OPTION_BASELINE, "KEY=VALUE", 0,
     "The value that speed-ups are over (default: each key's first)", 0},
    {"output", 'o', "FOLDER", 0,
     "Where the table, the report and each point's results go (default: " DEFAULT_FOLDER ")", 0},
    {"jobs", 'j', "COUNT", 0,
     "Points at once (default: one on each core or, under mpirun, on each rank)", 0},
    {"quiet", 'q', nullptr, 0, "Print neither progress nor the table", 0},
    {"dry-run", OPTION_DRY_RUN, nullptr, 0,
     "Only check the names and configs, and count the points", 0},
    {nullptr, 0, nullptr, 0, "Job arrays:", 3},
    {"share", OPTION_SHARE, "I/N", 0, "Simulate share I of N, counted from 1, and make no table",
     0},
    {"collect", OPTION_COLLECT, nullptr, 0, "Simulate nothing: make the table of what has finished",
     0},
    {},
};

static const struct argp parser = {
    .options = OPTIONS,
    .parser = parse_option,
    .args_doc = "TRACE...",
    .doc = "Simulate each trace on each combination of values, and make one table with speed-ups. "
           "A point that an earlier call finished with the same trace, config and executable is "
           "reused.",
    .children = (const struct argp_child[]){{.argp = &gpu_options_argp},
                                            {.argp = &kernel_options_argp},
                                            {}},
};

static struct settings *load_gpu_alone(const struct gpu_options *options, const char *name,
                                       struct error *error)
{
    struct gpu_options alone = *options;
    alone.configs = (struct buffer){.data = (uint8_t *)&name, .size = sizeof name};
    return gpu_options_load(&alone, error);
}

/* Repeating --gpu applies files in turn, but here it is likely meant as a list to compare. */
static bool check_layers(const struct gpu_options *options, const struct settings *layered,
                         struct error *error)
{
    size_t count = BUFFER_COUNT(&options->configs, const char *);
    if (count < 2)
        return true;
    const char *last = BUFFER_ITEMS(&options->configs, const char *)[count - 1];
    struct settings *alone = load_gpu_alone(options, last, error);
    char *text = settings_text(layered), *text_alone = alone ? settings_text(alone) : nullptr;
    bool replaces = text_alone && strcmp(text, text_alone) == 0;
    free(text);
    free(text_alone);
    settings_free(alone);
    return !replaces ||
           bad_input(error,
                     "--gpu %s replaces the earlier --gpu; to compare GPUs, use --vary gpu=A,B",
                     last);
}

static bool load_gpus(struct sweep_options *options, struct error *error)
{
    struct config_grid *grid = &options->grid;
    const struct axis *axis = &grid->axes[GPU_AXIS];
    grid->gpus = (struct settings **)allocate(max_of(axis->count, 1), sizeof(struct settings *));
    if (!axis->count) {
        grid_fix_gpu(grid, gpu_options_name(&options->gpu));
        return (grid->gpus[0] = gpu_options_load(&options->gpu, error)) &&
               check_layers(&options->gpu, grid->gpus[0], error);
    }
    for (size_t gpu = 0; gpu < axis->count; gpu++)
        if (!(grid->gpus[gpu] = load_gpu_alone(&options->gpu, axis->values[gpu], error)))
            return false;
    return true;
}

static bool set_baselines(struct sweep_options *options, struct error *error)
{
    const char **texts = BUFFER_ITEMS(&options->baselines, const char *);
    for (size_t i = 0; i < BUFFER_COUNT(&options->baselines, const char *); i++)
        if (!grid_set_baseline(&options->grid, texts[i], error))
            return bad_input(error, "--baseline: %s", error->message);
    return true;
}

struct printing {
    void (*print)(FILE *out, const struct sweep *sweep);
    const struct sweep *sweep;
};

static bool print(FILE *out, const void *context, struct error *)
{
    const struct printing *printing = context;
    printing->print(out, printing->sweep);
    return true;
}

static bool save_files(const struct sweep *sweep, struct error *error)
{
    const char *folder = sweep->request->folder;
    char *hdf5 = format_text("%s/" TABLE_HDF5, folder), *csv = format_text("%s/" TABLE_CSV, folder);
    char *html = format_text("%s/" REPORT_HTML, folder);
    bool ok =
        save_sweep_hdf5(hdf5, sweep, error) &&
        write_output(csv, nullptr, 0, print, &(struct printing){print_sweep_csv, sweep}, error) &&
        write_output(html, nullptr, 0, print, &(struct printing){print_sweep_html, sweep}, error);
    free(hdf5);
    free(csv);
    free(html);
    return ok;
}

static bool present(const struct sweep_options *options, const struct sweep *sweep,
                    struct error *error)
{
    if (!options->is_share && !save_files(sweep, error))
        return false;
    if (!options->is_quiet && options->is_share) {
        print_sweep_summary(stdout, sweep);
    } else if (!options->is_quiet) {
        print_sweep_text(stdout, sweep);
        print_sweep_summary(stdout, sweep);
        char *folder = printable(options->request.folder);
        printf("In %s: " TABLE_HDF5 ", " TABLE_CSV " and " REPORT_HTML ".\n", folder);
        free(folder);
    }
    fflush(stdout); /* so that a log has the table before the error */
    return sweep_succeeded(sweep, error);
}

static bool check_size(const struct sweep_request *request, struct error *error)
{
    return grid_size(request->grid) * request->trace_count <= MAX_POINTS ||
           bad_input(error, "a sweep may have at most %d points", MAX_POINTS);
}

static bool carry_out(struct sweep_options *options, struct comm *comm, struct error *error)
{
    struct sweep_request *request = &options->request;
    bool is_sound =
        load_gpus(options, error) && set_baselines(options, error) && check_size(request, error);
    if (!comm_agree(comm, is_sound, 0, error))
        return false;
    if (options->is_dry_run)
        return comm_rank(comm) != 0 || sweep_dry_run(request, stdout, error);
    request->progress = options->is_quiet ? nullptr : stderr;
    struct sweep sweep;
    bool ok = sweep_run(&sweep, request, comm, error) &&
              (comm_rank(comm) != 0 || present(options, &sweep, error));
    sweep_free(&sweep);
    return ok;
}

static bool run(int argc, char **argv, struct comm *comm, struct error *error)
{
    struct sweep_options options = {
        .request = {.folder = DEFAULT_FOLDER, .grid = &options.grid, .share_count = 1},
        .error = error,
    };
    bool ok = parse_arguments(&parser, argc, argv, &options, comm, error) &&
              carry_out(&options, comm, error);
    grid_free(&options.grid);
    buffer_free(&options.baselines);
    gpu_options_free(&options.gpu);
    return ok;
}

const struct command command_sweep = {
    .summary = "Simulate traces on many configs, into one table", .on_all_ranks = true, .run = run};
