#include "gpu/gpu.h"

#include "base/stopwatch.h"
#include "gpu/warm.h"

#include <stdlib.h>

uint32_t gpu_cluster_count(const struct config *config)
{
    return (uint32_t)divide_up(config->sm_count, config->sm_per_cluster);
}

void gpu_note_error(struct gpu *gpu, const struct error *error)
{
    sm_commons_note_error(&gpu->commons, gpu->now, 0, error);
}

void gpu_open_launch(struct gpu *gpu, uint16_t slot, const struct kernel_facts *facts)
{
    struct trace_program program;
    struct error error;
    if (!trace_load_kernel(gpu->trace, facts->kernel, &program, &error)) {
        gpu_note_error(gpu, &error);
        program = (struct trace_program){};
    }
    struct kernel_record *record =
        record_new(gpu->config, trace_kernel(gpu->trace, facts->kernel), program);
    record->facts = *facts;
    gpu->tally.records[slot] = record;
    gpu->commons.launches[slot] = launch_new(gpu->config, record, slot);
}

void gpu_close_launch(struct gpu *gpu, uint16_t slot)
{
    struct kernel_record *record = gpu->tally.records[slot];
    launch_free(gpu->commons.launches[slot]);
    if (record->program.instructions)
        trace_unload_kernel(gpu->trace, record->facts.kernel);
    record_free(record);
    gpu->tally.records[slot] = nullptr;
}

struct buffer gpu_open_launches(const struct gpu *gpu)
{
    struct buffer slots = {};
    const struct buffer *running = &gpu->dispatcher.running;
    buffer_append(&slots, gpu->ended_launches.data, gpu->ended_launches.size);
    for (size_t i = 0; i < BUFFER_COUNT(running, struct running_kernel); i++)
        *BUFFER_PUSH(&slots, uint16_t) = BUFFER_ITEMS(running, struct running_kernel)[i].launch;
    return slots;
}

static uint16_t launch_kernel(void *context, const struct kernel_facts *facts)
{
    struct gpu *gpu = context;
    uint16_t slot = 0;
    while (gpu->tally.records[slot])
        if (++slot == LAUNCH_SLOTS)
            panic("more than %d kernels have write-backs under way", LAUNCH_SLOTS);
    gpu_open_launch(gpu, slot, facts);
    return slot;
}

static void start_block(void *context, uint32_t sm, const struct block_start *start,
                        const struct block_cluster *peers)
{
    struct gpu *gpu = context;
    struct sm_cluster *cluster = gpu->clusters[sm / gpu->config->sm_per_cluster];
    if (cluster)
        sm_cluster_start_block(cluster, sm, start, peers);
}

static void end_kernel(void *context, uint16_t launch, uint64_t end, bool is_cut)
{
    struct gpu *gpu = context;
    struct kernel_facts *facts = &gpu->tally.records[launch]->facts;
    facts->cycles = end - facts->start;
    facts->is_cut = is_cut;
    gpu->last_kernel_end = max_of(gpu->last_kernel_end, end);
    *BUFFER_PUSH(&gpu->ended_launches, uint16_t) = launch;
}

static void add_units(struct gpu *gpu, struct ownership ownership)
{
    uint32_t slices = (uint32_t)gpu->config->l2_slices_per_channel;
    for (uint32_t unit = 0; unit < gpu->cluster_count + gpu->partition_count; unit++) {
        uint32_t channel = unit - gpu->cluster_count;
        bool is_cluster = unit < gpu->cluster_count;
        if (ownership.owners[unit] != ownership.rank) {
            uint32_t port = is_cluster ? unit : gpu->cluster_count + channel * slices;
            for (uint32_t i = 0; i < (is_cluster ? 1 : slices); i++)
                gpu->network.routes[port + i].packets = &ownership.mail[ownership.owners[unit]];
            continue;
        }
        *BUFFER_PUSH(&gpu->own_units, uint32_t) = unit;
        if (is_cluster) {
            gpu->clusters[unit] = arena_take(&gpu->arena, 1, sizeof(struct sm_cluster));
            sm_cluster_init(gpu->clusters[unit], &gpu->commons, unit, &gpu->arena);
        } else {
            gpu->partitions[channel] = arena_take(&gpu->arena, 1, sizeof(struct memory_partition));
            memory_partition_init(gpu->partitions[channel], &gpu->partition_spec, channel,
                                  &gpu->network, &gpu->tally, &gpu->arena);
        }
    }
}

