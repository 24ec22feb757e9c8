/* The main loop: all ranks run a window, exchange once, and jump to the next event. */
#include "base/stopwatch.h"
#include "run/signals.h"
#include "run/simulation.h"

#include <inttypes.h>

/* Periods of model time. Windows are cut at their ends, so what happens there cannot depend on the
 * window's length. */
enum { INSTRUCTION_LIMIT_PERIOD = 1024, REQUEST_LOG_PERIOD = 4096 };

/* What rides on the exchange. */
enum { NEXT_EVENT, FIRST_UNDRAINED_ROW, PLEA, FIRST_ERROR };

static uint64_t end_of_period(uint64_t cycle, uint64_t period)
{
    return (cycle / period + 1) * period;
}

static uint64_t planned_checkpoint(const struct simulation *simulation)
{
    uint64_t cycle = simulation->request->checkpoint.at_cycle;
    return cycle > simulation->now ? cycle : NEVER;
}

static uint64_t window_end(const struct simulation *simulation)
{
    const struct config *config = &simulation->config;
    uint64_t now = simulation->now, end = now + simulation->window;
    end = min_of(end, planned_checkpoint(simulation));
    if (config->limit_cycles)
        end = min_of(end, config->limit_cycles);
    if (config->limit_thread_instructions)
        end = min_of(end, end_of_period(now, INSTRUCTION_LIMIT_PERIOD));
    if (config->stats_request_sampling)
        end = min_of(end, end_of_period(now, REQUEST_LOG_PERIOD));
    return end;
}

/* The first of the ended kernels that still has fills or write-backs under way here. */
static uint64_t first_undrained_row(const struct gpu *gpu)
{
    uint64_t row = NEVER;
    for (size_t i = 0; i < BUFFER_COUNT(&gpu->ended_launches, uint16_t); i++) {
        uint16_t slot = BUFFER_ITEMS(&gpu->ended_launches, uint16_t)[i];
        if (gpu->tally.errands[slot])
            row = min_of(row, gpu->tally.records[slot]->facts.row);
    }
    return row;
}

static enum plea own_plea(const struct simulation *simulation, double host_time)
{
    const struct checkpoint_options *options = &simulation->request->checkpoint;
    enum plea plea = signals_take();
    if (options->interval_seconds > 0 && is_first_rank(simulation) &&
        host_time - simulation->last_checkpoint >= options->interval_seconds)
        return (enum plea)min_of(plea, PLEA_PERIODIC_CHECKPOINT);
    return plea;
}

static void take_mail(struct simulation *simulation)
{
    const struct buffer *ends = &simulation->exchange.received_from_all;
    network_deliver(&simulation->gpu->network, &simulation->exchange.received);
    for (size_t i = 0; i < BUFFER_COUNT(ends, struct block_end); i++)
        dispatcher_note_end(&simulation->gpu->dispatcher, &BUFFER_ITEMS(ends, struct block_end)[i]);
}

/* Leaves what the ranks agreed on in the exchange's minima. */
static void run_window(struct simulation *simulation)
{
    struct gpu *gpu = simulation->gpu;
    struct exchange *exchange = &simulation->exchange;
    struct window_sample *sample = scaling_begin_window(simulation->scaling);
    uint64_t packets_before = gpu->network.packets_sent;
    double lap = seconds_now();
    uint64_t end = gpu_begin_window(gpu, simulation->now, window_end(simulation));
    double dispatch_seconds = sample ? take_lap(&lap) : 0;
    exchange->minima[NEXT_EVENT] =
        gpu_run_window(gpu, end, sample ? sample->unit_seconds : nullptr);
    simulation->report.compute_seconds += dispatch_seconds + take_lap(&lap);
    if (sample) {
        sample->serial_seconds = dispatch_seconds;
        sample->bytes = (gpu->network.packets_sent - packets_before) * sizeof(struct packet);
        sample->shared_bytes = gpu->commons.ended_blocks.size;
    }

    exchange->minima[FIRST_UNDRAINED_ROW] = first_undrained_row(gpu);
    exchange->minima[PLEA] = own_plea(simulation, lap);
    exchange->minima[FIRST_ERROR] = gpu->commons.error_order;
    swap_buffers(&exchange->to_all, &gpu->commons.ended_blocks);
    comm_exchange_start(simulation->comm, exchange);
    lap = seconds_now();
    gpu_finish_window(gpu, end, sample ? sample->unit_seconds : nullptr);
    simulation->report.compute_seconds += take_lap(&lap);
    scaling_end_window(simulation->scaling);
    progress_update(&simulation->progress, &gpu->dispatcher, end, lap);
    comm_exchange_finish(simulation->comm, exchange);
    take_mail(simulation);
    simulation->report.windows++;
}

