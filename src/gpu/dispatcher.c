#include "gpu/dispatcher.h"

#include <stdlib.h>

/* How far down the list it looks for a kernel of an idle stream. */
enum { MOST_QUEUED = 1024 };

bool dispatcher_init(struct dispatcher *dispatcher, const struct config *config,
                     const struct trace *trace, struct dispatch_orders orders, struct error *error)
{
    *dispatcher = (struct dispatcher){.config = config, .trace = trace, .orders = orders};
    dispatcher->loads = allocate(config->sm_count, sizeof(struct sm_load));
    agenda_add(&dispatcher->agenda, (struct decision){.kind = KERNELS_MAY_LAUNCH});
    for (uint32_t kernel = 0; kernel < trace_kernel_count(trace); kernel++) {
        struct occupancy occupancy;
        if (!trace_kernel_is_selected(trace, kernel))
            continue;
        if (!occupancy_of(config, trace_kernel(trace, kernel), &occupancy, error))
            return false;
        dispatcher->has_clusters |= cluster_blocks(trace_kernel(trace, kernel)) > 1;
    }
    if (dispatcher->has_clusters)
        gangs_init(&dispatcher->gangs, config);
    return true;
}

void dispatcher_free(struct dispatcher *dispatcher)
{
    buffer_free(&dispatcher->agenda.decisions);
    buffer_free(&dispatcher->queued);
    buffer_free(&dispatcher->running);
    free(dispatcher->loads);
    gangs_free(&dispatcher->gangs);
}

void dispatcher_archive(struct dispatcher *dispatcher, struct archive *archive)
{
    archive_buffer(archive, &dispatcher->agenda.decisions);
    archive_buffer(archive, &dispatcher->queued);
    archive_buffer(archive, &dispatcher->running);
    archive_bytes(archive, dispatcher->loads,
                  dispatcher->config->sm_count * sizeof(struct sm_load));
    gangs_archive(&dispatcher->gangs, dispatcher->config, archive);
    ARCHIVE(archive, dispatcher->state);
}

static size_t running_count(const struct dispatcher *dispatcher)
{
    return BUFFER_COUNT(&dispatcher->running, struct running_kernel);
}

static struct running_kernel *running_at(const struct dispatcher *dispatcher, size_t place)
{
    return &BUFFER_ITEMS(&dispatcher->running, struct running_kernel)[place];
}

static struct running_kernel *running_in_slot(const struct dispatcher *dispatcher, uint16_t launch)
{
    struct running_kernel *kernel = running_at(dispatcher, 0);
    while (kernel->launch != launch)
        kernel++;
    return kernel;
}

static void remove_item(struct buffer *buffer, void *item, size_t size)
{
    buffer->size -= size;
    memmove(item, (uint8_t *)item + size, (size_t)(buffer->data + buffer->size - (uint8_t *)item));
}

static bool is_at_block_limit(const struct dispatcher *dispatcher)
{
    uint64_t limit = dispatcher->config->limit_blocks;
    return limit && dispatcher->state.blocks_started >= limit;
}

static bool may_start(const struct dispatcher *dispatcher, const struct running_kernel *kernel)
{
    return kernel->is_ready && kernel->next_block < kernel->block_count &&
           !is_at_block_limit(dispatcher);
}

static void hand_over(struct dispatcher *dispatcher, struct running_kernel *kernel, uint32_t sm,
                      struct block_start start, const struct block_cluster *peers)
{
    start.launch = kernel->launch;
    kernel->next_block++;
    kernel->unfinished_blocks++;
    dispatcher->state.blocks_started++;
    dispatcher->orders.start_block(dispatcher->orders.gpu, sm, &start, peers);
}

static bool start_cluster(struct dispatcher *dispatcher, struct running_kernel *kernel,
                          uint64_t now)
{
    const struct config *config = dispatcher->config;
    if (!may_start(dispatcher, kernel))
        return false;
    if (config->limit_blocks &&
        config->limit_blocks - dispatcher->state.blocks_started < kernel->cluster_blocks) {
        dispatcher->state.blocks_started = config->limit_blocks;
        return false;
    }
    struct gang_request request = {trace_kernel(dispatcher->trace, kernel->kernel),
                                   &kernel->occupancy, kernel->row, kernel->next_block};
    const struct gang *gang =
        gang_place(&dispatcher->gangs, dispatcher->loads, config, &request, now);
    if (!gang)
        return false;
    for (struct block_cluster peers = gang->cluster; peers.rank < gang->size; peers.rank++)
        hand_over(dispatcher, kernel, peers.sms[peers.rank], gang->starts[peers.rank], &peers);
    return true;
}

/* For a kernel with thread-block clusters it starts a whole one, on any SMs. */
static bool start_block(struct dispatcher *dispatcher, struct running_kernel *kernel, uint32_t sm,
                        uint64_t now)
{
    const struct config *config = dispatcher->config;
    struct sm_load *load = &dispatcher->loads[sm];
    if (kernel->cluster_blocks > 1)
        return start_cluster(dispatcher, kernel, now);
    if (!may_start(dispatcher, kernel) ||
        !sm_load_has_room(load, config, &kernel->occupancy, kernel->row))
        return false;
    struct block_start start = sm_load_add(load, config, &kernel->occupancy, kernel->row, now);
    start.block = kernel->next_block;
    hand_over(dispatcher, kernel, sm, start, nullptr);
    return true;
}

