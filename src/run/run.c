/* A run in outline: check the request, open the trace, build the GPU, run, publish. */
#include "base/staged_file.h"
#include "base/stopwatch.h"
#include "results/reader.h"
#include "run/signals.h"
#include "run/simulation.h"

#include <inttypes.h>
#include <libgen.h>
#include <stdlib.h>
#include <unistd.h>

static bool agree(const struct simulation *simulation, bool ok, struct error *error)
{
    return comm_agree(simulation->comm, ok, 0, error);
}

static bool check_writable(const char *path, struct error *error)
{
    struct staged_file file;
    bool ok = staged_begin(&file, path, error);
    staged_close(&file);
    return ok;
}

/* Before the trace is converted, which can take long. */
static bool check_outputs(const struct simulation *simulation, struct error *error)
{
    return agree(simulation,
                 !is_first_rank(simulation) ||
                     (check_writable(simulation->request->output, error) &&
                      check_writable(simulation->checkpoint_path, error)),
                 error);
}

static bool open_trace(struct simulation *simulation, struct error *error)
{
    const struct run_request *request = simulation->request;
    char *output = format_text("%s", request->output);
    struct trace_options options = request->trace_options;
    if (!options.scratch_folder)
        options.scratch_folder = dirname(output);
    double lap = seconds_now();
    simulation->trace = trace_open(request->trace_name, &options, simulation->comm, error);
    simulation->report.convert_seconds = take_lap(&lap);
    free(output);
    return simulation->trace;
}

static bool read_costs(const char *path, struct units units, struct buffer *costs,
                       struct error *error)
{
    struct results *earlier = results_open(path, error);
    if (!earlier)
        return false;
    const struct run_outcome *outcome = &earlier->outcome;
    bool fits =
        outcome->cluster_count == units.clusters && outcome->partition_count == units.partitions;
    if (fits)
        buffer_append(costs, outcome->costs, (units.clusters + units.partitions) * sizeof(double));
    else
        bad_input(
            error,
            "%s: its costs are for %u SM clusters and %u channels, but this GPU has %u and %u",
            path, outcome->cluster_count, outcome->partition_count, units.clusters,
            units.partitions);
    results_free(earlier);
    return fits;
}

static bool map_units(struct simulation *simulation, struct error *error)
{
    struct units units = {gpu_cluster_count(&simulation->config),
                          (unsigned)simulation->config.dram_channels, nullptr};
    struct buffer costs = {};
    const char *path = simulation->request->costs_from;
    bool ok =
        !path || agree(simulation,
                       !is_first_rank(simulation) || read_costs(path, units, &costs, error), error);
    if (ok) {
        if (path)
            comm_broadcast(simulation->comm, 0, &costs);
        units.costs = BUFFER_ITEMS(&costs, double);
        simulation->owners =
            partition_units(units, simulation->request->mapping, comm_size(simulation->comm));
        simulation->scaling = scaling_new(units.clusters, units.partitions);
    }
    buffer_free(&costs);
    return ok;
}

static bool build_gpu(struct simulation *simulation, struct error *error)
{
    simulation->exchange.to_rank = allocate(comm_size(simulation->comm), sizeof(struct buffer));
    struct ownership ownership = {simulation->owners, comm_rank(simulation->comm),
                                  comm_size(simulation->comm), simulation->exchange.to_rank};
    double lap = seconds_now();
    simulation->gpu = gpu_new(&simulation->config, simulation->trace, ownership, error);
    simulation->building_seconds = take_lap(&lap);
    if (!simulation->gpu)
        return false;
    uint64_t longest = gpu_lookahead(simulation->gpu), asked = simulation->request->window;
    simulation->window = asked ? asked : longest;
    return asked <= longest || bad_input(error,
                                         "a window of %" PRIu64
                                         " cycles is too long: the least of the link and dispatch "
                                         "latencies is %" PRIu64,
                                         asked, longest);
}

static bool create_results(struct simulation *simulation, struct error *error)
{
    const struct run_request *request = simulation->request;
    if (!is_first_rank(simulation))
        return true;
    if (trace_has_input(simulation->trace, request->output))
        return bad_input(error, "the results would replace the trace's own file %s",
                         request->output);
    if (request->checkpoint.resumes) {
        staged_remove_abandoned(request->output);
        staged_remove_abandoned(simulation->checkpoint_path);
    }
    char *config_text = settings_text(request->settings);
    struct run_description run = {
        .config = &simulation->config,
        .gpu_name = request->gpu_name,
        .config_text = config_text,
        .config_notes = settings_notes(request->settings),
        .trace_name = request->trace_name,
        .trace_identity = trace_identity(simulation->trace),
        .model_version = MODEL_VERSION,
    };
    simulation->writer = results_create(request->output, &run, error);
    free(config_text);
    return simulation->writer;
}

static bool simulate(struct simulation *simulation, struct error *error)
{
    signals_catch_stop();
    bool ok =
        agree(simulation, build_gpu(simulation, error) && create_results(simulation, error),
              error) &&
        (!simulation->request->checkpoint.resumes || resume_from_checkpoint(simulation, error)) &&
        run_windows(simulation, error) && write_outcome(simulation, nullptr, error);
    results_close(simulation->writer);
    signals_release_stop();
    if (ok && simulation->owns_checkpoint && is_first_rank(simulation))
        unlink(simulation->checkpoint_path);
    return ok;
}

static char *warning_of(const struct simulation *simulation)
{
    char *opcodes = unknown_opcodes_warning(&simulation->unknown_opcodes);
    if (!simulation->unresolved_waits)
        return opcodes;
    char *warning =
        format_text("%s%swaits at mbarriers passed unsatisfied (%" PRIu64
                    "), so times are in doubt: trace with register values and marked spin loops",
                    opcodes ? opcodes : "", opcodes ? "; " : "", simulation->unresolved_waits);
    free(opcodes);
    return warning;
}

static void release(struct simulation *simulation)
{
    gpu_free(simulation->gpu);
    if (simulation->trace)
        trace_close(simulation->trace);
    if (simulation->scaling)
        scaling_free(simulation->scaling);
    if (simulation->exchange.to_rank)
        comm_exchange_free(simulation->comm, &simulation->exchange);
    buffer_free(&simulation->unknown_opcodes.counts);
    free(simulation->owners);
    free(simulation->checkpoint_path);
}

bool run_simulation(const struct run_request *request, struct comm *comm, struct run_result *result,
                    struct error *error)
{
    struct simulation simulation = {
        .request = request,
        .comm = comm,
        .checkpoint_path = checkpoint_path_of(request->output),
        .started = seconds_now(),
    };
    bool ok =
        agree(&simulation, settings_resolve(request->settings, &simulation.config, error), error) &&
        map_units(&simulation, error) && check_outputs(&simulation, error) &&
        open_trace(&simulation, error) && simulate(&simulation, error);
    *result = (struct run_result){
        .warning = ok ? warning_of(&simulation) : nullptr,
        .limit = simulation.limit,
    };
    release(&simulation);
    return ok;
}
