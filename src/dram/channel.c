#include "dram/channel.h"

enum { MAX_BANKS = 64 };

struct channel_spec channel_spec_of(const struct config *config)
{
#define X(name) &dram_scheduler_##name,
    static const struct dram_scheduler *const schedulers[] = {DRAM_SCHEDULERS(X)};
#undef X
    struct channel_spec spec = {
        .timing = dram_timing_of(config),
        .scheduler = schedulers[config->dram_scheduler],
        .channels = (uint32_t)config->dram_channels,
        .slices = (uint32_t)config->l2_slices_per_channel,
        .banks = (uint32_t)config->dram_banks,
        .groups = (uint32_t)config->dram_bank_groups,
        .queue_sectors = (uint32_t)config->dram_queue,
        .return_cycles = (uint32_t)divide_up(config->dram_latency, 2),
        .to_l2 = clock_ratio(config->clock_dram, config->clock_l2),
        .to_core = clock_ratio(config->clock_dram, config->clock_core),
    };
    for (uint64_t sectors = 0; sectors < COUNT_OF(spec.columns); sectors++)
        spec.columns[sectors] = (uint32_t)divide_up(sectors * SECTOR_BYTES, config->dram_burst);
    return spec;
}

void channel_init(struct channel *channel, const struct channel_spec *spec, uint32_t index,
                  struct arena *arena)
{
    uint64_t interval = spec->timing.refresh_interval;
    *channel = (struct channel){
        .spec = spec,
        .index = index,
        .state.next_command = NEVER,
        /* Channels refresh in turn. */
        .state.next_refresh = interval ? interval + interval * index / spec->channels : NEVER,
        .state.served_since_refresh = true,
        .banks = arena_take(arena, spec->banks, sizeof(struct bank)),
        .group_ready = arena_take(arena, spec->groups, sizeof *channel->group_ready),
        .paths = arena_take(arena, spec->slices, sizeof(struct dram_path)),
    };
    for (uint32_t bank = 0; bank < spec->banks; bank++)
        channel->banks[bank] =
            (struct bank){.open_row = NO_ROW, .group = (uint8_t)(bank % spec->groups)};
}

void channel_free(struct channel *channel)
{
    for (uint32_t slice = 0; slice < channel->spec->slices; slice++) {
        ring_free(&channel->paths[slice].requests);
        ring_free(&channel->paths[slice].replies);
    }
    pool_free(&channel->requests);
}

void channel_archive(struct channel *channel, struct archive *archive)
{
    const struct channel_spec *spec = channel->spec;
    ARCHIVE(archive, channel->state);
    archive_bytes(archive, channel->banks, spec->banks * sizeof(struct bank));
    archive_bytes(archive, channel->group_ready, spec->groups * sizeof *channel->group_ready);
    for (uint32_t slice = 0; slice < spec->slices; slice++) {
        archive_ring(archive, &channel->paths[slice].requests, sizeof(struct dram_request));
        archive_ring(archive, &channel->paths[slice].replies, sizeof(struct dram_reply));
    }
    archive_pool(archive, &channel->requests, sizeof(struct dram_request));
}

static struct dram_request *request_at(const struct channel *channel, uint32_t index)
{
    return POOL_AT(&channel->requests, struct dram_request, index);
}

/* A request's columns are issued as one command. Its bank group is held for all of them, and the
 * bus only for their data, which is what interleaving them with other groups' comes to. */
static inline void apply_delays(struct channel *channel, struct bank *bank,
                                enum dram_command command, uint64_t time, uint64_t further_columns)
{
    const struct dram_timing *timing = &channel->spec->timing;
    uint64_t *ready[DRAM_SCOPES] = {bank->ready, channel->group_ready[bank->group],
                                    channel->state.ready};
    for (unsigned scope = 0; scope < DRAM_SCOPES; scope++) {
        uint64_t last = time + further_columns * timing->column_spacing[scope];
        for (unsigned later = 0; later < DRAM_COMMANDS; later++) {
            uint32_t delay = timing->delay[command][scope][later];
            if (delay)
                ready[scope][later] = max_of(ready[scope][later], last + delay);
        }
    }
}

/* Orders the banks by when their next command can issue; those after the last one served go first.
 */
