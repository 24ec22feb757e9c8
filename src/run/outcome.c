/* Gathers what is known of the whole run, and of its hosts, and has the file written. */
#include "base/stopwatch.h"
#include "report/summary.h"
#include "run/simulation.h"

#include <stdlib.h>
#include <unistd.h>

static struct buffer gather(struct comm *comm, void *data, size_t size)
{
    struct buffer all = {};
    comm_gather(comm, &(struct buffer){data, size, 0}, &all, nullptr);
    return all;
}

static struct buffer gather_reports(const struct simulation *simulation)
{
    struct rank_report report = simulation->report;
    gethostname(report.host, sizeof report.host - 1);
    report.peak_memory_bytes = peak_resident_bytes();
    report.model_memory_bytes = arena_resident_bytes(&simulation->gpu->arena);
    report.wait_seconds = simulation->exchange.wait_seconds;
    report.exchange_seconds = simulation->exchange.transfer_seconds;
    report.flits_sent = simulation->gpu->network.flits_mailed;
    return gather(simulation->comm, &report, sizeof report);
}

/* The sum is the first of the timelines. */
static struct buffer gather_timelines(const struct simulation *simulation)
{
    struct buffer all =
        gather(simulation->comm, &simulation->gpu->tally.timeline, sizeof(struct timeline));
    struct timeline *timelines = BUFFER_ITEMS(&all, struct timeline);
    for (size_t rank = 1; rank < BUFFER_COUNT(&all, struct timeline); rank++)
        timeline_add(&timelines[0], &timelines[rank]);
    return all;
}

static void predict(const struct simulation *simulation, const struct run_outcome *outcome,
                    double speedups[SCALING_POINTS])
{
    const struct rank_report *first = &outcome->ranks[0];
    struct run_seconds seconds = {
        .serial = outcome->wall_seconds - first->convert_seconds - first->compute_seconds -
                  first->wait_seconds - first->exchange_seconds - simulation->building_seconds,
        .preparation = simulation->building_seconds * outcome->rank_count,
    };
    for (uint32_t rank = 0; rank < outcome->rank_count; rank++) {
        seconds.preparation += outcome->ranks[rank].convert_seconds;
        seconds.windows += outcome->ranks[rank].compute_seconds;
    }
    scaling_predict(simulation->scaling, seconds, &TYPICAL_CLUSTER, speedups);
}

bool write_outcome(struct simulation *simulation, const struct buffer *state, struct error *error)
{
    const struct gpu *gpu = simulation->gpu;
    struct buffer reports = gather_reports(simulation), timelines = gather_timelines(simulation);
    double *costs = allocate(gpu->cluster_count + gpu->partition_count, sizeof *costs);
    double speedups[SCALING_POINTS];
    struct run_outcome outcome = {
        .is_complete = !state,
        .stop_reason = state               ? "checkpoint"
                       : simulation->limit ? simulation->limit
                                           : "",
        .cycles = state ? simulation->now : gpu->last_kernel_end,
        .timeline = BUFFER_ITEMS(&timelines, struct timeline),
        .wall_seconds = seconds_now() - simulation->started,
        .window_cycles = simulation->window,
        .rank_count = comm_size(simulation->comm),
        .ranks = BUFFER_ITEMS(&reports, struct rank_report),
        .cluster_count = gpu->cluster_count,
        .partition_count = gpu->partition_count,
        .owners = simulation->owners,
        .costs = costs,
        .predicted_speedups = speedups,
    };
    if (!state)
        scaling_gather(simulation->scaling, simulation->comm);
    bool ok = true;
    if (is_first_rank(simulation) && state) {
        ok = results_save_checkpoint(simulation->writer, simulation->checkpoint_path, &outcome,
                                     state, error);
    } else if (is_first_rank(simulation)) {
        predict(simulation, &outcome, speedups);
        outcome.prediction_count = SCALING_POINTS;
        scaling_unit_costs(simulation->scaling, costs);
        ok = results_publish(simulation->writer, &outcome, error);
        if (ok && simulation->request->summary)
            report_summary(simulation->request->summary, simulation->writer, &outcome,
                           simulation->request->output);
    }
    free(costs);
    buffer_free(&reports);
    buffer_free(&timelines);
    return comm_agree(simulation->comm, ok, 0, error);
}
