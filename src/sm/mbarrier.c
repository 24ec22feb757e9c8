#include "sm/mbarrier.h"

#include "sm/spin_wait.h"
#include "sm/synchronise.h"
#include "sm/warp.h"

/* The value that initialises one has its negated count from bit 1, and its phase at the top. */
enum { COUNT_BITS = 20, COUNT_SHIFT = 1, PHASE_SHIFT = 63, VALUE_BITS = 24 };

/* The place of the first one at or above the offset. */
static size_t place_of(const struct buffer *table, uint32_t offset)
{
    size_t low = 0;
    for (size_t high = BUFFER_COUNT(table, struct mbarrier); low < high;) {
        size_t middle = (low + high) / 2;
        if (BUFFER_ITEMS(table, struct mbarrier)[middle].offset < offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

struct mbarrier *mbarrier_find(const struct sm *sm, unsigned slot, uint32_t offset)
{
    const struct buffer *table = &sm->hopper->mbarriers[slot];
    struct mbarrier *items = BUFFER_ITEMS(table, struct mbarrier);
    size_t place = place_of(table, offset);
    return place < BUFFER_COUNT(table, struct mbarrier) && items[place].offset == offset
               ? &items[place]
               : nullptr;
}

struct shared_address mbarrier_place(struct sm *sm, unsigned slot, uint64_t address)
{
    const struct hopper_block *block = hopper_block(sm, slot);
    struct shared_address place = shared_address_of(sm, slot, address);
    if (!place.rank && block->omits_own_rank)
        place.rank = block->cluster.rank;
    return place;
}

static void initialise(struct sm *sm, unsigned slot, uint32_t offset, uint64_t value)
{
    struct mbarrier *barrier = mbarrier_find(sm, slot, offset);
    if (!barrier) {
        struct buffer *table = &sm->hopper->mbarriers[slot];
        size_t place = place_of(table, offset), above = table->size - place * sizeof *barrier;
        buffer_extend(table, sizeof *barrier);
        barrier = &BUFFER_ITEMS(table, struct mbarrier)[place];
        memmove(barrier + 1, barrier, above);
        barrier->sleepers = 0;
    }
    uint32_t count = (uint32_t)(-(value >> COUNT_SHIFT) & low_bits(COUNT_BITS));
    *barrier = (struct mbarrier){offset, count, count, .sleepers = barrier->sleepers,
                                 .parity = value >> PHASE_SHIFT};
}

void mbarrier_signal(struct sm *sm, unsigned slot, struct mbarrier_signal signal, uint64_t time)
{
    struct mbarrier *barrier = mbarrier_find(sm, slot, signal.offset);
    if (!barrier)
        return;
    barrier->pending -= signal.arrivals;
    barrier->transactions += signal.transactions;
    if (signal.drops)
        barrier->expected -= (uint32_t)min_of(barrier->expected, (uint64_t)signal.arrivals);
    bool brings_data = signal.transactions < 0 || time > sm->state.now;
    barrier->known_at =
        max_of(barrier->known_at, stamp(time, brings_data ? STALL_MEMORY : STALL_BARRIER));
    /* Lanes arrive together here, but one by one on the GPU, so they may span phases. */
    if (barrier->pending <= 0 && barrier->transactions <= 0) {
        int64_t phases = 1 - (barrier->expected ? barrier->pending / barrier->expected : 0);
        barrier->pending += phases * barrier->expected;
        barrier->transactions = 0;
        barrier->parity ^= phases & 1;
        sm->warps[slot].counters[SM_MBARRIER_PHASES] += (uint64_t)phases;
        spin_wait_wake(sm, barrier);
    }
}

void mbarrier_send(struct sm *sm, unsigned slot, uint64_t ranks, struct mbarrier_signal signal,
                   uint16_t bytes)
{
    uint64_t own = bit_at(hopper_block(sm, slot)->cluster.rank);
    peer_send(sm, slot, ranks & ~own,
              (struct packet){.address = signal.offset,
                              .peer = {signal.arrivals, signal.transactions, .bytes = bytes,
                                       .subject = PEER_SIGNAL, .drops = signal.drops}});
    if (ranks & own)
        mbarrier_signal(sm, slot, signal, sm->state.now);
}

static void signal_after_copies(struct sm *sm, unsigned warp, struct mbarrier_signal signal)
{
    uint32_t unfinished = copies_unfinished(sm, warp);
    if (unfinished)
        *BUFFER_PUSH(&sm->hopper->copy_signals, struct copy_signal) =
            (struct copy_signal){signal, sm->state.now, warp, unfinished};
    else
        mbarrier_signal(sm, sm->warps[warp].state.block, signal,
                        max_of(sm->copies[warp].done, sm->state.now));
}

void mbarrier_note_copy(struct sm *sm, unsigned warp, uint64_t issued)
{
    struct buffer *signals = &sm->hopper->copy_signals;
    struct copy_signal *items = BUFFER_ITEMS(signals, struct copy_signal);
    size_t kept = 0;
    for (size_t i = 0; i < BUFFER_COUNT(signals, struct copy_signal); i++) {
        if (items[i].warp == warp && issued < items[i].issued && !--items[i].unfinished)
            mbarrier_signal(sm, sm->warps[warp].state.block, items[i].signal,
                            sm->copies[warp].done);
        else
            items[kept++] = items[i];
    }
    signals->size = kept * sizeof *items;
}

static struct mbarrier_signal signal_of_lane(enum mbarrier_operation operation, uint64_t value)
{
    int32_t count = (int32_t)(value & low_bits(VALUE_BITS));
    switch (operation) {
    case MBARRIER_ARRIVE_EXPECT:
        return (struct mbarrier_signal){.arrivals = 1, .transactions = count};
    case MBARRIER_ARRIVE_COUNT:
        return (struct mbarrier_signal){.arrivals = count};
    case MBARRIER_EXPECT:
        return (struct mbarrier_signal){.transactions = count};
    case MBARRIER_EXPECT_ONE:
        return (struct mbarrier_signal){.transactions = 1};
    case MBARRIER_COMPLETE:
        return (struct mbarrier_signal){.transactions = -count};
    case MBARRIER_COPIES_HOLD:
        return (struct mbarrier_signal){.transactions = -1};
    default:
        return (struct mbarrier_signal){.arrivals = 1};
    }
}

/* Only the .RED forms can reach another block. Where a block leaves its own rank out of addresses,
 * a bare arrival at rank 0 is still taken for a consumer's, which releases another block. */
static unsigned target_of(struct sm *sm, unsigned slot, const struct trace_instruction *instruction,
                          uint64_t address)
{
    if (!strstr(instruction->opcode, ".RED"))
        return hopper_block(sm, slot)->cluster.rank;
    return instruction->mbarrier == MBARRIER_ARRIVE_ONE ? shared_address_of(sm, slot, address).rank
                                                        : mbarrier_place(sm, slot, address).rank;
}

/* `lanes` of the warp act on one address. */
static void act(struct sm *sm, unsigned warp, const struct trace_instruction *instruction,
                uint64_t address, int32_t lanes, uint64_t value)
{
    unsigned slot = sm->warps[warp].state.block;
    struct hopper_block *block = hopper_block(sm, slot);
    struct shared_address place = shared_address_of(sm, slot, address);
    struct mbarrier_signal signal = signal_of_lane(instruction->mbarrier, value);
    signal =
        (struct mbarrier_signal){place.offset, signal.arrivals * lanes, signal.transactions * lanes,
                                 .drops = strstr(instruction->opcode, ".OPTOUT")};
    if (instruction->mbarrier == MBARRIER_INIT) {
        block->omits_own_rank = place.rank != block->cluster.rank;
        if (instruction->has_value)
            initialise(sm, slot, place.offset, value);
    } else if (instruction->mbarrier >= MBARRIER_COPIES_ARRIVE) {
        signal_after_copies(sm, warp, signal);
    } else if (instruction->mbarrier != MBARRIER_OTHER) {
        unsigned rank = target_of(sm, slot, instruction, address);
        mbarrier_send(sm, slot, bit_at(rank), signal, 0);
        if (rank != block->cluster.rank)
            peer_link_throttle(sm, warp);
    }
}

void mbarrier_execute(struct sm *sm, unsigned warp, const struct trace_instruction *instruction,
                      const struct operands *operands)
{
    const struct warp_access *access = &operands->access;
    hopper_of(sm);
    if (access->mask && is_phase_check(instruction)) {
        spin_wait_begin(sm, warp, instruction, operands);
        return;
    }
    for (unsigned first = 0, lanes; first < count_bits(access->mask); first += lanes) {
        lanes = lanes_alike(access, first, 0);
        act(sm, warp, instruction, lane_address(&access->addresses, first), (int32_t)lanes,
            operands->value);
    }
    if (instruction->destination != NO_REGISTER)
        warp_deliver(sm, warp, sm->warps[warp].next->result,
                     stamp(sm->state.now + sm->commons->spec.config->shared_latency, STALL_SHARED));
    warp_advance(sm, warp);
}
