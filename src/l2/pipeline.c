/* A slice's timed work: lookups, fills and replies. */
#include "l2/errand.h"

/* A request at its lookup. */
struct visit {
    const struct packet *packet; /* at the front of its queue */
    struct lookup_times times;
    struct home home;
    struct cache_access access;
    struct cache_outcome outcome;
    enum cache_verdict verdict;
    uint64_t now;
    bool is_home;
};

static bool is_from_sm(const struct slice *slice, const struct packet *packet)
{
    return packet->source < slice->network->spec.cluster_count;
}

static bool is_atomic(const struct packet *packet)
{
    return packet->kind == PACKET_ATOMIC || packet->kind == PACKET_REDUCE;
}

static inline void turn_into_reply(const struct slice *slice, struct packet *packet,
                                   struct reply_times times, uint64_t now)
{
    packet->kind = PACKET_REPLY;
    packet->destination = packet->source;
    packet->source = (uint16_t)(slice->network->spec.cluster_count + slice->index);
    packet->times = times;
    packet->times.replied = (uint32_t)edge_before(slice->spec->to_core, now + slice->spec->latency);
}

static void reply(struct slice *slice, const struct packet *request, enum outcome outcome,
                  struct reply_times times, uint64_t now)
{
    const struct slice_spec *spec = slice->spec;
    bool has_data = reply_has_data(request->kind) && !(request->token & PREFETCH_TOKEN);
    bool is_near = is_from_sm(slice, request);
    struct packet far, *packet = is_near ? network_room(slice->network, request->source) : &far;
    *packet = *request;
    packet->outcome = outcome;
    turn_into_reply(slice, packet, times, now);
    if (UNLIKELY(!is_near)) {
        slice_send_far(slice, packet, has_data, now, spec->latency);
        return;
    }
    uint64_t ready = edge_after(spec->to_noc, now + spec->latency);
    network_send(slice->network, &slice->state.port, packet, has_data, ready);
    slice_limit_backlog(slice, now, slice->state.port.sending_until - ready);
    uint64_t *counters = TALLY_ROW(slice->tally, request->launch, L2, slice->index);
    counters[L2_REPLIES_SENT]++;
    counters[L2_REPLY_FLITS_SENT] += packet->flits;
}

static enum outcome outcome_of_visit(const struct visit *visit)
{
    return visit->verdict == CACHE_BYPASSED ? OUTCOME_bypass : outcome_of(&visit->outcome);
}

static void reply_at_once(struct slice *slice, const struct visit *visit)
{
    reply(
        slice, visit->packet, outcome_of_visit(visit),
        (struct reply_times){.arrived = visit->times.arrived, .looked_up = visit->times.looked_up},
        visit->now);
}

/* On a GPU of one part every request is at home, which spares the hashes. */
static inline struct home home_of(const struct slice *slice, uint64_t address)
{
    const struct slice_spec *spec = slice->spec;
    if (spec->chips.value > 1)
        return address_home(&spec->map, address);
    return (struct home){.slice = slice->index,
                         .address = address_within_home(&spec->map, address)};
}

static void write_to_dram(struct slice *slice, uint64_t address, uint8_t sectors,
                          const struct packet *cause, uint64_t now)
{
    struct task task = {.address = address, .sectors = sectors, .line = NO_LINE, .is_write = true};
    errand_to_dram(slice, &task, address_within_home(&slice->spec->map, address).in_channel, cause,
                   now);
}

/* Stores the result of an atomic whose sectors are at hand. */
static void write_atomic_result(struct slice *slice, const struct packet *packet, uint64_t now)
{
    const struct slice_spec *spec = slice->spec;
    struct home home = home_of(slice, packet->address);
    if (home.slice != slice->index)
        return;
    struct cache_access access =
        slice_access(spec, packet->address, &home, packet->sectors, packet->pc);
    struct cache_outcome outcome;
    if (cache_write(&slice->cache, &access, nullptr, spec->write_policy, ALLOCATE_NONE, &outcome) !=
            CACHE_SERVED ||
        spec->write_policy != WRITE_BACK)
        write_to_dram(slice, packet->address, packet->sectors, packet, now);
}

