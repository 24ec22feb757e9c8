#include "sm/l1.h"

#include "sm/lsu.h"
#include "sm/request_stats.h"

static struct access *access_at(const struct sm *sm, uint32_t index)
{
    return POOL_AT(&sm->accesses, struct access, index);
}

static struct memory_instruction *instruction_of(const struct sm *sm, const struct access *access)
{
    return POOL_AT(&sm->memory_instructions, struct memory_instruction, access->instruction);
}

static void finish(struct sm *sm, uint32_t index, uint64_t done)
{
    uint32_t instruction = access_at(sm, index)->instruction;
    POOL_GIVE_BACK(&sm->accesses, struct access, index);
    lsu_finish_access(sm, instruction, done);
}

uint64_t l1_send_request(struct sm *sm, const struct access *access,
                         const struct memory_instruction *instruction, uint8_t sectors,
                         uint32_t token)
{
    const struct sm_spec *spec = &sm->commons->spec;
    struct network *network = sm->commons->network;
    enum packet_kind kind = access->request_kind;
    uint32_t slice =
        slice_in_chip(&spec->map, address_home(&spec->map, access->address).slice, sm->chip);
    uint16_t destination = (uint16_t)(network->spec.cluster_count + slice);
    struct packet *packet = network_room(network, destination);
    *packet = (struct packet){
        .address = access->address,
        .id = access->id,
        .token = token,
        .source = sm->port_index,
        .destination = destination,
        .launch = instruction->launch,
        .sm = (uint16_t)sm->index,
        .warp = instruction->warp,
        .kind = kind,
        .sectors = sectors,
        .space = access->is_write_back ? SPACE_LOCAL : instruction->space,
        .wanted = sectors,
        .pc = instruction->pc,
    };
    memcpy(packet->bytes, access->bytes, sizeof packet->bytes);

    uint64_t ready = edge_after(spec->to_noc, access->sent);
    network_send(network, sm->port, packet, request_has_data(kind), ready);
    uint64_t backlog = sm->port->sending_until - ready, room = spec->config->l1_miss_queue;

    uint64_t *counters = sm->warps[instruction->warp].counters;
    counters[SM_SENT_READ_SECTORS + min_of(kind, PACKET_ATOMIC)] += count_bits(sectors);
    counters[SM_REQUESTS_SENT]++;
    counters[SM_REQUEST_FLITS_SENT] += packet->flits;
    return backlog > room ? sm->state.now + edge_after(spec->from_noc, backlog - room) : 0;
}

static void send_request_at(struct sm *sm, uint32_t index, enum packet_kind kind, uint8_t sectors,
                            uint64_t leaves)
{
    struct access *access = access_at(sm, index);
    access->sent = leaves;
    access->request_kind = kind;
    sm->state.requests_under_way++;
    uint64_t resumes = l1_send_request(sm, access, instruction_of(sm, access), sectors, index);
    if (resumes)
        sm->state.l1_resumes = resumes;
}

static void send_request(struct sm *sm, uint32_t index, enum packet_kind kind, uint8_t sectors)
{
    send_request_at(sm, index, kind, sectors, sm->state.now + sm->commons->spec.config->l1_latency);
}

static void send_past_l1(struct sm *sm, uint32_t index, enum packet_kind kind)
{
    const struct config *config = sm->commons->spec.config;
    uint64_t saved = min_of(config->l1_bypass_saving, config->l1_latency - 1);
    send_request_at(sm, index, kind, access_at(sm, index)->sectors,
                    sm->state.now + config->l1_latency - saved);
}

/* A request of the L1's own. The instruction that caused it waits for it too. */
static uint32_t add_access(struct sm *sm, uint32_t cause, uint64_t address, uint8_t sectors)
{
    uint32_t index = POOL_TAKE(&sm->accesses, struct access);
    struct access *access = access_at(sm, index);
    *access = (struct access){
        .address = address,
        .id = request_id(sm->index, ++sm->state.access_sequence),
        .instruction = access_at(sm, cause)->instruction,
        .sectors = sectors,
    };
    memset(access->bytes, 0xff, sizeof access->bytes);
    instruction_of(sm, access)->unfinished++;
    return index;
}

