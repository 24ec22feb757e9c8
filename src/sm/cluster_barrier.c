#include "sm/cluster_barrier.h"

#include "sm/peer_link.h"
#include "sm/warp.h"

unsigned cluster_barrier_laggard(const struct sm *sm, unsigned warp)
{
    unsigned slot = sm->warps[warp].state.block, size = cluster_size_of(sm, slot), rank = 0;
    const uint32_t *announced = sm->hopper->state.blocks[slot].cluster_arrivals;
    while (rank < size && announced[rank] >= sm->hopper->state.warps[warp].cluster_arrivals)
        rank++;
    return rank;
}

/* A released warp may end, and so release others: each is looked at afresh. */
static void release_waiters(struct sm *sm, unsigned slot, uint64_t warps)
{
    uint64_t resume = sm->state.now + sm->commons->spec.config->sm_barrier_latency;
    FOR_EACH_BIT (warp, warps & sm->state.held)
        if (sm->warps[warp].state.hold == HOLD_CLUSTER &&
            cluster_barrier_laggard(sm, (unsigned)warp) == cluster_size_of(sm, slot))
            warp_release(sm, (unsigned)warp, stamp(resume, STALL_BARRIER));
}

void cluster_barrier_take(struct sm *sm, unsigned slot, unsigned rank, uint32_t arrivals)
{
    hopper_block(sm, slot)->cluster_arrivals[rank] = arrivals;
    release_waiters(sm, slot, sm->blocks[slot].warps);
}

void cluster_barrier_review(struct sm *sm, unsigned slot)
{
    const struct hopper_block *block = hopper_block(sm, slot);
    uint32_t arrivals = INT32_MAX, rank = block->cluster.rank;
    FOR_EACH_BIT (warp, sm->blocks[slot].warps & sm->state.issuing)
        arrivals = (uint32_t)min_of(arrivals, sm->hopper->state.warps[warp].cluster_arrivals);
    if (arrivals == block->cluster_arrivals[rank])
        return;
    peer_send(
        sm, slot, low_bits(cluster_size_of(sm, slot)) & ~bit_at(rank),
        (struct packet){.peer = {.subject = PEER_CLUSTER_ARRIVAL, .arrivals = (int32_t)arrivals}});
    cluster_barrier_take(sm, slot, rank, arrivals);
}

void cluster_barrier_arrive(struct sm *sm, unsigned warp)
{
    hopper_warp(sm, warp)->cluster_arrivals++;
    cluster_barrier_review(sm, sm->warps[warp].state.block);
    warp_advance(sm, warp);
}

void cluster_barrier_wait(struct sm *sm, unsigned warp)
{
    hopper_of(sm);
    warp_hold(sm, warp, HOLD_CLUSTER);
    release_waiters(sm, sm->warps[warp].state.block, bit_at(warp));
}