/* A request that merged with a miss has waited for only the last part of the errand. */
static void answer(struct slice *slice, uint32_t held, const struct finished_errand *finished,
                   uint64_t now)
{
    struct held_request *request = POOL_AT(&slice->held, struct held_request, held);
    uint32_t waited = (uint32_t)edge_before(slice->spec->to_core, now) - request->times.looked_up;
    int32_t before_queue_end = (int32_t)(finished->queue_end - request->times.looked_up);
    uint32_t queue = before_queue_end > 0 ? (uint32_t)before_queue_end : 0;
    queue = (uint32_t)min_of(min_of(queue, finished->queue_cycles), waited);
    if (is_atomic(&request->packet))
        write_atomic_result(slice, &request->packet, now);
    reply(slice, &request->packet,
          finished->far_outcome == OUTCOME_none ? request->packet.outcome : finished->far_outcome,
          (struct reply_times){
              .arrived = request->times.arrived,
              .looked_up = request->times.looked_up,
              .dram_queue_cycles = queue,
              .dram_cycles = (uint32_t)min_of(finished->dram_cycles, waited - queue),
          },
          now);
    POOL_GIVE_BACK(&slice->held, struct held_request, held);
}

static void finish_errands(struct slice *slice, uint64_t now)
{
    struct finished_errand finished;
    while (errand_take_finished(slice, now, &finished)) {
        slice->state.is_stalled[FROM_SMS] = slice->state.is_stalled[FROM_FAR_SLICES] = false;
        if (finished.errand.held != NO_ITEM)
            answer(slice, finished.errand.held, &finished, now);
        if (finished.errand.line == NO_LINE)
            continue;
        uint32_t served = cache_fill(&slice->cache, finished.errand.line, finished.errand.sectors);
        while (served != NO_ITEM)
            answer(slice, cache_next_served(&slice->cache, &served), &finished, now);
    }
}

static uint32_t hold(struct slice *slice, const struct visit *visit)
{
    uint32_t held = POOL_TAKE(&slice->held, struct held_request);
    struct held_request *request = POOL_AT(&slice->held, struct held_request, held);
    request->packet = *visit->packet;
    request->packet.outcome = outcome_of_visit(visit);
    request->times = visit->times;
    return held;
}

static void send_errand(struct slice *slice, const struct visit *visit, const struct task *task,
                        uint8_t wanted)
{
    const struct packet *cause = visit->packet;
    if (visit->is_home)
        errand_to_dram(slice, task, visit->home.address.in_channel, cause, visit->now);
    else
        errand_to_far_slice(slice, task, visit->home.slice, wanted, cause, visit->now);
}

/* Sends the request itself on, to be answered when that comes back. */
static void pass_on(struct slice *slice, const struct visit *visit)
{
    const struct packet *packet = visit->packet;
    struct task task = {.address = packet->address, .sectors = packet->sectors, .line = NO_LINE};
    task.held = hold(slice, visit);
    send_errand(slice, visit, &task, packet->sectors);
}

static void fetch_and_evict(struct slice *slice, const struct visit *visit)
{
    const struct cache_outcome *outcome = &visit->outcome;
    if (outcome->fetch) {
        struct task task = {
            .address = visit->access.address & ~(uint64_t)(slice->spec->cache.line_bytes - 1),
            .sectors = outcome->fetch,
            .line = outcome->line,
        };
        send_errand(slice, visit, &task, outcome->misses);
    }
    if (outcome->evicted_dirty)
        write_to_dram(slice, outcome->evicted_address, outcome->evicted_dirty, visit->packet,
                      visit->now);
}

static void serve_read(struct slice *slice, const struct visit *visit)
{
    const struct cache_outcome *outcome = &visit->outcome;
    if (visit->verdict == CACHE_BYPASSED) {
        pass_on(slice, visit);
    } else if (outcome->merged | outcome->misses) {
        cache_wait(&slice->cache, outcome->line, outcome->merged | outcome->misses,
                   hold(slice, visit));
        fetch_and_evict(slice, visit);
    } else {
        if (is_atomic(visit->packet))
            write_atomic_result(slice, visit->packet, visit->now);
        reply_at_once(slice, visit);
    }
}

/* Writes to DRAM are posted: the home slice acknowledges at once. */
static void serve_write(struct slice *slice, const struct visit *visit)
{
    const struct packet *packet = visit->packet;
    if (!visit->is_home) {
        pass_on(slice, visit);
        return;
    }
    fetch_and_evict(slice, visit);
    if (visit->verdict == CACHE_BYPASSED || slice->spec->write_policy != WRITE_BACK)
        write_to_dram(slice, packet->address, packet->sectors, packet, visit->now);
    reply_at_once(slice, visit);
}

