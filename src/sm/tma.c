#include "sm/tma.h"

#include "sm/l1.h"
#include "sm/mbarrier.h"
#include "sm/request_stats.h"
#include "sm/synchronise.h"
#include "sm/warp.h"

enum transfer_kind { TMA_LOAD, TMA_STORE, TMA_REDUCE, TMA_PREFETCH, TMA_TO_PEER };
enum { PEER_PACKET_BYTES = GRANULE_SECTORS * SECTOR_BYTES };

struct transfer {
    struct memory_instruction instruction; /* its lines are what is unfinished */
    uint32_t mbarrier, bytes;
    uint16_t targets; /* ranks in the cluster that get the data */
    uint8_t kind;
};

/* A transfer that touches no global memory has one line with no sectors. */
struct tma_line {
    uint64_t address;
    uint32_t bytes[GRANULE_SECTORS];
    uint32_t transfer;
    bool is_last;
};

void tma_free(struct tma *tma)
{
    pool_free(&tma->transfers);
    pool_free(&tma->requests);
    ring_free(&tma->lines);
    ring_free(&tma->replies);
}

void tma_archive(struct tma *tma, struct archive *archive)
{
    archive_pool(archive, &tma->transfers, sizeof(struct transfer));
    archive_pool(archive, &tma->requests, sizeof(struct access));
    archive_ring(archive, &tma->lines, sizeof(struct tma_line));
    archive_ring(archive, &tma->replies, sizeof(struct packet));
    ARCHIVE(archive, tma->state);
}

static struct transfer *transfer_at(const struct sm *sm, uint32_t index)
{
    return POOL_AT(&sm->hopper->tma.transfers, struct transfer, index);
}

static enum transfer_kind kind_of(const struct trace_instruction *instruction)
{
    if (instruction->action == ACTION_BULK_LOAD)
        return TMA_LOAD;
    if (strstr(instruction->opcode, ".S.S"))
        return TMA_TO_PEER;
    if (strstr(instruction->opcode, "RED"))
        return TMA_REDUCE;
    return instruction->action == ACTION_BULK_STORE ? TMA_STORE : TMA_PREFETCH;
}

static uint16_t targets_of(struct sm *sm, unsigned slot, enum transfer_kind kind,
                           const struct bulk_transfer *traced)
{
    if (kind == TMA_TO_PEER)
        return (uint16_t)bit_at(shared_address_of(sm, slot, traced->mbarrier).rank);
    if (kind != TMA_LOAD)
        return 0;
    uint64_t targets = traced->multicast & low_bits(cluster_size_of(sm, slot));
    return (uint16_t)(targets ? targets : bit_at(mbarrier_place(sm, slot, traced->mbarrier).rank));
}

static void add_bytes(struct tma_line *line, uint64_t offset, uint64_t length)
{
    for (uint64_t end = offset + length, next; offset < end; offset = next) {
        next = min_of(end, round_up(offset + 1, SECTOR_BYTES));
        line->bytes[offset / SECTOR_BYTES] |=
            (uint32_t)(low_bits((unsigned)(next - offset)) << offset % SECTOR_BYTES);
    }
}

/* Runs that follow one another in a line share its request. Returns the number of lines. */
static uint32_t queue_lines(struct sm *sm, uint32_t transfer, const struct bulk_transfer *traced,
                            uint32_t run_count)
{
    struct ring *lines = &sm->hopper->tma.lines;
    uint32_t line_bytes = sm->commons->spec.granule_bytes, before = ring_count(lines);
    struct tma_line *line = nullptr;
    for (size_t run = 0; run < run_count; run++) {
        uint64_t address = traced->base + (uint64_t)traced->runs[2 * run];
        for (uint64_t left = (uint64_t)traced->runs[2 * run + 1]; left;) {
            uint64_t offset = address & (line_bytes - 1),
                     length = min_of(left, line_bytes - offset);
            if (!line || line->address != address - offset) {
                line = RING_PUSH(lines, struct tma_line);
                *line = (struct tma_line){.address = address - offset, .transfer = transfer};
            }
            add_bytes(line, offset, length);
            address += length;
            left -= length;
        }
    }
    if (!line) {
        line = RING_PUSH(lines, struct tma_line);
        *line = (struct tma_line){.transfer = transfer};
    }
    line->is_last = true;
    return ring_count(lines) - before;
}

