#include "sm/lsu.h"

#include "sm/synchronise.h"
#include "sm/warp.h"

/* The order of the counters that come in threes. */
enum direction { LOADS, STORES, ATOMICS };

static enum direction direction_of(enum action action)
{
    return (enum direction)min_of(packet_kind_of(action), ATOMICS);
}

/* Returns the cycle at which the instruction's first pass starts. */
static uint64_t occupy(struct sm *sm, const struct warp *warp, uint64_t passes)
{
    uint64_t start = max_of(sm->state.now, sm->state.lsu_free);
    uint64_t busy = max_of(passes, sm->commons->spec.config->lsu_interval);
    sm->state.lsu_free = start + busy;
    warp->counters[SM_LSU_BUSY_CYCLES] += busy;
    return start;
}

/* Nothing can hold up shared memory, so its timing is known at issue. */
static void issue_shared(struct sm *sm, struct sub_core *sub_core, unsigned index,
                         enum direction direction, const struct warp_access *access)
{
    const struct config *config = sm->commons->spec.config;
    struct warp *warp = &sm->warps[index];
    struct bank_cost cost = bank_memo_look_up(&sm->commons->bank_memo, access, direction == ATOMICS,
                                              (unsigned)config->shared_banks);
    uint64_t passes = cost.passes;
    if (!config->shared_wide_accesses && access->width > WORD_BYTES)
        passes = max_of(cost.words / WARP_LANES, 1) + cost.conflicts;
    uint64_t start = occupy(sm, warp, passes);
    uint64_t done = stamp(start + passes - 1 + config->shared_latency, STALL_SHARED);
    sm->scoreboard[warp->next->result][index] = done;
    warp->state.drained = max_of(warp->state.drained, done);

    uint32_t turn = sub_core->shared_turn;
    sub_core->shared_starts[turn] = start;
    sub_core->shared_turn = turn = turn + 1 < config->lsu_queue ? turn + 1 : 0;
    sub_core->pipe_free[PIPE_SHARED_MEMORY] =
        stamp(max_of(sub_core->shared_starts[turn], sm->state.now) + 1, STALL_LSU);

    warp->counters[SM_SHARED_LOADS + direction]++;
    warp->counters[SM_SHARED_LOAD_BYTES + direction] += (uint64_t)cost.words * WORD_BYTES;
    warp->counters[SM_SHARED_PASSES] += passes;
    if (cost.conflicts) {
        warp->counters[SM_SHARED_LOAD_CONFLICTS + direction] += cost.conflicts;
        warp->counters[SM_SHARED_BANK_CONFLICTS] += cost.conflicts;
        warp->next->counters[INSTRUCTION_SHARED_CONFLICTS] += cost.conflicts;
    }
}

/* The constant cache gives one address to a warp at a time. */
static void issue_constant(struct sm *sm, struct sub_core *sub_core, unsigned index,
                           const struct warp_access *access)
{
    struct warp *warp = &sm->warps[index];
    uint64_t distinct = 0;
    for (unsigned lane = 0; lane < count_bits(access->mask); lane++) {
        unsigned same = 0;
        while (lane_address(&access->addresses, same) != lane_address(&access->addresses, lane))
            same++;
        distinct += same == lane;
    }
    uint64_t replays = stamp((distinct - 1) * stamp_cycle(warp->next->pipe_delay), 0);
    sub_core->pipe_free[warp->next->pipe] += replays;
    warp_deliver(sm, index, warp->next->result,
                 sm->scoreboard[warp->next->result][index] + replays);
}

/* The L1's banks, as one instruction's sectors go through them in order. */
struct bank_passes {
    uint64_t taken; /* in the current pass */
    uint32_t count;
};

static void pass_through_banks(struct bank_passes *passes, struct divisor banks, uint64_t address,
                               uint8_t sectors)
{
    unsigned first = divide(address / SECTOR_BYTES, banks).remainder;
    if (LIKELY(first + GRANULE_SECTORS <= banks.value && !(passes->taken >> first & sectors))) {
        passes->taken |= (uint64_t)sectors << first;
        return;
    }
    FOR_EACH_BIT (sector, sectors) {
        uint64_t bank = bit_at(divide(first + sector, banks).remainder);
        if (passes->taken & bank) {
            passes->count++;
            passes->taken = 0;
        }
        passes->taken |= bank;
    }
}

static void count_request(const struct warp *warp, enum space space, enum direction direction,
                          uint64_t sectors, uint64_t conflicts)
{
    if (space == SPACE_TEXTURE && direction == LOADS) {
        warp->counters[SM_TEXTURE_LOADS]++;
        warp->counters[SM_TEXTURE_READ_SECTORS] += sectors;
    } else if (space == SPACE_LOCAL && direction != ATOMICS) {
        warp->counters[SM_LOCAL_LOADS + direction]++;
        warp->counters[SM_LOCAL_READ_SECTORS + direction] += sectors;
    } else {
        warp->counters[SM_GLOBAL_LOADS + direction]++;
        warp->counters[SM_GLOBAL_READ_SECTORS + direction] += sectors;
    }
    warp->counters[SM_L1_BANK_CONFLICTS] += conflicts;
    uint64_t *counters = warp->next->counters;
    counters[INSTRUCTION_SECTORS] += sectors;
    counters[INSTRUCTION_L1_CONFLICTS] += conflicts;
}