static void consult_cache(struct slice *slice, struct visit *visit)
{
    const struct slice_spec *spec = slice->spec;
    const struct packet *packet = visit->packet;
    bool is_cached = visit->is_home ? spec->is_enabled : spec->caches_remote && !is_atomic(packet);
    /* A copy of far data is only ever clean. */
    enum write_policy policy = visit->is_home ? spec->write_policy : WRITE_THROUGH;
    enum write_allocation allocation = visit->is_home ? spec->write_allocation : ALLOCATE_NONE;
    if (!is_cached)
        visit->verdict = CACHE_BYPASSED;
    else if (packet->kind == PACKET_WRITE)
        visit->verdict = cache_write(&slice->cache, &visit->access, packet->bytes, policy,
                                     allocation, &visit->outcome);
    else
        visit->verdict = cache_read(&slice->cache, &visit->access, &visit->outcome);

    if (visit->verdict == CACHE_STALLED) {
        /* With nothing due from DRAM, only another part could end the stall. */
        if (is_from_sm(slice, packet) || slice->state.dram_sectors)
            return;
        visit->verdict = CACHE_BYPASSED;
    }
    if (visit->verdict == CACHE_BYPASSED) {
        unsigned offset = cache_sector_offset(&spec->cache, packet->address);
        visit->outcome = (struct cache_outcome){.misses = (uint8_t)(packet->sectors << offset)};
    }
    if (UNLIKELY(slice->shadow) && is_cached) {
        bool is_counted = visit->is_home && packet->kind == PACKET_READ;
        if (packet->kind == PACKET_WRITE)
            shadow_tags_write(slice->shadow, &visit->access, packet->bytes, policy, allocation);
        else
            shadow_tags_read(slice->shadow, &visit->access,
                             is_counted ? TALLY_ROW(slice->tally, packet->launch, CURVE, 0)
                                        : nullptr);
    }
}

/* A sector is counted once, by the slice that serves it: a far sector that is passed on, at home.
 */
static void count_sectors(struct slice *slice, const struct visit *visit, uint64_t *counters)
{
    const struct packet *packet = visit->packet;
    const struct cache_outcome *outcome = &visit->outcome;
    unsigned wanted = (unsigned)packet->wanted
                      << cache_sector_offset(&slice->spec->cache, packet->address);
    unsigned hits = count_bits(outcome->hits & wanted);
    unsigned merged = count_bits(outcome->merged & wanted);
    unsigned misses = visit->is_home ? count_bits(outcome->misses & wanted) : 0;
    if (packet->kind == PACKET_WRITE) {
        hits = visit->is_home ? hits : 0;
        counters[L2_WRITE_SECTORS] += hits + misses;
        counters[L2_WRITE_HITS] += hits;
        counters[L2_WRITE_MISSES] += misses;
    } else {
        uint64_t *of_kind = counters + (is_atomic(packet) ? L2_ATOMIC_SECTORS : L2_READ_SECTORS);
        of_kind[0] += hits + merged + misses;
        of_kind[L2_READ_HITS - L2_READ_SECTORS] += hits;
        of_kind[L2_READ_MERGED - L2_READ_SECTORS] += merged;
        of_kind[L2_READ_MISSES - L2_READ_SECTORS] += misses;
    }
    if (packet->space == SPACE_LOCAL) {
        counters[L2_LOCAL_SECTORS] += hits + merged + misses;
        if (packet->kind == PACKET_READ) {
            counters[L2_LOCAL_READ_SECTORS] += hits + merged + misses;
            counters[L2_LOCAL_READ_HITS] += hits;
            counters[L2_LOCAL_READ_MERGED] += merged;
        } else if (packet->kind == PACKET_WRITE) {
            counters[L2_LOCAL_WRITE_HITS] += hits;
        }
    }
    if (!visit->is_home)
        return;
    struct first_touches first =
        footprint_touch(&slice->footprint, visit->home.address.in_slice, packet->wanted,
                        slice->tally->records[packet->launch]->facts.row);
    counters[L2_FOOTPRINT_SECTORS] += first.in_kernel;
    counters[L2_COMPULSORY_MISSES] += packet->kind == PACKET_READ ? first.in_run : 0;
}