static uint64_t next_request(const struct sm *sm)
{
    const struct config *config = sm->commons->spec.config;
    const struct tma *tma = &sm->hopper->tma;
    if (ring_is_empty(&tma->lines) || tma->state.requests_under_way >= config->tma_outstanding)
        return NEVER;
    uint32_t transfer = RING_FRONT(&tma->lines, struct tma_line)->transfer;
    return max_of(transfer_at(sm, transfer)->instruction.issued + config->tma_latency,
                  tma->state.free_at);
}

void tma_issue(struct sm *sm, unsigned warp, const struct trace_instruction *instruction,
               const struct bulk_transfer *traced)
{
    struct tma *tma = &hopper_of(sm)->tma;
    struct warp *issuing = &sm->warps[warp];
    unsigned slot = issuing->state.block;
    enum transfer_kind kind = kind_of(instruction);
    bool joins_group = kind == TMA_STORE || kind == TMA_REDUCE;
    uint32_t index = POOL_TAKE(&tma->transfers, struct transfer);
    *transfer_at(sm, index) = (struct transfer){
        .instruction.unfinished =
            queue_lines(sm, index, traced, kind == TMA_TO_PEER ? 0 : traced->run_count),
        .instruction.pc = instruction->pc,
        .instruction.id =
            request_id(FIRST_INSTRUCTION_MAKER + sm->index, ++sm->state.instruction_sequence),
        .instruction.issued = sm->state.now,
        .instruction.launch = issuing->launch->slot,
        .instruction.warp = (uint8_t)warp,
        .instruction.space = SPACE_GLOBAL,
        .instruction.copy_group = joins_group ? copy_begin(sm, warp) : 0,
        .mbarrier = shared_address_of(sm, slot, traced->mbarrier).offset,
        .bytes = (uint32_t)min_of(traced->bytes, MAX_TRANSFER_BYTES),
        .targets = targets_of(sm, slot, kind, traced),
        .kind = (uint8_t)kind,
    };
    hopper_warp(sm, warp)->transfers++;
    issuing->counters[SM_TMA_TRANSFERS]++;
    sm_expect_arrival(sm, next_request(sm));
    if (++tma->state.queued_transfers > sm->commons->spec.config->tma_queue)
        warp_hold(sm, warp, HOLD_TMA);
    else
        warp_advance(sm, warp);
}

static void finish_line(struct sm *sm, uint32_t index, uint64_t done)
{
    if (--transfer_at(sm, index)->instruction.unfinished)
        return;
    struct transfer transfer = *transfer_at(sm, index);
    POOL_GIVE_BACK(&sm->hopper->tma.transfers, struct transfer, index);
    unsigned warp = transfer.instruction.warp, slot = sm->warps[warp].state.block;
    struct mbarrier_signal signal = {transfer.mbarrier, .transactions = -(int32_t)transfer.bytes};
    uint64_t own = bit_at(hopper_block(sm, slot)->cluster.rank);
    mbarrier_send(sm, slot, transfer.targets & ~own, signal, 0);
    if (transfer.targets & own)
        mbarrier_signal(sm, slot, signal, done);
    if (transfer.kind == TMA_STORE || transfer.kind == TMA_REDUCE) {
        transfer.instruction.done = done;
        copy_end(sm, &transfer.instruction);
        if (sm->state.held & bit_at(warp))
            hold_reconsider(sm, warp);
    }
    /* Either of those may have let the warp issue its last instruction. */
    struct warp_state *state = &sm->warps[warp].state;
    state->drained = max_of(state->drained, stamp(done, STALL_MEMORY));
    if (!--hopper_warp(sm, warp)->transfers && !(sm->state.issuing & bit_at(warp)))
        access_end(sm, warp);
}

/* The data of a transfer goes on to its targets in other SMs. */
static void forward(struct sm *sm, const struct transfer *transfer, uint64_t bytes)
{
    unsigned slot = sm->warps[transfer->instruction.warp].state.block;
    uint64_t others = transfer->targets & ~bit_at(hopper_block(sm, slot)->cluster.rank);
    for (uint64_t sent = 0; others && sent < bytes; sent += PEER_PACKET_BYTES)
        mbarrier_send(sm, slot, others, (struct mbarrier_signal){},
                      (uint16_t)min_of(bytes - sent, PEER_PACKET_BYTES));
}

