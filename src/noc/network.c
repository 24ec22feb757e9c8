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
        .blocking = (uint32_t)config->noc_blocking,
        /* The ratio when both sides are saturated. */
        .most_blocking = {(uint32_t)((slices - 1) * BLOCKING_UNIT / clusters),
                          (uint32_t)((clusters - UINT64_C(1)) * BLOCKING_UNIT / slices)},
        .link_bytes_per_cycle = config->chip_bytes_per_cycle,
        .slices_per_link = slices / config->chip_count,
    };
    for (uint64_t sectors = 1; sectors <= MAX_LINE_SECTORS; sectors++) {
        uint64_t pieces = config->noc_packet_per_sector ? sectors : 1;
        for (unsigned has_data = 0; has_data < 2; has_data++) {
            uint64_t bytes = config->noc_header + has_data * sectors / pieces * SECTOR_BYTES;
            spec.flits[has_data][sectors] = (uint16_t)(pieces * divide_up(bytes, config->noc_flit));
        }
    }
    *network = (struct network){.spec = spec};
    network->routes = allocate(spec.port_count, sizeof(struct route));
}

void network_free(struct network *network)
{
    free(network->routes);
    inbox_sorter_free(&network->sorter);
}

void network_attach(struct network *network, uint32_t port, struct inbox *inbox)
{
    *inbox = (struct inbox){.earliest = NEVER};
    network->routes[port] = (struct route){inbox, &inbox->packets};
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

/* With one queue at each input, an output stands idle while its packets wait behind others. For
 * packets in bursts the crossbar saturates when the senders' and the receivers' loads add up to
 * one. Simulating those queues would tie all ports together in every cycle, so a packet instead
 * holds its receiver longer, by its sender's ratio of busy to idle time. */
uint8_t network_blocking(const struct network_spec *spec, struct port *port,
                         const struct packet *packet, uint64_t idle)
{
    enum { MEMORY = 16, LONGEST_IDLE = 256 }; /* packets, cycles */
    port->busy += packet->flits * MEMORY - port->busy / MEMORY;
    port->idle += (uint32_t)min_of(idle, LONGEST_IDLE) * MEMORY - port->idle / MEMORY;
    uint32_t ratio = (uint32_t)min_of(port->busy * BLOCKING_UNIT / (port->idle + 1),
                                      spec->most_blocking[packet->kind == PACKET_REPLY]);
    return (uint8_t)min_of(ratio * spec->blocking / 100, UINT8_MAX);
}

void network_deliver(struct network *network, const struct buffer *mail)
{
    const struct packet *packets = BUFFER_ITEMS(mail, struct packet);
    for (size_t i = 0; i < BUFFER_COUNT(mail, struct packet); i++)
        *inbox_add(network->routes[packets[i].destination].inbox, packets[i].time) = packets[i];
}

uint32_t network_send_far(struct network *network, struct link_lane *lane, struct packet *packet,
                          bool has_data, uint64_t ready)
{
    const struct network_spec *spec = &network->spec;
    unsigned sectors = count_bits(packet->sectors);
    uint32_t bytes = spec->header_bytes + has_data * sectors * SECTOR_BYTES;
    if (ready > lane->busy_until)
        *lane = (struct link_lane){.busy_until = ready};
    lane->spent += bytes * spec->slices_per_link;
    lane->busy_until += lane->spent / spec->link_bytes_per_cycle;
    lane->spent %= spec->link_bytes_per_cycle;
    packet->blocking = 0;
    packet->flits = spec->flits[has_data][sectors];
    packet->time = lane->busy_until + spec->link_latency;
    *network_room(network, packet->destination) = *packet;
    network_carry(network, packet);
    return bytes;
}
