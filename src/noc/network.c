#include "noc/network.h"

#include <stdlib.h>

void network_init(struct network *network, const struct config *config, uint32_t clusters)
{
    uint64_t slices = config->dram_channels * config->l2_slices_per_channel;
    /* A window is a whole number of core cycles, so no flight may be shorter than one. */
    uint64_t core_cycle = edge_after(clock_ratio(config->clock_core, config->clock_noc), 1);
    struct network_spec spec = {
        .cluster_count = clusters,
        .port_count = clusters + (uint32_t)slices,
        .latency = max_of(config->noc_latency, core_cycle),
        .link_latency = max_of(config->chip_latency, core_cycle),
        .peer_latency = max_of(config->dsm_latency, core_cycle),
        .header_bytes = (uint32_t)config->noc_header,
        .link_bytes_per_cycle = config->chip_bytes_per_cycle,
        .slices_per_link = slices / config->chip_count,
    };
    for (uint64_t sectors = 0; sectors <= MAX_LINE_SECTORS; sectors++)
        spec.flits[sectors] =
            (uint16_t)divide_up(config->noc_header + sectors * SECTOR_BYTES, config->noc_flit);
    *network = (struct network){.spec = spec};
    network->routes = allocate(spec.port_count, sizeof(struct route));
}

void network_free(struct network *network)
{
    free(network->routes);
    inbox_sorter_free(&network->sorter);
}

uint64_t network_lookahead(const struct network *network, const struct config *config,
                           bool has_peers)
{
    uint64_t latency = network->spec.latency;
    if (config->chip_count > 1)
        latency = min_of(latency, network->spec.link_latency);
    if (has_peers)
        latency = min_of(latency, network->spec.peer_latency);
    return edge_before(clock_ratio(config->clock_noc, config->clock_core), latency);
}

void network_deliver(struct network *network, const struct buffer *mail)
{
    const struct packet *packets = BUFFER_ITEMS(mail, struct packet);
    for (size_t i = 0; i < BUFFER_COUNT(mail, struct packet); i++)
        *inbox_add(network->routes[packets[i].destination].inbox, packets[i].time) = packets[i];
}

uint32_t network_send_far(struct network *network, struct link_lane *lane, struct packet *packet,
                          unsigned data_sectors, uint64_t ready)
{
    const struct network_spec *spec = &network->spec;
    uint32_t bytes = spec->header_bytes + data_sectors * SECTOR_BYTES;
    if (ready > lane->busy_until)
        *lane = (struct link_lane){.busy_until = ready};
    lane->spent += bytes * spec->slices_per_link;
    lane->busy_until += lane->spent / spec->link_bytes_per_cycle;
    lane->spent %= spec->link_bytes_per_cycle;
    packet->flits = spec->flits[data_sectors];
    packet->time = lane->busy_until + spec->link_latency;
    network_carry(network, packet);
    return bytes;
}