struct gpu *gpu_new(const struct config *config, struct trace *trace, struct ownership ownership,
                    struct error *error)
{
    struct gpu *gpu = allocate(1, sizeof *gpu);
    gpu->config = config;
    gpu->trace = trace;
    gpu->cluster_count = gpu_cluster_count(config);
    gpu->partition_count = (uint32_t)config->dram_channels;
    gpu->clusters = allocate(gpu->cluster_count, sizeof(void *));
    gpu->partitions = allocate(gpu->partition_count, sizeof(void *));
    gpu->partition_spec = partition_spec_of(config);
    gpu->noc_to_core = clock_ratio(config->clock_noc, config->clock_core);
    network_init(&gpu->network, config, gpu->cluster_count);
    timeline_init(&gpu->tally.timeline);
    gpu->tally.request_sampling = config->stats_request_sampling;
    gpu->commons.spec = sm_spec_of(config);
    gpu->commons.network = &gpu->network;
    gpu->commons.tally = &gpu->tally;
    gpu->commons.trace = trace;
    gpu->commons.error_order = NEVER;
    add_units(gpu, ownership);
    gpu->is_alone = ownership.ranks == 1;

    struct dispatch_orders orders = {
        gpu, launch_kernel, start_block, end_kernel, warm_with_copy, warm_with_kernel, empty_l2};
    if (dispatcher_init(&gpu->dispatcher, config, trace, orders, error))
        return gpu;
    gpu_free(gpu);
    return nullptr;
}

void gpu_free(struct gpu *gpu)
{
    if (!gpu)
        return;
    for (uint32_t i = 0; i < gpu->cluster_count; i++)
        if (gpu->clusters[i])
            sm_cluster_free(gpu->clusters[i]);
    for (uint32_t i = 0; i < gpu->partition_count; i++)
        if (gpu->partitions[i])
            memory_partition_free(gpu->partitions[i]);
    struct buffer slots = gpu_open_launches(gpu);
    for (size_t i = 0; i < BUFFER_COUNT(&slots, uint16_t); i++)
        gpu_close_launch(gpu, BUFFER_ITEMS(&slots, uint16_t)[i]);
    buffer_free(&slots);
    dispatcher_free(&gpu->dispatcher);
    network_free(&gpu->network);
    arena_free(&gpu->arena);
    buffer_free(&gpu->own_units);
    buffer_free(&gpu->ended_launches);
    buffer_free(&gpu->commons.ended_blocks);
    buffer_free(&gpu->tally.requests);
    free(gpu->clusters);
    free(gpu->partitions);
    free(gpu);
}

uint64_t gpu_lookahead(const struct gpu *gpu)
{
    return min_of(network_lookahead(&gpu->network, gpu->config, gpu->dispatcher.has_clusters),
                  gpu->config->dispatch_latency);
}

uint64_t gpu_begin_window(struct gpu *gpu, uint64_t now, uint64_t end)
{
    struct timeline *timeline = &gpu->tally.timeline;
    gpu->now = now;
    timeline_reach(timeline, now);
    return dispatcher_run(&gpu->dispatcher, now,
                          min_of(end, (uint64_t)TIMELINE_BINS << timeline->shift));
}

/* Returns its next event, packets in its inboxes aside. */
static uint64_t run_unit(struct gpu *gpu, uint32_t unit, uint64_t end,
                         struct partition_window window)
{
    uint64_t noc_end = gpu->network.window_end;
    if (unit < gpu->cluster_count) {
        struct sm_cluster *cluster = gpu->clusters[unit];
        if (cluster->next_event < end || cluster->inbox.earliest < noc_end)
            sm_cluster_run(cluster, end);
        gpu->network.earliest = min_of(gpu->network.earliest, cluster->inbox.earliest);
        return cluster->next_event;
    }
    struct memory_partition *partition = gpu->partitions[unit - gpu->cluster_count];
    if (partition->next_event < end || memory_partition_next_arrival(partition) < noc_end) {
        memory_partition_run(partition, window);
        if (gpu->is_alone)
            memory_partition_finish(partition, window);
    }
    gpu->network.earliest = min_of(gpu->network.earliest, memory_partition_next_arrival(partition));
    return max_of(partition->next_event, end);
}