static void write_back(struct sm *sm, uint32_t cause, const struct cache_outcome *outcome)
{
    unsigned step = sm->commons->spec.granule_bytes / SECTOR_BYTES;
    for (uint64_t first = 0; outcome->evicted_dirty >> first; first += step) {
        uint8_t sectors = (uint8_t)(outcome->evicted_dirty >> first & low_bits(step));
        if (!sectors)
            continue;
        uint64_t address = outcome->evicted_address + first * SECTOR_BYTES;
        uint32_t index = add_access(sm, cause, address, sectors);
        access_at(sm, index)->is_write_back = true;
        send_request(sm, index, PACKET_WRITE, sectors);
    }
}

static void fetch(struct sm *sm, uint32_t index, const struct cache_outcome *outcome)
{
    struct access *access = access_at(sm, index);
    access->line = outcome->line;
    access->fetch = outcome->fetch;
    send_request(sm, index, PACKET_READ,
                 outcome->fetch >> cache_sector_offset(sm->l1.spec, access->address));
}

static struct cache_access cache_access_of(const struct sm *sm, const struct access *access)
{
    return (struct cache_access){access->address,
                                 access->address >> lowest_bit(sm->l1.spec->line_bytes),
                                 instruction_of(sm, access)->pc, access->sectors};
}

static void count_local_lookup(uint64_t *counters, bool is_store, unsigned sectors,
                               const struct cache_outcome *outcome)
{
    counters[is_store ? SM_L1_LOCAL_WRITE_SECTORS : SM_L1_LOCAL_READ_SECTORS] += sectors;
    counters[is_store ? SM_L1_LOCAL_WRITE_HITS : SM_L1_LOCAL_READ_HITS] +=
        count_bits(outcome->hits);
    counters[SM_L1_LOCAL_READ_MERGED] += is_store ? 0 : count_bits(outcome->merged);
}

static void count_lookup(struct sm *sm, struct access *access, enum cache_verdict verdict,
                         const struct cache_outcome *outcome)
{
    const struct memory_instruction *instruction = instruction_of(sm, access);
    uint64_t *counters = sm->warps[instruction->warp].counters;
    unsigned sectors = count_bits(access->sectors), hits = count_bits(outcome->hits);
    access->l1_outcome = verdict == CACHE_BYPASSED ? OUTCOME_bypass : outcome_of(outcome);
    timeline_at(&sm->commons->tally->timeline, sm->state.now)[TIMELINE_L1_SECTORS] += sectors;
    if (instruction->space == SPACE_LOCAL)
        count_local_lookup(counters, instruction->action == ACTION_STORE, sectors, outcome);
    if (instruction->action == ACTION_STORE) {
        counters[SM_L1_WRITE_REQUESTS]++;
        counters[SM_L1_WRITE_SECTORS] += sectors;
        counters[SM_L1_WRITE_HITS] += hits;
        counters[SM_L1_WRITE_MISSES] += sectors - hits;
    } else {
        counters[SM_L1_READ_REQUESTS]++;
        counters[SM_L1_READ_SECTORS] += sectors;
        counters[SM_L1_READ_HITS] += hits;
        counters[SM_L1_READ_MERGED] += count_bits(outcome->merged);
        counters[SM_L1_READ_MISSES] += sectors - hits - count_bits(outcome->merged);
    }
}

static void finish_in_l1(struct sm *sm, uint32_t index, uint64_t done)
{
    const struct access *access = access_at(sm, index);
    if (tally_logs(sm->commons->tally, access->id) && !access->sent)
        log_access(sm, access, instruction_of(sm, access), nullptr, done);
    finish(sm, index, done);
}