static void send_request(struct sm *sm, const struct tma_line *line, uint8_t sectors)
{
    static const enum packet_kind packet_kinds[] = {[TMA_LOAD] = PACKET_READ,
                                                    [TMA_STORE] = PACKET_WRITE,
                                                    [TMA_REDUCE] = PACKET_REDUCE,
                                                    [TMA_PREFETCH] = PACKET_READ};
    struct tma *tma = &sm->hopper->tma;
    const struct transfer *transfer = transfer_at(sm, line->transfer);
    enum packet_kind kind = packet_kinds[transfer->kind];
    uint32_t index = POOL_TAKE(&tma->requests, struct access);
    struct access *access = POOL_AT(&tma->requests, struct access, index);
    *access = (struct access){
        .address = line->address,
        .id = request_id(sm->index, ++sm->state.access_sequence),
        .sent = sm->state.now + sm->commons->spec.config->l1_latency,
        .instruction = line->transfer,
        .sectors = sectors,
        .l1_outcome = OUTCOME_bypass,
        .request_kind = kind,
    };
    memcpy(access->bytes, line->bytes, sizeof access->bytes);
    uint32_t token = index | HOPPER_TOKEN | (transfer->kind == TMA_PREFETCH ? PREFETCH_TOKEN : 0);
    tma->state.free_at = max_of(
        tma->state.free_at, l1_send_request(sm, access, &transfer->instruction, sectors, token));
    tma->state.requests_under_way++;
    sm->warps[transfer->instruction.warp]
        .counters[SM_TMA_READ_SECTORS + min_of(kind, PACKET_ATOMIC)] += count_bits(sectors);
}

static void leave_queue(struct sm *sm)
{
    if (--sm->hopper->tma.state.queued_transfers != sm->commons->spec.config->tma_queue)
        return;
    FOR_EACH_BIT (warp, sm->state.held)
        if (sm->warps[warp].state.hold == HOLD_TMA)
            warp_release(sm, (unsigned)warp, stamp(sm->state.now + 1, STALL_LSU));
}

static void take_line(struct sm *sm)
{
    struct tma *tma = &sm->hopper->tma;
    struct tma_line line = *RING_FRONT(&tma->lines, struct tma_line);
    ring_pop(&tma->lines);
    tma->state.free_at = sm->state.now + sm->commons->spec.config->tma_interval;
    if (line.is_last)
        leave_queue(sm);
    unsigned sectors = 0;
    for (unsigned sector = 0; sector < GRANULE_SECTORS; sector++)
        sectors |= (unsigned)(line.bytes[sector] != 0) << sector;
    if (sectors) {
        send_request(sm, &line, (uint8_t)sectors);
        return;
    }
    const struct transfer *transfer = transfer_at(sm, line.transfer);
    if (transfer->kind == TMA_TO_PEER) {
        forward(sm, transfer, transfer->bytes);
        tma->state.free_at = max_of(tma->state.free_at, peer_link_free_at(sm));
    }
    finish_line(sm, line.transfer, tma->state.free_at);
}

static void take_reply(struct sm *sm, const struct packet *reply)
{
    struct tma *tma = &sm->hopper->tma;
    uint32_t index = reply->token & (HOPPER_TOKEN - 1);
    const struct access *access = POOL_AT(&tma->requests, struct access, index);
    uint32_t transfer = access->instruction;
    uint64_t done = sm->state.now + sm->commons->spec.config->l1_fill_latency;
    count_reply(sm, access, &transfer_at(sm, transfer)->instruction, reply, done);
    POOL_GIVE_BACK(&tma->requests, struct access, index);
    tma->state.requests_under_way--;
    forward(sm, transfer_at(sm, transfer), (uint64_t)count_bits(reply->sectors) * SECTOR_BYTES);
    finish_line(sm, transfer, done);
}

uint64_t tma_run(struct sm *sm)
{
    struct ring *replies = &sm->hopper->tma.replies;
    for (; RING_NEXT_TIME(replies, struct packet) <= sm->state.now; ring_pop(replies))
        take_reply(sm, RING_FRONT(replies, struct packet));
    if (next_request(sm) <= sm->state.now)
        take_line(sm);
    return min_of(next_request(sm), RING_NEXT_TIME(replies, struct packet));
}