static struct partition_window window_until(const struct gpu *gpu, uint64_t end)
{
    return (struct partition_window){edge_after(gpu->partition_spec.core_to_l2, end),
                                     edge_after(gpu->partition_spec.core_to_dram, end)};
}

uint64_t gpu_run_window(struct gpu *gpu, uint64_t end, float *unit_seconds)
{
    struct partition_window window = window_until(gpu, end);
    gpu->network.window_end = edge_after(gpu->commons.spec.to_noc, end);
    gpu->network.earliest = NEVER;
    if (gpu_has_error(gpu))
        return NEVER;

    const uint32_t *units = BUFFER_ITEMS(&gpu->own_units, uint32_t);
    uint64_t next = NEVER;
    double lap = unit_seconds ? seconds_now() : 0;
    /* Each window starts with the units that ended the last, and are still in the host's cache. */
    gpu->runs_backwards = !gpu->runs_backwards;
    for (size_t i = 0, count = BUFFER_COUNT(&gpu->own_units, uint32_t); i < count; i++) {
        uint32_t unit = units[gpu->runs_backwards ? count - 1 - i : i];
        next = min_of(next, run_unit(gpu, unit, end, window));
        if (unit_seconds)
            unit_seconds[unit] += (float)take_lap(&lap);
    }
    return min_of(next, edge_before(gpu->noc_to_core, gpu->network.earliest));
}

void gpu_finish_window(struct gpu *gpu, uint64_t end, float *unit_seconds)
{
    struct partition_window window = window_until(gpu, end);
    const uint32_t *first = BUFFER_ITEMS(&gpu->own_units, uint32_t);
    double lap = unit_seconds ? seconds_now() : 0;
    for (size_t i = gpu->is_alone ? 0 : BUFFER_COUNT(&gpu->own_units, uint32_t);
         i-- > 0 && first[i] >= gpu->cluster_count;) {
        struct memory_partition *partition = gpu->partitions[first[i] - gpu->cluster_count];
        if (partition->next_event < end)
            memory_partition_finish(partition, window);
        if (unit_seconds)
            unit_seconds[first[i]] += (float)take_lap(&lap);
    }
}

static struct sm *own_sm(const struct gpu *gpu, uint64_t index)
{
    const struct sm_cluster *cluster = gpu->clusters[index / gpu->config->sm_per_cluster];
    return cluster ? &cluster->sms[index - cluster->sms->index] : nullptr;
}

bool gpu_stop(struct gpu *gpu, uint64_t cycle)
{
    for (uint64_t index = 0; index < gpu->config->sm_count; index++)
        if (own_sm(gpu, index))
            sm_count_unfinished(own_sm(gpu, index), cycle);
    return dispatcher_stop(&gpu->dispatcher, cycle);
}

uint64_t gpu_describe_hang(const struct gpu *gpu, struct error *error)
{
    for (uint64_t index = 0; index < gpu->config->sm_count; index++)
        if (own_sm(gpu, index) && sm_describe_hang(own_sm(gpu, index), error))
            return index;
    return NEVER;
}

void gpu_complete_record(struct gpu *gpu, uint16_t slot)
{
    struct kernel_record *record = gpu->tally.records[slot];
    launch_count_work(gpu->commons.launches[slot], record);
    for (uint64_t index = 0; index < gpu->config->sm_count; index++) {
        uint64_t *counters = TALLY_ROW(&gpu->tally, slot, SM, index);
        uint64_t used = counters[SM_WARP_INSTRUCTIONS] - counters[SM_DUAL_ISSUES];
        for (unsigned reason = 0; reason < STALL_COUNT; reason++)
            used += counters[SM_STALL_DEPENDENCY + reason];
        counters[SM_STALL_IDLE] = record->facts.cycles * gpu->config->sm_sub_cores - used;
        /* A block's last results may be due after the cycle at which a limit cut the kernel. */
        counters[SM_ACTIVE_CYCLES] = min_of(counters[SM_ACTIVE_CYCLES], record->facts.cycles);
    }
}

bool gpu_archive_unit(struct gpu *gpu, uint32_t unit, struct archive *archive, struct error *error)
{
    if (unit < gpu->cluster_count)
        return sm_cluster_archive(gpu->clusters[unit], archive, error);
    memory_partition_archive(gpu->partitions[unit - gpu->cluster_count], archive);
    return true;
}
