/* Stands in for accel-sim.out: its command line in, its log out, and a results file besides. */
#include "base/stopwatch.h"
#include "cli/command.h"
#include "cli/gpu_options.h"
#include "report/accel_sim_log.h"
#include "run/run.h"

#include <stdlib.h>
#include <string.h>

/* From cmake/build_name.cmake. */
extern const char warploom_build_name[];

struct call {
    struct buffer theirs; /* of char *: argv without our own options */
    struct gpu_options gpu;
    const char *output;
};

struct logger {
    struct accel_sim_log log;
    double started;
};

static bool is_word(const char *argument, const char *word)
{
    return strcmp(argument, word) == 0;
}

/* Accel-Sim's options are long names after one dash, which argp cannot take. */
static bool split_arguments(int argc, char **argv, struct call *call, struct error *error)
{
    *BUFFER_PUSH(&call->theirs, char *) = argv[0];
    for (int i = 1; i < argc; i++) {
        char *option = argv[i];
        bool is_output = is_word(option, "-o") || is_word(option, "--output");
        bool is_set = is_word(option, "--set");
        if ((is_output || is_set) && i + 1 == argc)
            return bad_input(error, "command line: %s needs a value", option);
        if (is_output)
            call->output = argv[++i];
        else if (is_set)
            *BUFFER_PUSH(&call->gpu.assignments, const char *) = argv[++i];
        else if (strncmp(option, "--", 2) == 0 && !is_word(option, "--ignore-unknown"))
            return bad_input(
                error,
                "command line: beside Accel-Sim's options there are only -o FILE, "
                "--set KEY=VALUE and --ignore-unknown; for %s see 'warploom run --help'",
                option);
        else
            *BUFFER_PUSH(&call->theirs, char *) = option;
        if (is_word(option, "-config") && i + 1 < argc)
            gpu_options_add_config(&call->gpu, argv[i + 1]);
    }
    return true;
}

static bool load_settings(const struct call *call, struct settings *settings, char **trace,
                          struct error *error)
{
    bool ok = settings_load_accel_sim(settings, (int)BUFFER_COUNT(&call->theirs, char *),
                                      BUFFER_ITEMS(&call->theirs, char *), trace, error);
    for (size_t i = 0; ok && i < BUFFER_COUNT(&call->gpu.assignments, const char *); i++)
        ok =
            settings_assign(settings, BUFFER_ITEMS(&call->gpu.assignments, const char *)[i], error);
    return ok;
}

static void log_kernel(void *context, const struct kernel_record *record)
{
    struct logger *logger = context;
    accel_sim_log_kernel(&logger->log, record, seconds_now() - logger->started);
}

static bool simulate(struct run_request *request, const struct config *config, struct comm *comm,
                     struct error *error)
{
    struct logger logger = {{.out = stdout, .config = config}, seconds_now()};
    struct run_result result = {};
    bool prints = comm_rank(comm) == 0;
    if (prints) {
        accel_sim_log_banner(stdout, warploom_build_name);
        accel_sim_log_remarks(stdout, "note", settings_notes(request->settings));
        fflush(stdout);
    }
    request->on_kernel = log_kernel;
    request->context = &logger;
    bool ok = run_simulation(request, comm, &result, error);
    if (ok && prints) {
        accel_sim_log_remarks(stdout, "warning", result.warning ? result.warning : "");
        accel_sim_log_end(stdout, result.limit);
    }
    free(result.warning);
    accel_sim_log_free(&logger.log);
    return ok;
}

static bool run(int argc, char **argv, struct comm *comm, struct error *error)
{
    struct call call = {.output = DEFAULT_OUTPUT};
    struct settings *settings = settings_new();
    struct config config;
    char *trace = nullptr;
    bool ok = split_arguments(argc, argv, &call, error) &&
              load_settings(&call, settings, &trace, error) &&
              settings_resolve(settings, &config, error);
    char *gpu_name =
        call.gpu.configs.size ? gpu_options_name(&call.gpu) : format_text("command line");
    struct run_request request = {
        .trace_name = trace,
        .settings = settings,
        .gpu_name = gpu_name,
        .output = call.output,
        .checkpoint.interval_seconds = DEFAULT_CHECKPOINT_SECONDS,
    };
    ok = comm_agree(comm, ok, 0, error) && simulate(&request, &config, comm, error);
    free(gpu_name);
    free(trace);
    settings_free(settings);
    gpu_options_free(&call.gpu);
    buffer_free(&call.theirs);
    return ok;
}

const struct command command_accel_sim = {
    .summary = "Take the arguments of accel-sim.out", .on_all_ranks = true, .run = run};
