#include "sm/request_stats.h"

static inline void split_into_stages(const struct access *access, uint64_t issued,
                                     const struct reply_times *times, uint64_t done,
                                     uint32_t cycles[STAGE_COUNT])
{
    cycles[STAGE_L1] = (uint32_t)(access->sent - issued);
    cycles[STAGE_NETWORK_OUT] = times->arrived - (uint32_t)access->sent;
    cycles[STAGE_L2_QUEUE] = times->looked_up - times->arrived;
    cycles[STAGE_L2] =
        times->replied - times->looked_up - times->dram_queue_cycles - times->dram_cycles;
    cycles[STAGE_DRAM_QUEUE] = times->dram_queue_cycles;
    cycles[STAGE_DRAM] = times->dram_cycles;
    cycles[STAGE_NETWORK_BACK] = (uint32_t)done - times->replied;
    cycles[STAGE_TOTAL] = (uint32_t)(done - issued);
}

void log_access(struct sm *sm, const struct access *access,
                const struct memory_instruction *instruction, const struct packet *reply,
                uint64_t done)
{
    enum packet_kind kind = reply ? access->request_kind : packet_kind_of(instruction->action);
    uint8_t sectors = reply ? reply->sectors : access->sectors;
    struct home home = address_home(&sm->commons->spec.map, access->address);
    struct logged_request row = {
        .id = access->id,
        .parent = instruction->id,
        .address = access->address + (uint64_t)lowest_bit(sectors) * SECTOR_BYTES,
        .issue_cycle = instruction->issued,
        .pc = instruction->pc,
        .sm = (uint16_t)sm->index,
        .warp = instruction->warp,
        .channel = (uint16_t)home.channel,
        .slice = (uint16_t)home.slice,
        .bytes = (uint16_t)(count_bits(sectors) * SECTOR_BYTES),
        .kind = (uint8_t)min_of(kind, REQUEST_atomic),
        .space = reply ? reply->space : instruction->space,
        .l1_outcome = access->l1_outcome,
    };
    if (reply) {
        split_into_stages(access, instruction->issued, &reply->times, done, row.stage_cycles);
        row.request_flits =
            sm->commons->network->spec.flits[request_has_data(kind)][count_bits(sectors)];
        row.reply_flits = reply->flits;
        row.l2_outcome = reply->outcome;
    } else {
        row.stage_cycles[STAGE_L1] = row.stage_cycles[STAGE_TOTAL] =
            (uint32_t)(done - instruction->issued);
    }
    tally_log(sm->commons->tally, instruction->launch, row);
}

void count_reply(struct sm *sm, const struct access *access,
                 const struct memory_instruction *instruction, const struct packet *reply,
                 uint64_t done)
{
    struct tally *tally = sm->commons->tally;
    uint64_t *counters = sm->warps[instruction->warp].counters;
    counters[SM_REPLIES_RECEIVED]++;
    counters[SM_REPLY_FLITS_RECEIVED] += reply->flits;
    if (tally_logs(tally, access->id))
        log_access(sm, access, instruction, reply, done);
    if (access->request_kind != PACKET_READ)
        return;
    uint32_t cycles[STAGE_COUNT];
    split_into_stages(access, instruction->issued, &reply->times, done, cycles);
    uint64_t *row = TALLY_ROW(tally, instruction->launch, LATENCY, 0);
    for (unsigned stage = 0; stage < STAGE_COUNT; stage++, row += LATENCY_COLUMNS) {
        row[LATENCY_SUM] += cycles[stage];
        row[LATENCY_FIRST_BUCKET + latency_bucket(cycles[stage])]++;
    }
}
