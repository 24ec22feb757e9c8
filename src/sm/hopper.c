#include "sm/hopper.h"

#include "sm/cluster_barrier.h"
#include "sm/dsm.h"
#include "sm/mbarrier.h"
#include "sm/spin_wait.h"

#include <stdlib.h>

struct hopper *hopper_of(struct sm *sm)
{
    if (UNLIKELY(!sm->hopper)) {
        sm->hopper = allocate(1, sizeof *sm->hopper);
        sm->hopper->state.next_doubt = NEVER;
    }
    return sm->hopper;
}

void hopper_free(struct hopper *hopper)
{
    if (!hopper)
        return;
    for (unsigned slot = 0; slot < MAX_WARPS; slot++)
        buffer_free(&hopper->mbarriers[slot]);
    buffer_free(&hopper->copy_signals);
    ring_free(&hopper->messages);
    pool_free(&hopper->remote_accesses);
    tma_free(&hopper->tma);
    free(hopper);
}

void hopper_archive(struct sm *sm, struct archive *archive)
{
    bool exists = sm->hopper;
    ARCHIVE(archive, exists);
    if (!exists)
        return;
    struct hopper *hopper = hopper_of(sm);
    for (unsigned slot = 0; slot < MAX_WARPS; slot++)
        archive_buffer(archive, &hopper->mbarriers[slot]);
    archive_buffer(archive, &hopper->copy_signals);
    archive_ring(archive, &hopper->messages, sizeof(struct packet));
    archive_pool(archive, &hopper->remote_accesses, sizeof(struct remote_access));
    tma_archive(&hopper->tma, archive);
    ARCHIVE(archive, hopper->state);
}

void hopper_admit_block(struct sm *sm, uint64_t warps, const struct block_cluster *cluster)
{
    unsigned slot = lowest_bit(warps);
    *hopper_block(sm, slot) =
        (struct hopper_block){.cluster = cluster ? *cluster : (struct block_cluster){}};
    sm->hopper->mbarriers[slot].size = 0;
    FOR_EACH_BIT (warp, warps)
        sm->hopper->state.warps[warp] = (struct hopper_warp){};
}

void hopper_excuse_warp(struct sm *sm, unsigned warp)
{
    /* From here on its transfers count as one access, which keeps it from ending. */
    sm->warps[warp].state.accesses += hopper_warp(sm, warp)->transfers > 0;
    cluster_barrier_review(sm, sm->warps[warp].state.block);
}

void hopper_receive(struct sm *sm, const struct packet *packet)
{
    struct hopper *hopper = hopper_of(sm);
    bool is_from_peer = packet->kind == PACKET_PEER;
    uint64_t time = edge_after(sm->commons->spec.from_noc,
                               port_receive(is_from_peer ? &hopper->state.link : sm->port, packet));
    struct packet *queued =
        RING_PUSH(is_from_peer ? &hopper->messages : &hopper->tma.replies, struct packet);
    *queued = *packet;
    queued->time = time;
    sm_expect_arrival(sm, time);
}

static void take_message(struct sm *sm, const struct packet *packet)
{
    const struct peer_message *message = &packet->peer;
    unsigned slot = packet->warp;
    /* Nothing acknowledges a signal, so one may outlive the block that it was meant for. */
    bool has_addressee =
        sm->state.blocks & bit_at(slot) && hopper_block(sm, slot)->cluster.id == packet->id;
    if (message->bytes && (has_addressee || message->subject != PEER_SIGNAL))
        TALLY_ROW(sm->commons->tally, packet->launch, SM, sm->index)
    [SM_DSM_BYTES_RECEIVED] += message->bytes;

    if (message->subject == PEER_REQUEST)
        dsm_serve(sm, packet);
    else if (message->subject == PEER_REPLY)
        dsm_take_reply(sm, packet);
    else if (has_addressee && message->subject == PEER_CLUSTER_ARRIVAL)
        cluster_barrier_take(sm, slot, message->rank, (uint32_t)message->arrivals);
    else if (has_addressee && (message->arrivals || message->transactions))
        mbarrier_signal(sm, slot,
                        (struct mbarrier_signal){(uint32_t)packet->address, message->arrivals,
                                                 message->transactions, message->drops},
                        sm->state.now);
}

void hopper_run(struct sm *sm)
{
    struct hopper *hopper = sm->hopper;
    struct ring *messages = &hopper->messages;
    for (; RING_NEXT_TIME(messages, struct packet) <= sm->state.now; ring_pop(messages))
        take_message(sm, RING_FRONT(messages, struct packet));
    sm_expect_arrival(sm, RING_NEXT_TIME(messages, struct packet));
    sm_expect_arrival(sm, tma_run(sm));
    if (hopper->state.next_doubt <= sm->state.now)
        spin_wait_review(sm);
    sm_expect_arrival(sm, hopper->state.next_doubt);
}
