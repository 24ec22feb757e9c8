#include "sm/dsm.h"

#include "sm/mbarrier.h"
#include "sm/peer_link.h"
#include "sm/synchronise.h"
#include "sm/warp.h"

/* The lanes of an instruction that go to one block. */
struct share {
    uint32_t mask;
    int64_t offsets[WARP_LANES];
};

/* Returns the ranks that have a share. */
static uint64_t share_out(struct sm *sm, unsigned slot, const struct warp_access *access,
                          struct share shares[MAX_CLUSTER_BLOCKS])
{
    uint64_t ranks = 0;
    unsigned active_lane = 0;
    FOR_EACH_BIT (lane, access->mask) {
        struct shared_address address =
            shared_address_of(sm, slot, lane_address(&access->addresses, active_lane++));
        struct share *share = &shares[address.rank];
        if (!(ranks & bit_at(address.rank)))
            share->mask = 0;
        ranks |= bit_at(address.rank);
        share->offsets[count_bits(share->mask)] = address.offset;
        share->mask |= UINT32_C(1) << lane;
    }
    return ranks;
}

static struct peer_message request_for(const struct sm *sm, enum packet_kind kind,
                                       const struct share *share, uint32_t width)
{
    struct warp_access access = {{.offsets = share->offsets}, share->mask, width};
    struct bank_cost cost = shared_bank_cost(&access, kind > PACKET_WRITE,
                                             (unsigned)sm->commons->spec.config->shared_banks);
    uint16_t bytes = (uint16_t)(count_bits(share->mask) * width);
    return (struct peer_message){
        .subject = PEER_REQUEST,
        .passes = cost.passes,
        .bytes = kind == PACKET_READ ? 0 : bytes,
        .reply_bytes = kind == PACKET_READ || kind == PACKET_ATOMIC ? bytes : 0,
    };
}

bool dsm_issue(struct sm *sm, unsigned warp, const struct trace_instruction *instruction,
               const struct warp_access *access)
{
    struct warp *issuing = &sm->warps[warp];
    unsigned slot = issuing->state.block;
    if (instruction->space != SPACE_GENERIC || cluster_size_of(sm, slot) == 1 ||
        space_of_access(instruction, issuing->launch->kernel, access->addresses.base) !=
            SPACE_SHARED)
        return false;
    struct share shares[MAX_CLUSTER_BLOCKS];
    uint64_t ranks = share_out(sm, slot, access, shares);
    if (ranks == bit_at(hopper_block(sm, slot)->cluster.rank))
        return false;

    uint32_t token = POOL_TAKE(&sm->hopper->remote_accesses, struct remote_access);
    *POOL_AT(&sm->hopper->remote_accesses, struct remote_access, token) =
        (struct remote_access){count_bits(ranks), issuing->next->result, (uint8_t)warp};
    issuing->state.accesses++;
    sm->scoreboard[issuing->next->result][warp] = STAMP_UNKNOWN | STALL_SHARED;
    enum packet_kind kind = packet_kind_of(instruction->action);
    issuing->counters[kind == PACKET_READ ? SM_DSM_LOADS : SM_DSM_STORES]++;
    FOR_EACH_BIT (rank, ranks)
        peer_send(sm, slot, bit_at((unsigned)rank),
                  (struct packet){.token = token,
                                  .peer = request_for(sm, kind, &shares[rank], access->width)});
    peer_link_throttle(sm, warp);
    return true;
}

/* An address has the data's place in its low half and the mbarrier's in its high half. Both are in
 * one block, so lanes that share the high half share a packet. */
void dsm_store_async(struct sm *sm, unsigned warp, const struct warp_access *access)
{
    unsigned slot = sm->warps[warp].state.block;
    hopper_of(sm);
    sm->warps[warp].counters[SM_DSM_STORES]++;
    for (unsigned first = 0, lanes; first < count_bits(access->mask); first += lanes) {
        lanes = lanes_alike(access, first, 32);
        struct shared_address barrier =
            shared_address_of(sm, slot, lane_address(&access->addresses, first) >> 32);
        uint16_t bytes = (uint16_t)(lanes * access->width);
        mbarrier_send(sm, slot, bit_at(barrier.rank),
                      (struct mbarrier_signal){barrier.offset, .transactions = -bytes}, bytes);
    }
    peer_link_throttle(sm, warp);
    warp_advance(sm, warp);
}

void dsm_serve(struct sm *sm, const struct packet *request)
{
    uint64_t start = max_of(sm->state.now, sm->state.lsu_free), passes = request->peer.passes;
    sm->state.lsu_free = start + passes;
    uint64_t *counters = TALLY_ROW(sm->commons->tally, request->launch, SM, sm->index);
    counters[SM_LSU_BUSY_CYCLES] += passes;
    counters[SM_SHARED_PASSES] += passes;
    peer_reply(sm, request, start + passes - 1);
}

void dsm_take_reply(struct sm *sm, const struct packet *reply)
{
    struct pool *pool = &sm->hopper->remote_accesses;
    uint32_t token = reply->token & ~(uint32_t)HOPPER_TOKEN;
    if (--POOL_AT(pool, struct remote_access, token)->unanswered)
        return;
    struct remote_access access = *POOL_AT(pool, struct remote_access, token);
    POOL_GIVE_BACK(pool, struct remote_access, token);
    uint64_t done = sm->state.now + sm->commons->spec.config->shared_latency;
    warp_deliver(sm, access.warp, access.result, stamp(done, STALL_SHARED));
    access_end(sm, access.warp);
}