/* A round gives each SM a block, going across the clusters first. */
static void spread_blocks(struct dispatcher *dispatcher, struct running_kernel *kernel,
                          uint64_t now)
{
    const struct config *config = dispatcher->config;
    for (bool has_started = true; has_started;) {
        if (kernel->cluster_blocks > 1) {
            has_started = start_cluster(dispatcher, kernel, now);
            continue;
        }
        has_started = false;
        for (uint32_t first = 0; first < config->sm_per_cluster; first++)
            for (uint64_t sm = first;
                 sm < config->sm_count && kernel->next_block < kernel->block_count;
                 sm += config->sm_per_cluster)
                has_started |= start_block(dispatcher, kernel, (uint32_t)sm, now);
    }
}

static void end_kernel(struct dispatcher *dispatcher, struct running_kernel *kernel, uint64_t end,
                       bool is_cut)
{
    dispatcher->orders.end_kernel(dispatcher->orders.gpu, kernel->launch, end, is_cut);
    remove_item(&dispatcher->running, kernel, sizeof *kernel);
}

static void end_finished_kernels(struct dispatcher *dispatcher, uint64_t now)
{
    for (size_t place = running_count(dispatcher); place-- > 0;) {
        struct running_kernel *kernel = running_at(dispatcher, place);
        bool is_cut = kernel->next_block < kernel->block_count;
        if (!kernel->is_ready || kernel->unfinished_blocks ||
            (is_cut && !is_at_block_limit(dispatcher)))
            continue;
        dispatcher->state.is_out_of_blocks |= is_cut;
        agenda_add(&dispatcher->agenda, (struct decision){.time = now,
                                                          .cause_time = kernel->end,
                                                          .subject = kernel->row,
                                                          .kind = KERNELS_MAY_LAUNCH});
        end_kernel(dispatcher, kernel, kernel->end, is_cut);
    }
}

/* True if it has freed the SMs of a whole thread-block cluster. */
static bool take_back_block(struct dispatcher *dispatcher, const struct decision *decision)
{
    struct running_kernel *kernel = running_in_slot(dispatcher, decision->launch);
    kernel->unfinished_blocks--;
    kernel->end = max_of(kernel->end, decision->cause_time);
    if (kernel->cluster_blocks > 1)
        return gang_end_block(&dispatcher->gangs, dispatcher->loads, &kernel->occupancy,
                              decision->subject, decision->warps);
    sm_load_remove(&dispatcher->loads[decision->subject], &kernel->occupancy, decision->warps);
    return false;
}

/* Where learning of the last kernel's end takes longer than a launch, the excess is in no kernel.
 */
static void launch_kernel(struct dispatcher *dispatcher, struct kernel_facts facts,
                          const struct decision *decision)
{
    const struct config *config = dispatcher->config;
    const struct trace_kernel *traced = trace_kernel(dispatcher->trace, facts.kernel);
    struct running_kernel kernel = {.stream = traced->stream,
                                    .block_count = traced->block_count,
                                    .row = facts.row,
                                    .cluster_blocks = cluster_blocks(traced),
                                    .kernel = facts.kernel};
    struct error checked_at_start;
    occupancy_of(config, traced, &kernel.occupancy, &checked_at_start);
    uint64_t latency = config->kernel_launch_latency +
                       config->kernel_launch_latency_per_block * traced->block_count;
    kernel.end = max_of(decision->cause_time + latency, decision->time);

    facts.start = kernel.end - latency;
    facts.blocks_per_sm = kernel.occupancy.blocks_per_sm;
    facts.occupancy_limit = kernel.occupancy.limit;
    if (config->l1_enabled)
        facts.l1_bytes = (uint32_t)(kernel.occupancy.l1_ways * config->l1_sets * config->l1_line);
    if (config->kernel_flush_l2 && !running_count(dispatcher))
        dispatcher->orders.empty_l2(dispatcher->orders.gpu);
    kernel.launch = dispatcher->orders.launch_kernel(dispatcher->orders.gpu, &facts);
    *BUFFER_PUSH(&dispatcher->running, struct running_kernel) = kernel;
    agenda_add(&dispatcher->agenda, (struct decision){.time = kernel.end,
                                                      .subject = kernel.row,
                                                      .launch = kernel.launch,
                                                      .kind = KERNEL_IS_READY});
}