static inline uint64_t command_order(const struct channel *channel, unsigned index)
{
    const struct bank *bank = &channel->banks[index];
    const struct channel_state *state = &channel->state;
    uint64_t time = max_of(
        max_of(bank->ready[bank->command], state->now),
        max_of(channel->group_ready[bank->group][bank->command], state->ready[bank->command]));
    return time * MAX_BANKS + (index - state->last_bank - 1) % MAX_BANKS;
}

static void plan_command(struct channel *channel, uint64_t banks, uint64_t best)
{
    struct channel_state *state = &channel->state;
    FOR_EACH_BIT (index, banks)
        best = min_of(best, command_order(channel, (unsigned)index));
    state->next_command = best;
}

/* A precharge concerns only its own bank, so it is settled here and never competes for a turn. */
static void take_next_request(struct channel *channel, unsigned index)
{
    struct bank *bank = &channel->banks[index];
    uint32_t *link =
        channel->spec->scheduler->pick(&channel->requests, &bank->first, bank->open_row);
    const struct dram_request *request = request_at(channel, *link);
    bank->current = *link;
    *link = request->next;
    if (bank->last == bank->current) {
        bank->last = NO_ITEM;
        for (uint32_t at = bank->first; at != NO_ITEM; at = request_at(channel, at)->next)
            bank->last = at;
    }
    channel->state.busy_banks |= bit_at(index);
    if (request->row == bank->open_row) {
        bank->command = request->is_write ? DRAM_WRITE : DRAM_READ;
        return;
    }
    if (bank->open_row != NO_ROW)
        apply_delays(channel, bank, DRAM_PRECHARGE,
                     max_of(channel->state.now, bank->ready[DRAM_PRECHARGE]), 0);
    bank->open_row = NO_ROW;
    bank->command = DRAM_ACTIVATE;
}

/* The path whose first request the controller takes next, and when; nullptr while it takes none. */
static struct dram_path *next_admission(const struct channel *channel, uint64_t *time)
{
    struct dram_path *first = nullptr;
    *time = NEVER;
    if (channel->state.queued_sectors >= channel->spec->queue_sectors)
        return nullptr;
    for (uint32_t slice = 0; slice < channel->spec->slices; slice++) {
        uint64_t arrival = RING_NEXT_TIME(&channel->paths[slice].requests, struct dram_request);
        if (arrival < *time) {
            *time = arrival;
            first = &channel->paths[slice];
        }
    }
    if (first && channel->spec->scheduler->keeps_order &&
        channel->banks[RING_FRONT(&first->requests, struct dram_request)->bank].current) {
        *time = NEVER;
        return nullptr;
    }
    *time = max_of(*time, channel->state.now);
    return first;
}

static void admit(struct channel *channel, struct dram_path *path)
{
    uint32_t index = POOL_TAKE(&channel->requests, struct dram_request);
    struct dram_request *request = request_at(channel, index);
    *request = *RING_FRONT(&path->requests, struct dram_request);
    ring_pop(&path->requests);
    channel->state.queued_sectors += request->sectors;

    struct bank *bank = &channel->banks[request->bank];
    *(bank->last == NO_ITEM ? &bank->first : &request_at(channel, bank->last)->next) = index;
    bank->last = index;
    if (bank->current == NO_ITEM) {
        take_next_request(channel, request->bank);
        plan_command(channel, bit_at(request->bank), channel->state.next_command);
    }
}

/* Refresh is worked out when a command first meets it, so an idle channel has no events. */
static void refresh(struct channel *channel)
{
    const struct dram_timing *timing = &channel->spec->timing;
    struct channel_state *state = &channel->state;
    uint64_t due = state->now - (state->now - state->next_refresh) % timing->refresh_interval;
    uint64_t start = due;
    for (uint32_t index = 0; index < channel->spec->banks; index++) {
        struct bank *bank = &channel->banks[index];
        start = max_of(start, bank->ready[DRAM_PRECHARGE]);
        bank->open_row = NO_ROW;
        bank->command = DRAM_ACTIVATE;
    }
    state->ready[DRAM_ACTIVATE] =
        max_of(state->ready[DRAM_ACTIVATE], start + timing->refresh_cycles);
    state->next_refresh = due + timing->refresh_interval;
    state->served_since_refresh = false;
}