static bool read_through_l1(struct sm *sm, uint32_t index)
{
    struct access *access = access_at(sm, index);
    struct memory_instruction *instruction = instruction_of(sm, access);
    struct cache_access request = cache_access_of(sm, access);
    struct cache_outcome outcome = {};
    enum cache_verdict verdict =
        instruction->skips_l1 ? CACHE_BYPASSED : cache_read(&sm->l1, &request, &outcome);
    if (verdict == CACHE_STALLED)
        return false;
    if (verdict == CACHE_BYPASSED)
        outcome = (struct cache_outcome){};
    count_lookup(sm, access, verdict, &outcome);

    uint64_t done = sm->state.now + sm->commons->spec.config->l1_latency;
    if (verdict == CACHE_BYPASSED) {
        send_past_l1(sm, index, PACKET_READ);
    } else if (outcome.merged | outcome.misses) {
        instruction->done = max_of(instruction->done, done);
        access->awaited = (uint8_t)count_bits(outcome.merged | outcome.misses);
        cache_wait(&sm->l1, outcome.line, outcome.merged | outcome.misses, index);
        if (outcome.fetch)
            fetch(sm, index, &outcome);
        write_back(sm, index, &outcome);
    } else {
        finish_in_l1(sm, index, done);
    }
    return true;
}

static void send_oldest_write(struct sm *sm)
{
    uint32_t index = RING_FRONT(&sm->write_buffer, struct waiting_write)->access;
    ring_pop(&sm->write_buffer);
    send_request(sm, index, PACKET_WRITE, access_at(sm, index)->sectors);
}

static bool join_waiting_write(struct sm *sm, uint32_t index)
{
    const struct access *access = access_at(sm, index);
    const struct memory_instruction *instruction = instruction_of(sm, access);
    for (uint32_t at = sm->write_buffer.head; at != sm->write_buffer.tail; at++) {
        const struct waiting_write *waiting = ring_item(&sm->write_buffer, at, sizeof *waiting);
        struct access *first = access_at(sm, waiting->access);
        if (waiting->address != access->address ||
            instruction_of(sm, first)->launch != instruction->launch)
            continue;
        sm->warps[instruction->warp].counters[SM_L1_WRITE_COMBINED] +=
            count_bits(first->sectors & access->sectors);
        first->sectors |= access->sectors;
        for (unsigned sector = 0; sector < GRANULE_SECTORS; sector++)
            first->bytes[sector] |= access->bytes[sector];
        finish_in_l1(sm, index, sm->state.now + sm->commons->spec.config->l1_latency);
        return true;
    }
    return false;
}

static void send_write(struct sm *sm, uint32_t index)
{
    const struct config *config = sm->commons->spec.config;
    const struct access *access = access_at(sm, index);
    if (!config->l1_write_buffer || !(access->sectors & ~wholly_written(access->bytes))) {
        send_request(sm, index, PACKET_WRITE, access->sectors);
    } else if (!join_waiting_write(sm, index)) {
        *RING_PUSH(&sm->write_buffer, struct waiting_write) =
            (struct waiting_write){sm->state.now + config->l1_write_wait, access->address, index};
        if (ring_count(&sm->write_buffer) > config->l1_write_buffer)
            send_oldest_write(sm);
    }
}

static bool write_through_l1(struct sm *sm, uint32_t index)
{
    const struct config *config = sm->commons->spec.config;
    struct access *access = access_at(sm, index);
    const struct memory_instruction *instruction = instruction_of(sm, access);
    bool stays = config->l1_local_write_back && instruction->space == SPACE_LOCAL;
    struct cache_access request = cache_access_of(sm, access);
    struct cache_outcome outcome;
    enum cache_verdict verdict =
        cache_write(&sm->l1, &request, access->bytes,
                    stays                   ? WRITE_BACK
                    : instruction->skips_l1 ? WRITE_EVICT
                                            : (enum write_policy)config->l1_write_policy,
                    (enum write_allocation)config->l1_write_allocate, &outcome);
    if (verdict == CACHE_STALLED)
        return false;
    count_lookup(sm, access, verdict, &outcome);

    uint8_t sectors = access->sectors;
    if (outcome.fetch)
        fetch(sm, add_access(sm, index, request.address, sectors), &outcome);
    write_back(sm, index, &outcome);
    if (stays && verdict == CACHE_SERVED)
        finish_in_l1(sm, index, sm->state.now + config->l1_latency);
    else
        send_write(sm, index);
    return true;
}