/* A copy, or a kernel that only warms the caches, waits for all earlier kernels. */
static void read_commands(struct dispatcher *dispatcher)
{
    const struct dispatch_orders *orders = &dispatcher->orders;
    for (; dispatcher->state.next_command < trace_command_count(dispatcher->trace) &&
           BUFFER_COUNT(&dispatcher->queued, struct kernel_facts) < MOST_QUEUED;
         dispatcher->state.next_command++) {
        const struct trace_command *command =
            trace_command(dispatcher->trace, dispatcher->state.next_command);
        if (!command->is_copy && trace_kernel_is_selected(dispatcher->trace, command->kernel))
            *BUFFER_PUSH(&dispatcher->queued, struct kernel_facts) = (struct kernel_facts){
                .row = dispatcher->state.next_row++, .kernel = command->kernel};
        else if (dispatcher->queued.size || dispatcher->running.size)
            return;
        else if (!command->is_copy)
            orders->warm_with_kernel(orders->gpu, command->kernel);
        else if (dispatcher->config->kernel_copies_fill_l2)
            orders->copy_to_device(orders->gpu, command->address, command->bytes);
    }
}

static bool is_stream_busy(const struct dispatcher *dispatcher, uint64_t stream)
{
    for (size_t place = 0; place < running_count(dispatcher); place++)
        if (running_at(dispatcher, place)->stream == stream)
            return true;
    return false;
}

static void launch_kernels(struct dispatcher *dispatcher, const struct decision *decision)
{
    read_commands(dispatcher);
    if (is_at_block_limit(dispatcher)) {
        dispatcher->state.is_out_of_blocks |= dispatcher->queued.size > 0;
        return;
    }
    for (size_t place = 0; place < BUFFER_COUNT(&dispatcher->queued, struct kernel_facts) &&
                           running_count(dispatcher) < dispatcher->config->kernel_concurrent;) {
        struct kernel_facts *facts = &BUFFER_ITEMS(&dispatcher->queued, struct kernel_facts)[place];
        if (is_stream_busy(dispatcher, trace_kernel(dispatcher->trace, facts->kernel)->stream)) {
            place++;
        } else {
            launch_kernel(dispatcher, *facts, decision);
            remove_item(&dispatcher->queued, facts, sizeof *facts);
        }
    }
}

static void decide(struct dispatcher *dispatcher, const struct decision *decision)
{
    if (decision->kind == KERNELS_MAY_LAUNCH) {
        launch_kernels(dispatcher, decision);
        return;
    }
    if (decision->kind == KERNEL_IS_READY) {
        struct running_kernel *kernel = running_in_slot(dispatcher, decision->launch);
        kernel->is_ready = true;
        spread_blocks(dispatcher, kernel, decision->time);
    } else if (take_back_block(dispatcher, decision)) {
        for (size_t place = 0; place < running_count(dispatcher); place++)
            spread_blocks(dispatcher, running_at(dispatcher, place), decision->time);
    } else if (running_in_slot(dispatcher, decision->launch)->cluster_blocks == 1) {
        for (size_t place = 0; place < running_count(dispatcher);)
            place += !start_block(dispatcher, running_at(dispatcher, place), decision->subject,
                                  decision->time);
    }
    end_finished_kernels(dispatcher, decision->time);
}

void dispatcher_note_end(struct dispatcher *dispatcher, const struct block_end *end)
{
    agenda_add(&dispatcher->agenda,
               (struct decision){.time = end->time + dispatcher->config->dispatch_latency,
                                 .cause_time = end->time,
                                 .warps = end->warps,
                                 .subject = end->sm,
                                 .launch = (uint16_t)end->launch,
                                 .kind = BLOCK_HAS_ENDED});
}

uint64_t dispatcher_next_event(const struct dispatcher *dispatcher)
{
    const struct decision *first = agenda_first(&dispatcher->agenda);
    return first ? first->time : NEVER;
}

uint64_t dispatcher_run(struct dispatcher *dispatcher, uint64_t now, uint64_t end)
{
    while (dispatcher_next_event(dispatcher) < end) {
        const struct decision *first = agenda_first(&dispatcher->agenda);
        if (first->kind == KERNELS_MAY_LAUNCH && first->time > now && !running_count(dispatcher))
            return first->time;
        struct decision decision = agenda_take(&dispatcher->agenda);
        decide(dispatcher, &decision);
    }
    return end;
}

bool dispatcher_stop(struct dispatcher *dispatcher, uint64_t cycle)
{
    while (agenda_first(&dispatcher->agenda)) {
        struct decision decision = agenda_take(&dispatcher->agenda);
        if (decision.kind == BLOCK_HAS_ENDED && decision.cause_time <= cycle)
            take_back_block(dispatcher, &decision);
    }
    bool has_cut = dispatcher->queued.size > 0;
    while (running_count(dispatcher)) {
        struct running_kernel *kernel = running_at(dispatcher, 0);
        bool is_cut = kernel->unfinished_blocks || kernel->next_block < kernel->block_count;
        has_cut |= is_cut;
        end_kernel(dispatcher, kernel, is_cut ? cycle : kernel->end, is_cut);
    }
    for (uint32_t next = dispatcher->state.next_command;
         next < trace_command_count(dispatcher->trace); next++)
        has_cut |= !trace_command(dispatcher->trace, next)->is_copy;
    return has_cut;
}