static uint64_t *bank_counters(const struct channel *channel, const struct dram_request *request,
                               const struct tally *tally)
{
    return TALLY_ROW(tally, request->launch, BANK,
                     (size_t)channel->index * channel->spec->banks + request->bank);
}

static void activate(struct channel *channel, struct bank *bank, struct tally *tally)
{
    const struct dram_request *request = request_at(channel, bank->current);
    apply_delays(channel, bank, DRAM_ACTIVATE, channel->state.now, 0);
    bank->open_row = request->row;
    bank->row_is_fresh = true;
    bank->command = request->is_write ? DRAM_WRITE : DRAM_READ;
    TALLY_ROW(tally, request->launch, DRAM, channel->index)[DRAM_ACTIVATES]++;
    bank_counters(channel, request, tally)[BANK_ACTIVATES]++;
}

static void count_transfer(const struct channel *channel, const struct dram_request *request,
                           bool row_is_fresh, struct tally *tally)
{
    const struct channel_spec *spec = channel->spec;
    unsigned write = request->is_write;
    uint64_t *counters = TALLY_ROW(tally, request->launch, DRAM, channel->index);
    counters[DRAM_READ_REQUESTS + write]++;
    counters[DRAM_READ_SECTORS + write] += request->sectors;
    counters[DRAM_ROW_HITS] += request->sectors - (unsigned)row_is_fresh;
    counters[DRAM_BUSY_CYCLES] +=
        (uint64_t)spec->columns[request->sectors] * spec->timing.burst_cycles;
    bank_counters(channel, request, tally)[BANK_READ_SECTORS + write] += request->sectors;
    uint64_t cycle = edge_before(spec->to_core, channel->state.now);
    timeline_at(&tally->timeline, cycle)[TIMELINE_DRAM_READ_SECTORS + write] += request->sectors;
}

static void transfer(struct channel *channel, struct bank *bank, struct tally *tally)
{
    const struct dram_timing *timing = &channel->spec->timing;
    struct channel_state *state = &channel->state;
    const struct dram_request *request = request_at(channel, bank->current);
    uint64_t further_columns = channel->spec->columns[request->sectors] - 1;
    apply_delays(channel, bank, bank->command, state->now, further_columns);
    count_transfer(channel, request, bank->row_is_fresh, tally);

    state->last_reply = max_of(state->last_reply,
                               state->now + further_columns * timing->column_spacing[SCOPE_BANK] +
                                   timing->data_delay[bank->command]);
    uint64_t back =
        edge_after(channel->spec->to_l2, state->last_reply) + channel->spec->return_cycles;
    *RING_PUSH(&channel->paths[request->slice].replies, struct dram_reply) =
        (struct dram_reply){back, state->now, request->token};
    state->queued_sectors -= request->sectors;
    state->served_since_refresh = true;
    state->last_bank = request->bank;
    state->busy_banks &= ~bit_at(request->bank);
    POOL_GIVE_BACK(&channel->requests, struct dram_request, bank->current);
    bank->current = NO_ITEM;
    bank->row_is_fresh = false;
    if (bank->first != NO_ITEM)
        take_next_request(channel, state->last_bank);
}

static void issue_command(struct channel *channel, struct tally *tally)
{
    struct channel_state *state = &channel->state;
    struct bank *bank = &channel->banks[(state->next_command + state->last_bank + 1) % MAX_BANKS];
    /* A request is served between any two refreshes, however long they are set to take. */
    if (UNLIKELY(state->now >= state->next_refresh) && state->served_since_refresh)
        refresh(channel);
    else if (bank->command == DRAM_ACTIVATE)
        activate(channel, bank, tally);
    else
        transfer(channel, bank, tally);
    plan_command(channel, state->busy_banks, NEVER);
}

uint64_t channel_run(struct channel *channel, uint64_t end, struct tally *tally)
{
    for (;;) {
        uint64_t admission;
        struct dram_path *path = next_admission(channel, &admission);
        uint64_t command = channel->state.next_command;
        uint64_t next = min_of(admission, command == NEVER ? NEVER : command / MAX_BANKS);
        if (next >= end)
            return next;
        channel->state.now = next;
        if (path && admission == next)
            admit(channel, path);
        else
            issue_command(channel, tally);
    }
}
