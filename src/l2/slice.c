/* A slice's life outside its pipeline: set-up, checkpoints, its port and untimed changes. */
#include "l2/errand.h"

struct slice_spec slice_spec_of(const struct config *config)
{
    struct slice_spec spec = {
        .cache.sets = divisor_of(config->l2_sets),
        .cache.ways = (uint32_t)config->l2_ways,
        .cache.line_bytes = (uint32_t)config->l2_line,
        .cache.fetch_bytes = config->l2_sectored ? SECTOR_BYTES : (uint32_t)config->l2_line,
        .cache.mshrs = (uint32_t)config->l2_mshrs,
        .cache.merges = (uint32_t)config->l2_mshr_merges,
        .cache.hash = address_hash_at(config->l2_hash),
        .cache.replacement = replacement_policy_at(config->l2_replacement),
        .map = address_map_of(config),
        .is_enabled = config->l2_enabled,
        .caches_remote = config->l2_enabled && config->chip_caches_remote && config->chip_count > 1,
        .write_policy = (enum write_policy)config->l2_write_policy,
        .write_allocation = (enum write_allocation)config->l2_write_allocate,
        .chips = divisor_of(config->chip_count),
        .curve_sampling = config->l2_enabled ? (uint32_t)config->stats_curve_sampling : 0,
        .latency = (uint32_t)config->l2_latency,
        .atomic_interval = (uint32_t)config->l2_atomic_interval,
        .reply_queue = (uint32_t)config->l2_reply_queue,
        .to_dram_cycles = (uint32_t)(config->dram_latency / 2),
        .dram_outstanding = (uint32_t)config->dram_outstanding,
        .line_shift = (uint8_t)lowest_bit(config->l2_line),
        .to_core = clock_ratio(config->clock_l2, config->clock_core),
        .to_noc = clock_ratio(config->clock_l2, config->clock_noc),
        .to_dram = clock_ratio(config->clock_l2, config->clock_dram),
        .from_noc = clock_ratio(config->clock_noc, config->clock_l2),
        .dram_to_core = clock_ratio(config->clock_dram, config->clock_core),
    };
    spec.shadow = shadow_spec_of(&spec.cache);
    for (unsigned sectors = 0; sectors <= MAX_LINE_SECTORS; sectors++)
        spec.busy_cycles[sectors] = (uint32_t)divide_up(sectors, config->l2_sectors_per_cycle);
    return spec;
}

/* One slice of each group, in another channel from group to group so that ranks share the cost. */
static bool keeps_shadow_tags(const struct slice_spec *spec, uint32_t index)
{
    uint32_t group = spec->curve_sampling;
    return group && index % group == index / group * spec->map.slices_per_channel.value % group;
}

void slice_init(struct slice *slice, const struct slice_spec *spec, uint32_t index,
                struct dram_path *dram, struct network *network, struct tally *tally,
                struct arena *arena)
{
    *slice = (struct slice){
        .spec = spec, .index = index, .dram = dram, .network = network, .tally = tally};
    cache_init(&slice->cache, &spec->cache, arena);
    if (keeps_shadow_tags(spec, index))
        slice->shadow = shadow_tags_new(&spec->shadow, arena);
    network_attach(network, network->spec.cluster_count + index, &slice->inbox);
}

void slice_free(struct slice *slice)
{
    for (unsigned input = 0; input < SLICE_INPUTS; input++)
        ring_free(&slice->inputs[input]);
    ring_free(&slice->far_replies);
    inbox_free(&slice->inbox);
    cache_free(&slice->cache);
    pool_free(&slice->held);
    pool_free(&slice->errands);
    footprint_free(&slice->footprint);
}

void slice_archive(struct slice *slice, struct archive *archive)
{
    ARCHIVE(archive, slice->state);
    for (unsigned input = 0; input < SLICE_INPUTS; input++)
        archive_ring(archive, &slice->inputs[input], sizeof(struct packet));
    archive_ring(archive, &slice->far_replies, sizeof(struct packet));
    inbox_archive(&slice->inbox, archive);
    cache_archive(&slice->cache, archive);
    archive_pool(archive, &slice->held, sizeof(struct held_request));
    archive_pool(archive, &slice->errands, sizeof(struct errand));
    for (uint32_t i = 1; archive_is_restoring(archive) && i <= slice->errands.highest; i++) {
        const struct errand *errand = POOL_AT(&slice->errands, struct errand, i);
        slice->tally->errands[errand->launch] += errand->is_under_way;
    }
    footprint_archive(&slice->footprint, archive);
    if (slice->shadow)
        shadow_tags_archive(slice->shadow, archive);
}

void slice_receive(struct slice *slice)
{
    struct network *network = slice->network;
    size_t count = inbox_collect(&slice->inbox, network->window_end, &network->sorter);
    ring_rewind(&slice->inputs[FROM_SMS]);
    for (size_t i = 0; i < count; i++) {
        const struct packet *packet = inbox_collected(&network->sorter, i);
        uint64_t time = packet->time;
        struct ring *queue = &slice->inputs[FROM_SMS];
        if (packet->source < network->spec.cluster_count) {
            time = port_receive(&slice->state.port, packet);
            TALLY_ROW(slice->tally, packet->launch, L2, slice->index)
            [L2_REQUEST_FLITS_RECEIVED] += packet->flits;
        } else {
            queue = packet->kind == PACKET_REPLY ? &slice->far_replies
                                                 : &slice->inputs[FROM_FAR_SLICES];
        }
        struct packet *queued = RING_PUSH(queue, struct packet);
        *queued = *packet;
        queued->time = edge_after(slice->spec->from_noc, time);
    }
}

void slice_warm(struct slice *slice, uint64_t address, const struct home *home, uint8_t sectors,
                bool reaches_cache)
{
    if (!slice->spec->is_enabled)
        return;
    struct cache_access access = slice_access(slice->spec, address, home, sectors, 0);
    struct cache_outcome outcome;
    if (reaches_cache)
        cache_write(&slice->cache, &access, nullptr, WRITE_THROUGH, ALLOCATE_LAZY, &outcome);
    if (slice->shadow)
        shadow_tags_write(slice->shadow, &access, nullptr, WRITE_THROUGH, ALLOCATE_LAZY);
    footprint_touch(&slice->footprint, home->address.in_slice, sectors, UINT32_MAX);
}

void slice_empty(struct slice *slice)
{
    cache_empty(&slice->cache, false);
    if (slice->shadow)
        shadow_tags_empty(slice->shadow);
}