/* False if the access has to wait for a reply. */
static bool look_up(struct sm *sm, uint32_t index)
{
    const struct config *config = sm->commons->spec.config;
    const struct access *access = access_at(sm, index);
    const struct memory_instruction *instruction = instruction_of(sm, access);
    if (sm->state.requests_under_way >= config->noc_outstanding)
        return false;
    enum packet_kind kind = packet_kind_of(instruction->action);
    if (kind > PACKET_WRITE || !config->l1_enabled ||
        (!config->l1_caches_global && instruction->space == SPACE_GLOBAL)) {
        send_past_l1(sm, index, kind);
        return true;
    }
    return kind == PACKET_READ ? read_through_l1(sm, index) : write_through_l1(sm, index);
}

/* Returns when the next access is due. */
static uint64_t look_up_queued(struct sm *sm)
{
    struct sm_state *state = &sm->state;
    while (!ring_is_empty(&sm->l1_queue) && !state->l1_is_stalled) {
        struct queued_access queued = *RING_FRONT(&sm->l1_queue, struct queued_access);
        uint64_t due =
            max_of(max_of(queued.time, state->last_lookup + queued.passes), state->l1_resumes);
        if (due > state->now)
            return due;
        unsigned warp = instruction_of(sm, access_at(sm, queued.access))->warp;
        if (!look_up(sm, queued.access)) {
            state->l1_is_stalled = true;
            break;
        }
        ring_pop(&sm->l1_queue);
        state->last_lookup = state->now;
        if (queued.is_last)
            lsu_leave_queue(sm, warp);
    }
    return NEVER;
}

void l1_look_up(struct sm *sm)
{
    while (RING_NEXT_TIME(&sm->write_buffer, struct waiting_write) <= sm->state.now)
        send_oldest_write(sm);
    uint64_t due = look_up_queued(sm);
    sm->state.next_lookup = min_of(due, RING_NEXT_TIME(&sm->write_buffer, struct waiting_write));
}

/* An access that is alone has its sectors handed over as they come through the port. */
static void finish_after_fill(struct sm *sm, uint32_t index, uint64_t done)
{
    if (sm->commons->spec.config->l1_serial_fills)
        done = sm->state.last_handover =
            max_of(done, sm->state.last_handover + access_at(sm, index)->awaited);
    finish_in_l1(sm, index, done);
}

static void take_reply(struct sm *sm, const struct packet *reply)
{
    uint64_t done = sm->state.now + sm->commons->spec.config->l1_fill_latency;
    struct access *access = access_at(sm, reply->token);
    count_reply(sm, access, instruction_of(sm, access), reply, done);
    sm->state.requests_under_way--;
    uint32_t served = access->fetch ? cache_fill(&sm->l1, access->line, access->fetch) : NO_ITEM;
    if (!access->awaited)
        finish(sm, reply->token, done);
    while (served != NO_ITEM)
        finish_after_fill(sm, cache_next_served(&sm->l1, &served), done);
}

void l1_foresee(const struct sm *sm, uint64_t end)
{
    enum { MOST_QUEUED = 16 };
    for (uint32_t i = 0; i < min_of(ring_count(&sm->l1_queue), MOST_QUEUED); i++) {
        const struct queued_access *queued =
            ring_item(&sm->l1_queue, sm->l1_queue.head + i, sizeof *queued);
        __builtin_prefetch(instruction_of(sm, access_at(sm, queued->access)));
    }
    FOR_EACH_BEFORE (struct packet, reply, &sm->replies, end) {
        const struct access *access = access_at(sm, reply->token);
        prefetch(instruction_of(sm, access), sizeof(struct memory_instruction));
        if (access->fetch)
            __builtin_prefetch(access_at(sm, cache_foresee_fill(&sm->l1, access->line)));
    }
}

void l1_take_replies(struct sm *sm)
{
    struct sm_state *state = &sm->state;
    for (; RING_NEXT_TIME(&sm->replies, struct packet) <= state->now; ring_pop(&sm->replies)) {
        take_reply(sm, RING_FRONT(&sm->replies, struct packet));
        if (state->l1_is_stalled)
            state->next_lookup = state->now;
        state->l1_is_stalled = false;
    }
}
