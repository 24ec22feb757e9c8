#include "run/run.h"
#include "base/numbers.h"
#include "base/quantity.h"
#include "cli/arguments.h"
#include "cli/command.h"
#include "cli/gpu_options.h"
#include "cli/kernel_options.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    OPTION_SCRATCH = 0x100,
    OPTION_MAPPING,
    OPTION_COSTS,
    OPTION_WINDOW,
    OPTION_RESUME,
    OPTION_CHECKPOINT_EVERY,
    OPTION_CHECKPOINT_AT,
    OPTION_STOP_AFTER_CHECKPOINT,
};

struct run_options {
    struct gpu_options gpu;
    struct run_request request;
    bool is_quiet;
    struct error *error;
};

static bool parse_seconds(const char *text, double *seconds, struct error *error)
{
    static const struct quantity_unit units[] = {
        {"", 1000}, {"ms", 1}, {"s", 1000}, {"min", 60000}, {"h", 3600000}};
    uint64_t milliseconds = 0;
    bool ok = parse_quantity(text, units, COUNT_OF(units), "a time such as 90s or 10min",
                             &milliseconds, error);
    *seconds = (double)milliseconds / 1000;
    return ok;
}

static error_t verdict(bool ok, const char *option, struct error *error)
{
    if (!ok)
        bad_input(error, "%s: %s", option, error->message);
    return ok ? 0 : EINVAL;
}

static error_t parse_option(int key, char *argument, struct argp_state *state)
{
    struct run_options *options = state->input;
    struct run_request *request = &options->request;
    struct error *error = options->error;
    switch (key) {
    case ARGP_KEY_INIT:
        state->child_inputs[0] = &options->gpu;
        state->child_inputs[1] = &request->trace_options;
        return 0;
    case ARGP_KEY_ARG:
        if (request->trace_name)
            return ARGP_ERR_UNKNOWN;
        request->trace_name = argument;
        return 0;
    case ARGP_KEY_NO_ARGS:
        argp_error(state, "name a trace to run");
        return EINVAL;
    case 'o':
        request->output = argument;
        return 0;
    case 'q':
        options->is_quiet = true;
        return 0;
    case OPTION_SCRATCH:
        request->trace_options.scratch_folder = argument;
        return 0;
    case OPTION_MAPPING:
        return mapping_parse(argument, &request->mapping, error) ? 0 : EINVAL;
    case OPTION_COSTS:
        request->costs_from = argument;
        return 0;
    case OPTION_WINDOW:
        return verdict(parse_count(argument, &request->window, error), "--window", error);
    case OPTION_RESUME:
        request->checkpoint.resumes = true;
        return 0;
    case OPTION_CHECKPOINT_EVERY:
        return verdict(parse_seconds(argument, &request->checkpoint.interval_seconds, error),
                       "--checkpoint-every", error);
    case OPTION_CHECKPOINT_AT:
        return verdict(parse_count(argument, &request->checkpoint.at_cycle, error),
                       "--checkpoint-at", error);
    case OPTION_STOP_AFTER_CHECKPOINT:
        request->checkpoint.stops_run = true;
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static const struct argp_option OPTIONS[] = {
    {"output", 'o', "FILE", 0, "The results file (default: " DEFAULT_OUTPUT ")", 0},
    {"quiet", 'q', nullptr, 0, "Print neither progress nor the summary", 0},
    {nullptr, 0, nullptr, 0, "Checkpoints, which go beside the results file, also on SIGUSR1:", 3},
    {"checkpoint-every", OPTION_CHECKPOINT_EVERY, "TIME", 0,
     "Save one this often (default: 10min; 0: never)", 0},
    {"checkpoint-at", OPTION_CHECKPOINT_AT, "CYCLE", 0, "Save one at this cycle", 0},
    {"stop-after-checkpoint", OPTION_STOP_AFTER_CHECKPOINT, nullptr, 0,
     "End with status 3 after the one for SIGUSR1 or --checkpoint-at", 0},
    {"resume", OPTION_RESUME, nullptr, 0, "Continue from the checkpoint, if there is one", 0},
    {nullptr, 0, nullptr, 0, "Ranks, none of which changes the results:", 4},
    {"mapping", OPTION_MAPPING, "NAME", 0, "How units go to ranks: " MAPPING_SYNTAX, 0},
    {"costs", OPTION_COSTS, "FILE", 0,
     "Balance by the host time recorded in an earlier results file", 0},
    {"window", OPTION_WINDOW, "CYCLES", 0, "Exchange more often than the latencies need", 0},
    {"scratch", OPTION_SCRATCH, "FOLDER", 0,
     "Where converted text spills (default: beside the results file)", 0},
    {},
};

static const struct argp parser = {
    .options = OPTIONS,
    .parser = parse_option,
    .args_doc = "TRACE",
    .doc =
        "Simulate a trace, on one rank or under mpirun or srun. TRACE is a folder, a kernel list, "
        "one kernel file, a packed trace, or a workload such as gen:gemm:m=512.",
    .children = (const struct argp_child[]){{.argp = &gpu_options_argp},
                                            {.argp = &kernel_options_argp},
                                            {}},
};

/* A launcher gives its ranks pipes, so then the terminal is that of the launcher itself. */
static bool is_watched(const struct comm *comm)
{
    if (comm_size(comm) == 1)
        return isatty(STDERR_FILENO);
    char *link = format_text("/proc/%d/fd/%d", getppid(), STDERR_FILENO);
    char target[PATH_MAX] = "";
    bool is_terminal =
        readlink(link, target, sizeof target - 1) > 0 &&
        (strstr(target, "/dev/pts/") == target || strstr(target, "/dev/tty") == target);
    free(link);
    return is_terminal;
}

static bool simulate(struct run_options *options, struct comm *comm, struct error *error)
{
    struct settings *settings = gpu_options_load(&options->gpu, error);
    char *gpu_name = gpu_options_name(&options->gpu);
    struct run_result result = {};
    options->request.settings = settings;
    options->request.gpu_name = gpu_name;
    options->request.summary = options->is_quiet ? nullptr : stdout;
    options->request.shows_progress = !options->is_quiet && is_watched(comm);
    bool ok = comm_agree(comm, settings, 0, error) &&
              run_simulation(&options->request, comm, &result, error);
    if (result.warning)
        fprintf(stderr, "warploom: warning: %s\n", result.warning);
    free(result.warning);
    free(gpu_name);
    settings_free(settings);
    return ok;
}

static bool run(int argc, char **argv, struct comm *comm, struct error *error)
{
    struct run_options options = {
        .request.output = DEFAULT_OUTPUT,
        .request.checkpoint.interval_seconds = DEFAULT_CHECKPOINT_SECONDS,
        .error = error,
    };
    bool ok = parse_arguments(&parser, argc, argv, &options, comm, error) &&
              simulate(&options, comm, error);
    gpu_options_free(&options.gpu);
    return ok;
}

const struct command command_run = {
    .summary = "Simulate a trace", .on_all_ranks = true, .run = run};