static void queue_accesses(struct sm *sm, const struct warp *warp, uint32_t instruction,
                           const struct granules *granules)
{
    const struct sm_spec *spec = &sm->commons->spec;
    const struct memory_instruction *parent =
        POOL_AT(&sm->memory_instructions, struct memory_instruction, instruction);
    uint64_t start = max_of(sm->state.now, sm->state.lsu_free), sectors = 0;
    struct bank_passes passes = {.count = 1};
    for (uint32_t i = 0, passes_before = 0; i < granules->count; i++) {
        const struct granule *granule = &granules->items[i];
        uint32_t index = POOL_TAKE(&sm->accesses, struct access);
        struct access *access = POOL_AT(&sm->accesses, struct access, index);
        *access = (struct access){
            .address = granule->address,
            .id = request_id(sm->index, ++sm->state.access_sequence),
            .instruction = instruction,
            .sectors = granule_sectors(granule),
        };
        for (unsigned sector = 0; sector < GRANULE_SECTORS; sector++)
            access->bytes[sector] = granule_sector_bytes(granule, sector);
        sectors += count_bits(access->sectors);
        pass_through_banks(&passes, spec->l1_banks, access->address, access->sectors);
        *RING_PUSH(&sm->l1_queue, struct queued_access) = (struct queued_access){
            .time = start + passes.count - 1,
            .access = index,
            .passes = (uint16_t)(passes.count - passes_before),
            .is_last = i + 1 == granules->count,
        };
        passes_before = passes.count;
    }
    occupy(sm, warp, passes.count);
    uint64_t fewest = divide(sectors + spec->l1_banks.value - 1, spec->l1_banks).quotient;
    count_request(warp, parent->space, direction_of(parent->action), sectors,
                  passes.count - fewest);
    if (!sm->state.l1_is_stalled)
        sm->state.next_lookup = min_of(sm->state.next_lookup, start);
}

static void issue_to_l1(struct sm *sm, struct sub_core *sub_core, unsigned index, enum space space,
                        const struct trace_instruction *traced, const struct warp_access *access)
{
    const struct sm_spec *spec = &sm->commons->spec;
    struct warp *warp = &sm->warps[index];
    struct granules granules;
    if (space == SPACE_LOCAL)
        coalesce_local(access, (uint64_t)sm->index * MAX_WARPS + index, spec->granule_bytes,
                       &granules);
    else
        coalesce(access, spec->granule_bytes, &granules);

    uint32_t instruction = POOL_TAKE(&sm->memory_instructions, struct memory_instruction);
    *POOL_AT(&sm->memory_instructions, struct memory_instruction,
             instruction) = (struct memory_instruction){
        .unfinished = granules.count,
        .pc = traced->pc,
        .id = request_id(FIRST_INSTRUCTION_MAKER + sm->index, ++sm->state.instruction_sequence),
        .issued = sm->state.now,
        .done = sm->state.now + stamp_cycle(warp->next->result_delay),
        .launch = warp->launch->slot,
        .result = warp->next->result,
        .warp = (uint8_t)index,
        .action = (uint8_t)traced->action,
        .space = (uint8_t)space,
        .copy_group = traced->action == ACTION_COPY ? copy_begin(sm, index) : 0,
        .skips_l1 = traced->skips_l1 || (traced->is_volatile && !spec->config->l1_caches_volatile),
    };
    warp->state.accesses++;
    sm->scoreboard[warp->next->result][index] = STAMP_UNKNOWN | STALL_MEMORY;
    if (++sub_core->queued_for_l1 >= spec->config->lsu_queue)
        sub_core->pipe_free[PIPE_L1] = STAMP_UNKNOWN | STALL_LSU;
    queue_accesses(sm, warp, instruction, &granules);
}

void lsu_issue(struct sm *sm, struct sub_core *sub_core, unsigned warp,
               const struct trace_instruction *instruction, const struct warp_access *access)
{
    enum space space =
        space_of_access(instruction, sm->warps[warp].launch->kernel, access->addresses.base);
    if (space == SPACE_SHARED)
        issue_shared(sm, sub_core, warp, direction_of(instruction->action), access);
    else if (space == SPACE_CONSTANT)
        issue_constant(sm, sub_core, warp, access);
    else
        issue_to_l1(sm, sub_core, warp, space, instruction, access);
}

void lsu_leave_queue(struct sm *sm, unsigned warp)
{
    struct sub_core *sub_core = sm->warps[warp].sub_core;
    if (--sub_core->queued_for_l1 >= sm->commons->spec.config->lsu_queue ||
        sub_core->pipe_free[PIPE_L1] < STAMP_UNKNOWN)
        return;
    sub_core->pipe_free[PIPE_L1] = stamp(sm->state.now + 1, STALL_LSU);
    uint64_t waiting = sm->state.awaiting_lsu & sub_core->warps;
    sm->state.awaiting_lsu &= ~waiting;
    warps_sleep(&sm->state, waiting, sm->state.now + 1);
}

void lsu_finish_access(struct sm *sm, uint32_t instruction, uint64_t done)
{
    struct memory_instruction *running =
        POOL_AT(&sm->memory_instructions, struct memory_instruction, instruction);
    running->done = max_of(running->done, done);
    if (--running->unfinished)
        return;
    struct memory_instruction finished = *running;
    POOL_GIVE_BACK(&sm->memory_instructions, struct memory_instruction, instruction);
    if (finished.action == ACTION_COPY)
        copy_end(sm, &finished);
    warp_deliver(sm, finished.warp, finished.result, stamp(finished.done, STALL_MEMORY));
    access_end(sm, finished.warp);
}
