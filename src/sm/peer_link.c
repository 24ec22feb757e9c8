#include "sm/peer_link.h"

/* Core cycles of sending that may be queued at a port before warps wait. */
enum { PORT_BACKLOG = 32 };

struct shared_address shared_address_of(struct sm *sm, unsigned slot, uint64_t address)
{
    const struct trace_kernel *kernel = sm->warps[slot].launch->kernel;
    if (is_in_shared_window(kernel, address))
        address -= kernel->shared_base;
    uint32_t rank = (uint32_t)address >> RANK_SHIFT;
    return (struct shared_address){
        rank < cluster_blocks(kernel) ? rank : hopper_block(sm, slot)->cluster.rank,
        (uint32_t)(address & low_bits(RANK_SHIFT))};
}

static void take_port(struct sm *sm, struct packet *packet, uint64_t ready)
{
    const struct sm_spec *spec = &sm->commons->spec;
    struct port *port = &sm->hopper->state.link;
    uint64_t start = max_of(edge_after(spec->to_noc, ready), port->sending_until);
    packet->kind = PACKET_PEER;
    packet->token |= HOPPER_TOKEN;
    packet->source = sm->port_index;
    packet->peer.sender = (uint16_t)sm->index;
    packet->flits = (uint16_t)divide_up(spec->config->noc_header + packet->peer.bytes,
                                        spec->config->dsm_bytes_per_cycle);
    packet->time = start + sm->commons->network->spec.peer_latency;
    port->sending_until = start + packet->flits;
}

static void carry(struct sm *sm, struct packet *packet, uint16_t target)
{
    packet->sm = target;
    packet->destination = (uint16_t)(target / sm->commons->spec.config->sm_per_cluster);
    *network_room(sm->commons->network, packet->destination) = *packet;
    network_carry(sm->commons->network, packet);
    uint64_t *counters = TALLY_ROW(sm->commons->tally, packet->launch, SM, sm->index);
    counters[SM_DSM_PACKETS_SENT]++;
    counters[SM_DSM_BYTES_SENT] += packet->peer.bytes;
}

void peer_send(struct sm *sm, unsigned slot, uint64_t ranks, struct packet packet)
{
    if (!ranks)
        return;
    const struct block_cluster *cluster = &hopper_block(sm, slot)->cluster;
    packet.id = cluster->id;
    packet.launch = sm->blocks[slot].launch;
    packet.peer.rank = (uint8_t)cluster->rank;
    take_port(sm, &packet, sm->state.now);
    FOR_EACH_BIT (rank, ranks) {
        packet.warp = cluster->slots[rank];
        carry(sm, &packet, cluster->sms[rank]);
    }
}

void peer_reply(struct sm *sm, const struct packet *request, uint64_t ready)
{
    struct packet packet = *request;
    packet.peer = (struct peer_message){.subject = PEER_REPLY, .bytes = request->peer.reply_bytes};
    take_port(sm, &packet, ready);
    carry(sm, &packet, request->peer.sender);
}

uint64_t peer_link_free_at(const struct sm *sm)
{
    return edge_after(sm->commons->spec.from_noc, sm->hopper->state.link.sending_until);
}

void peer_link_throttle(struct sm *sm, unsigned warp)
{
    uint64_t resume = max_of(peer_link_free_at(sm), PORT_BACKLOG) - PORT_BACKLOG;
    struct warp_state *state = &sm->warps[warp].state;
    state->earliest = max_of(state->earliest, stamp(resume, STALL_LSU));
}
