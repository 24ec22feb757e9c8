#include "l2/errand.h"

static inline uint32_t start_errand(struct slice *slice, const struct task *task,
                                    const struct packet *cause, uint64_t now, uint64_t dram_arrival)
{
    uint32_t token = POOL_TAKE(&slice->errands, struct errand);
    *POOL_AT(&slice->errands, struct errand, token) = (struct errand){
        .address = task->address,
        .parent = cause->id,
        .sent = now,
        .dram_arrival = dram_arrival,
        .line = task->line,
        .held = task->held,
        .pc = cause->pc,
        .launch = cause->launch,
        .sm = cause->sm,
        .warp = cause->warp,
        .space = cause->space,
        .sectors = task->sectors,
        .is_write = task->is_write,
        .is_under_way = true,
    };
    slice->tally->errands[cause->launch]++;
    return token;
}

void errand_to_dram(struct slice *slice, const struct task *task, uint64_t channel_address,
                    const struct packet *cause, uint64_t now)
{
    const struct slice_spec *spec = slice->spec;
    struct dram_location location = address_in_dram(&spec->map, channel_address);
    unsigned sectors = count_bits(task->sectors);
    uint64_t arrival = edge_after(spec->to_dram, now + spec->to_dram_cycles);
    uint32_t token = start_errand(slice, task, cause, now, arrival);
    *RING_PUSH(&slice->dram->requests, struct dram_request) = (struct dram_request){
        .time = arrival,
        .row = location.row,
        .token = token,
        .launch = cause->launch,
        .bank = (uint8_t)location.bank,
        .slice = (uint8_t)divide(slice->index, spec->map.slices_per_channel).remainder,
        .sectors = (uint8_t)sectors,
        .is_write = task->is_write,
    };
    slice->state.dram_sectors += sectors;
    uint64_t *counters = TALLY_ROW(slice->tally, cause->launch, L2, slice->index);
    counters[task->is_write ? L2_WRITTEN_BACK_SECTORS : L2_FETCHED_SECTORS] += sectors;
}

void slice_send_far(struct slice *slice, struct packet *packet, bool has_data, uint64_t now,
                    uint64_t delay)
{
    uint64_t ready = edge_after(slice->spec->to_noc, now + delay);
    packet->source = (uint16_t)(slice->network->spec.cluster_count + slice->index);
    TALLY_ROW(slice->tally, packet->launch, L2, slice->index)
    [L2_REMOTE_BYTES] +=
        network_send_far(slice->network, &slice->state.lane, packet, has_data, ready);
    slice_limit_backlog(slice, now, slice->state.lane.busy_until - ready);
}

void errand_to_far_slice(struct slice *slice, const struct task *task, uint32_t home,
                         uint8_t wanted, const struct packet *cause, uint64_t now)
{
    struct packet packet = *cause;
    packet.address = task->address;
    packet.sectors = task->sectors;
    packet.wanted = wanted;
    packet.token = start_errand(slice, task, cause, now, 0);
    packet.destination = (uint16_t)(slice->network->spec.cluster_count + home);
    TALLY_ROW(slice->tally, cause->launch, L2, slice->index)
    [L2_REMOTE_SECTORS_SENT] += count_bits(task->sectors);
    slice_send_far(slice, &packet, request_has_data(packet.kind), now, 0);
}

static void end_errand(struct slice *slice, uint32_t token, struct finished_errand *finished)
{
    finished->errand = *POOL_AT(&slice->errands, struct errand, token);
    finished->sent = (uint32_t)edge_before(slice->spec->to_core, finished->errand.sent);
    POOL_AT(&slice->errands, struct errand, token)->is_under_way = false;
    POOL_GIVE_BACK(&slice->errands, struct errand, token);
    slice->tally->errands[finished->errand.launch]--;
}