static bool has_issued_limit(const struct simulation *simulation)
{
    uint64_t own = simulation->thread_instructions, total = 0;
    struct buffer slots = gpu_open_launches(simulation->gpu), all = {};
    for (size_t i = 0; i < BUFFER_COUNT(&slots, uint16_t); i++)
        own += thread_instructions_of(
            simulation->gpu->tally.records[BUFFER_ITEMS(&slots, uint16_t)[i]]);
    comm_gather_all(simulation->comm, &(struct buffer){(uint8_t *)&own, sizeof own, 0}, &all,
                    nullptr);
    for (size_t rank = 0; rank < BUFFER_COUNT(&all, uint64_t); rank++)
        total += BUFFER_ITEMS(&all, uint64_t)[rank];
    buffer_free(&slots);
    buffer_free(&all);
    return total >= simulation->config.limit_thread_instructions;
}

/* Stops the run if a limit falls between the last window's start and the next event. */
static void apply_limits(struct simulation *simulation, uint64_t next)
{
    const struct config *config = &simulation->config;
    uint64_t stop = config->limit_cycles ? config->limit_cycles : NEVER;
    uint64_t check = end_of_period(simulation->now, INSTRUCTION_LIMIT_PERIOD);
    const char *limit = "limit.cycles";
    if (config->limit_thread_instructions && check <= min_of(next, stop) &&
        has_issued_limit(simulation)) {
        stop = check;
        limit = "limit.thread_instructions";
    }
    simulation->now = next < stop ? next : NEVER;
    if (next != NEVER && next >= stop && gpu_stop(simulation->gpu, stop))
        simulation->limit = limit;
}

static bool answer_plea(struct simulation *simulation, enum plea plea, struct error *error)
{
    if (plea == PLEA_NONE || simulation->now == NEVER)
        return true;
    if (!save_checkpoint(simulation, error)) {
        /* A disk that is full for a moment should not cost the job. */
        if (plea != PLEA_PERIODIC_CHECKPOINT)
            return false;
        if (is_first_rank(simulation))
            fprintf(stderr, "warploom: warning: %s; the run goes on\n", error->message);
    }
    simulation->last_checkpoint = seconds_now();
    if (plea == PLEA_PERIODIC_CHECKPOINT ||
        (plea == PLEA_CHECKPOINT && !simulation->request->checkpoint.stops_run))
        return true;
    fault(error,
          "stopped at cycle %" PRIu64 "; %s has the finished kernels, and --resume continues",
          simulation->now, simulation->checkpoint_path);
    error->status = STATUS_INTERRUPTED;
    return false;
}

static bool step(struct simulation *simulation, struct error *error)
{
    struct gpu *gpu = simulation->gpu;
    const uint64_t *agreed = simulation->exchange.minima;
    uint64_t start = simulation->now, planned = planned_checkpoint(simulation);
    run_window(simulation);
    if (agreed[FIRST_ERROR] != NEVER) {
        *error = gpu->commons.error;
        return comm_agree(simulation->comm, !gpu_has_error(gpu), gpu->commons.error_order, error);
    }
    uint64_t next = min_of(agreed[NEXT_EVENT], dispatcher_next_event(&gpu->dispatcher));
    if (next == NEVER && dispatcher_has_kernels_running(&gpu->dispatcher)) {
        fault(error, "deadlock detected with no warp waiting, which is a fault of warploom");
        return comm_agree(simulation->comm, false, gpu_describe_hang(gpu, error), error);
    }
    apply_limits(simulation, next == NEVER ? NEVER : min_of(next, planned));
    enum plea plea = (enum plea)agreed[PLEA];
    if (simulation->now == planned)
        plea = (enum plea)min_of(plea, PLEA_CHECKPOINT);
    bool ends_log_period = simulation->now / REQUEST_LOG_PERIOD != start / REQUEST_LOG_PERIOD;
    return (!ends_log_period || collect_requests(simulation, error)) &&
           collect_kernels(simulation,
                           simulation->now == NEVER ? NEVER : agreed[FIRST_UNDRAINED_ROW], error) &&
           answer_plea(simulation, plea, error);
}

bool run_windows(struct simulation *simulation, struct error *error)
{
    simulation->last_checkpoint = seconds_now();
    if (simulation->request->shows_progress && is_first_rank(simulation))
        progress_start(&simulation->progress, &simulation->gpu->dispatcher, seconds_now());
    bool ok = true;
    while (ok && simulation->now != NEVER)
        ok = step(simulation, error);
    progress_clear(&simulation->progress);
    if (!simulation->limit && simulation->gpu->dispatcher.state.is_out_of_blocks)
        simulation->limit = "limit.blocks";
    return ok;
}