static void count_visit(struct slice *slice, const struct visit *visit, uint64_t core_now)
{
    const struct slice_spec *spec = slice->spec;
    const struct packet *packet = visit->packet;
    uint64_t *counters = TALLY_ROW(slice->tally, packet->launch, L2, slice->index);
    unsigned sectors = count_bits(packet->sectors);
    count_sectors(slice, visit, counters);
    if (LIKELY(is_from_sm(slice, packet))) {
        counters[L2_READ_REQUESTS + min_of(packet->kind, PACKET_ATOMIC)]++;
        timeline_at(&slice->tally->timeline, core_now)[TIMELINE_L2_SECTORS] += sectors;
    } else {
        counters[L2_REMOTE_SECTORS_SERVED] += sectors;
    }

    uint64_t busy = spec->busy_cycles[sectors];
    if (!visit->is_home && visit->verdict == CACHE_BYPASSED)
        busy = 1;
    else if (is_atomic(packet))
        busy = max_of(busy, (uint64_t)sectors * spec->atomic_interval);
    counters[L2_BUSY_CYCLES] += busy;
    slice->state.free_at = visit->now + busy;
}

/* False if the request has to wait for an errand to come back. */
static bool look_up(struct slice *slice, const struct packet *packet, uint64_t now)
{
    const struct slice_spec *spec = slice->spec;
    if (slice->state.dram_sectors >= spec->dram_outstanding)
        return false;
    uint64_t core_now = edge_before(spec->to_core, now);
    struct visit visit;
    visit.packet = packet;
    visit.times = (struct lookup_times){(uint32_t)edge_before(spec->to_core, packet->time),
                                        (uint32_t)core_now};
    visit.home = home_of(slice, packet->address);
    visit.is_home = visit.home.slice == slice->index;
    visit.access = slice_access(spec, packet->address, &visit.home, packet->sectors, packet->pc);
    visit.now = now;
    visit.outcome = (struct cache_outcome){};
    consult_cache(slice, &visit);
    if (visit.verdict == CACHE_STALLED)
        return false;

    count_visit(slice, &visit, core_now);
    if (packet->kind == PACKET_WRITE)
        serve_write(slice, &visit);
    else
        serve_read(slice, &visit);
    return true;
}

/* Keeps the host's cache a few requests ahead. */
static void foresee_lookups(struct slice *slice)
{
    enum { AHEAD = 3 };
    const struct ring *queue = &slice->inputs[FROM_SMS];
    for (; slice->foreseen < min_of(ring_count(queue), AHEAD); slice->foreseen++) {
        const struct packet *packet =
            ring_item(queue, queue->head + slice->foreseen, sizeof *packet);
        struct home home = home_of(slice, packet->address);
        uint64_t line_number = slice_access(slice->spec, 0, &home, 0, 0).line_number;
        cache_foresee_access(&slice->cache, line_number);
        if (UNLIKELY(slice->shadow))
            shadow_tags_foresee(slice->shadow, line_number);
        __builtin_prefetch(ring_item(queue, queue->head + slice->foreseen + AHEAD, sizeof *packet));
    }
}

static uint64_t next_lookup(const struct slice *slice, enum slice_input input)
{
    if (slice->state.is_stalled[input])
        return NEVER;
    return max_of(RING_NEXT_TIME(&slice->inputs[input], struct packet), slice->state.free_at);
}

uint64_t slice_next_event(const struct slice *slice)
{
    return min_of(min_of(next_lookup(slice, FROM_SMS), next_lookup(slice, FROM_FAR_SLICES)),
                  min_of(RING_NEXT_TIME(&slice->dram->replies, struct dram_reply),
                         RING_NEXT_TIME(&slice->far_replies, struct packet)));
}

FOR_EACH_CPU static void run_events(struct slice *slice, uint64_t end)
{
    for (uint64_t now; (now = slice_next_event(slice)) < end;) {
        finish_errands(slice, now);
        for (unsigned input = 0; input < SLICE_INPUTS; input++) {
            if (next_lookup(slice, input) > now)
                continue;
            if (!look_up(slice, RING_FRONT(&slice->inputs[input], struct packet), now)) {
                slice->state.is_stalled[input] = true;
                continue;
            }
            ring_pop(&slice->inputs[input]);
            slice->foreseen -= input == FROM_SMS;
            foresee_lookups(slice);
        }
        /* A request that has waited is not looked up in the past. */
        slice->state.free_at = max_of(slice->state.free_at, now + 1);
    }
}

void slice_run(struct slice *slice, uint64_t end)
{
    foresee_lookups(slice);
    errands_foresee(slice, end);
    run_events(slice, end);
}