static void log_errand(struct slice *slice, const struct finished_errand *finished)
{
    const struct errand *errand = &finished->errand;
    struct logged_request row = {
        .id = request_id(FIRST_SLICE_MAKER + slice->index, slice->state.errand_sequence),
        .parent = errand->parent,
        .address = errand->address + (uint64_t)lowest_bit(errand->sectors) * SECTOR_BYTES,
        .issue_cycle = edge_before(slice->spec->to_core, errand->sent),
        .pc = errand->pc,
        .stage_cycles[STAGE_DRAM_QUEUE] = finished->queue_cycles,
        .stage_cycles[STAGE_DRAM] = finished->dram_cycles,
        .stage_cycles[STAGE_TOTAL] = finished->queue_cycles + finished->dram_cycles,
        .sm = errand->sm,
        .warp = errand->warp,
        .channel = (uint16_t)divide(slice->index, slice->spec->map.slices_per_channel).quotient,
        .slice = (uint16_t)slice->index,
        .bytes = (uint16_t)(count_bits(errand->sectors) * SECTOR_BYTES),
        .kind = errand->is_write ? REQUEST_write_back : REQUEST_fill,
        .space = errand->space,
    };
    tally_log(slice->tally, errand->launch, row);
}

static void take_dram_reply(struct slice *slice, uint64_t now, struct finished_errand *finished)
{
    const struct slice_spec *spec = slice->spec;
    struct dram_reply reply = *RING_FRONT(&slice->dram->replies, struct dram_reply);
    ring_pop(&slice->dram->replies);
    end_errand(slice, reply.token, finished);
    slice->state.dram_sectors -= count_bits(finished->errand.sectors);

    uint64_t core_now = edge_before(spec->to_core, now);
    uint64_t started = edge_before(spec->dram_to_core, reply.started);
    finished->queue_end = (uint32_t)started;
    finished->queue_cycles =
        (uint32_t)(started - edge_before(spec->dram_to_core, finished->errand.dram_arrival));
    finished->dram_cycles = (uint32_t)core_now - finished->sent - finished->queue_cycles;
    finished->far_outcome = OUTCOME_none;

    struct kernel_record *record = slice->tally->records[finished->errand.launch];
    record->dram_end = max_of(record->dram_end, core_now);
    slice->state.errand_sequence++;
    if (tally_logs(slice->tally, finished->errand.parent))
        log_errand(slice, finished);
}

static void take_far_reply(struct slice *slice, struct finished_errand *finished)
{
    const struct packet *reply = RING_FRONT(&slice->far_replies, struct packet);
    end_errand(slice, reply->token, finished);
    finished->queue_cycles = reply->times.dram_queue_cycles;
    finished->dram_cycles = reply->times.dram_cycles;
    finished->queue_end = reply->times.replied - reply->times.dram_cycles / 2;
    finished->far_outcome = reply->outcome;
    ring_pop(&slice->far_replies);
}

static inline void foresee_errand(const struct slice *slice, uint32_t token)
{
    const struct errand *errand = POOL_AT(&slice->errands, struct errand, token);
    uint32_t held =
        errand->line == NO_LINE ? errand->held : cache_foresee_fill(&slice->cache, errand->line);
    if (held != NO_ITEM)
        prefetch(POOL_AT(&slice->held, struct held_request, held), sizeof(struct held_request));
}

void errands_foresee(const struct slice *slice, uint64_t end)
{
    FOR_EACH_BEFORE (struct dram_reply, reply, &slice->dram->replies, end)
        foresee_errand(slice, reply->token);
    FOR_EACH_BEFORE (struct packet, reply, &slice->far_replies, end)
        foresee_errand(slice, reply->token);
}

bool errand_take_finished(struct slice *slice, uint64_t now, struct finished_errand *finished)
{
    if (RING_NEXT_TIME(&slice->dram->replies, struct dram_reply) <= now)
        take_dram_reply(slice, now, finished);
    else if (RING_NEXT_TIME(&slice->far_replies, struct packet) <= now)
        take_far_reply(slice, finished);
    else
        return false;
    return true;
}
