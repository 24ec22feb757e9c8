/* The request and reply crossbars, and the links between parts of the GPU. A sender's port puts out
 * a flit a cycle, the flight takes a fixed time, and the receiver's port takes in a flit a cycle.
 */
#pragma once

#include "base/error.h"
#include "noc/inbox.h"

/* Ports are numbered clusters first, then L2 slices. */
struct network_spec {
    uint32_t cluster_count, port_count;
    uint64_t latency, link_latency, peer_latency; /* network cycles */
    uint16_t flits[2][MAX_LINE_SECTORS + 1];      /* by whether it has data, and by its sectors */
    uint32_t header_bytes;
    uint32_t blocking;         /* percent */
    uint32_t most_blocking[2]; /* of requests and replies, as in a packet */
    uint64_t link_bytes_per_cycle, slices_per_link;
};

/* Where packets for a port go: its inbox, or the mail for the rank that owns it. */
struct route {
    struct inbox *inbox; /* nullptr for another rank's port */
    struct buffer *packets;
};

/* One rank's view of the network. */
struct network {
    struct network_spec spec;
    struct route *routes;
    uint64_t window_end; /* network cycle */
    uint64_t earliest;   /* the first arrival after it that this rank knows of */
    uint64_t packets_sent, flits_mailed;
    struct inbox_sorter sorter;
};

/* Times are network cycles. */
struct port {
    uint64_t sending_until, receiving_until;
    uint32_t busy, idle; /* the sending side's recent cycles, decaying */
    uint32_t blocked;    /* the fraction of a cycle after receiving_until */
};

void network_init(struct network *network, const struct config *config, uint32_t clusters);
void network_free(struct network *network);
void network_attach(struct network *network, uint32_t port, struct inbox *inbox);
/* The longest window, in core cycles, in which nothing sent can arrive. SMs send to each other only
 * where there are thread-block clusters. */
uint64_t network_lookahead(const struct network *network, const struct config *config,
                           bool has_peers);
/* Delivers packets that other ranks mailed. */
void network_deliver(struct network *network, const struct buffer *mail);

/* Room for a packet to a port, where it will stay until it is received. The caller fills it in, and
 * sends it before asking for more. */
static inline struct packet *network_room(struct network *network, uint32_t destination)
{
    struct packet *room = BUFFER_PUSH(network->routes[destination].packets, struct packet);
    __builtin_prefetch((const char *)room + 2 * sizeof *room - 1, 1);
    return room;
}

/* Sends a packet whose time and flits are set. */
static inline void network_carry(struct network *network, const struct packet *packet)
{
    if (UNLIKELY(packet->time < network->window_end))
        panic("a packet from port %u to port %u would arrive inside the current window",
              packet->source, packet->destination);
    network->earliest = min_of(network->earliest, packet->time);
    network->packets_sent++;
    struct inbox *inbox = network->routes[packet->destination].inbox;
    if (inbox)
        inbox->earliest = min_of(inbox->earliest, packet->time);
    else
        network->flits_mailed += packet->flits;
}

/* How long the packet's receiver is blocked after each flit. `idle` cycles came before it. */
uint8_t network_blocking(const struct network_spec *spec, struct port *port,
                         const struct packet *packet, uint64_t idle);

/* Sends across a crossbar, no earlier than network cycle `ready`. */
static inline void network_send(struct network *network, struct port *port, struct packet *packet,
                                bool has_data, uint64_t ready)
{
    const struct network_spec *spec = &network->spec;
    uint64_t start = max_of(ready, port->sending_until);
    packet->flits = spec->flits[has_data][count_bits(packet->sectors)];
    if (spec->blocking)
        packet->blocking = network_blocking(spec, port, packet, start - port->sending_until);
    port->sending_until = start + packet->flits;
    packet->time = start + spec->latency;
    network_carry(network, packet);
}

/* The network cycle at which a packet's last flit is through the receiver's port. */
static inline uint64_t port_receive(struct port *port, const struct packet *packet)
{
    uint64_t through = max_of(packet->time, port->receiving_until) + packet->flits;
    port->blocked += (2U * packet->flits - 1) * packet->blocking / 2;
    port->receiving_until = through + port->blocked / BLOCKING_UNIT;
    port->blocked %= BLOCKING_UNIT;
    return through - 1;
}

/* A slice's share of the link out of its part of the GPU. */
struct link_lane {
    uint64_t busy_until; /* network cycle */
    uint64_t spent;      /* of that cycle's bytes, times the slices that share the link */
};

/* Sends a copy to a slice in another part, and returns the bytes that took. */
uint32_t network_send_far(struct network *network, struct link_lane *lane, struct packet *packet,
                          bool has_data, uint64_t ready);
