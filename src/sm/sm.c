/* An SM's life outside its cycle: set-up, checkpoints, and what comes to it from outside. */
#include "sm/sm.h"

#include "config/derived.h"
#include "sm/cluster_barrier.h"
#include "sm/hopper.h"
#include "sm/l1.h"
#include "sm/mbarrier.h"

#include <inttypes.h>
#include <stdlib.h>

struct sm_spec sm_spec_of(const struct config *config)
{
#define X(name) schedule_##name,
    static warp_scheduler *const schedulers[] = {WARP_SCHEDULERS(X)};
#undef X
    uint32_t granule_bytes = granule_bytes_of(config);
    return (struct sm_spec){
        .config = config,
        .scheduler = schedulers[config->sm_scheduler],
        .sub_cores = divisor_of(config->sm_sub_cores),
        .bank_rate = bank_rate_of(config->sm_register_bank_reads),
        .dual_issues = config->sm_issue_width > 1,
        .cold_miss_cycles = (uint64_t)derive_figures(config).latency.dram_closed_row,
        .granule_bytes = granule_bytes,
        .l1.sets = divisor_of(config->l1_sets),
        .l1.ways = l1_ways_beside(config, 0),
        .l1.line_bytes = (uint32_t)config->l1_line,
        .l1.fetch_bytes = config->l1_sectored ? SECTOR_BYTES : granule_bytes,
        .l1.mshrs = (uint32_t)config->l1_mshrs,
        .l1.merges = (uint32_t)config->l1_mshr_merges,
        .l1.hash = address_hash_at(config->l1_hash),
        .l1.replacement = replacement_policy_at(config->l1_replacement),
        .l1_banks = divisor_of(config->l1_banks),
        .map = address_map_of(config),
        .to_noc = clock_ratio(config->clock_core, config->clock_noc),
        .from_noc = clock_ratio(config->clock_noc, config->clock_core),
    };
}

void sm_commons_note_error(struct sm_commons *commons, uint64_t cycle, uint32_t sm,
                           const struct error *error)
{
    uint64_t order = cycle * commons->spec.config->sm_count + sm;
    if (order < commons->error_order) {
        commons->error_order = order;
        commons->error = *error;
    }
}

uint32_t l1_ways_beside(const struct config *config, uint64_t carveout)
{
    return (uint32_t)max_of((config->l1_size - carveout) / (config->l1_sets * config->l1_line), 1);
}

void sm_init(struct sm *sm, struct sm_commons *commons, uint32_t index, struct port *port,
             struct arena *arena)
{
    const struct config *config = commons->spec.config;
    uint64_t cluster = index / config->sm_per_cluster;
    sm->commons = commons;
    sm->index = index;
    sm->port_index = (uint16_t)cluster;
    /* Parts take turns, so that a small grid is spread over all of them. */
    sm->chip = (uint16_t)(cluster % config->chip_count);
    sm->port = port;
    sm->warps = arena_take(arena, MAX_WARPS, sizeof *sm->warps);
    for (unsigned i = 0; i < MAX_SUB_CORES; i++)
        sm->sub_cores[i] = &sm->state.sub_cores[i];
    sm->copies = arena_take(arena, MAX_WARPS, sizeof *sm->copies);
    sm->blocks = arena_take(arena, MAX_WARPS, sizeof *sm->blocks);
    sm->code = arena_take(arena, CODE_PIECES, sizeof *sm->code);
    cache_init(&sm->l1, &commons->spec.l1, arena);
    sm->state.next_event = sm->state.next_arrival = sm->state.next_lookup = NEVER;
    sm->state.view.active_warps = (uint32_t)config->sm_active_warps;
    for (unsigned warp = 0; warp < MAX_WARPS; warp++)
        sm->state.sub_cores[divide(warp, commons->spec.sub_cores).remainder].warps |= bit_at(warp);
}

void sm_free(struct sm *sm)
{
    FOR_EACH_BIT (warp, sm->state.issuing)
        cursor_close(&sm->warps[warp].cursor);
    free(sm->scoreboard);
    ring_free(&sm->starts);
    ring_free(&sm->replies);
    ring_free(&sm->l1_queue);
    ring_free(&sm->write_buffer);
    pool_free(&sm->memory_instructions);
    pool_free(&sm->accesses);
    cache_free(&sm->l1);
    hopper_free(sm->hopper);
}

void sm_grow_scoreboard(struct sm *sm, uint32_t rows)
{
    if (rows <= sm->scoreboard_rows)
        return;
    auto old = sm->scoreboard;
    sm->scoreboard = allocate_lines(rows, sizeof *old);
    if (old)
        memcpy(sm->scoreboard, old, sm->scoreboard_rows * sizeof *old);
    free(old);
    sm->scoreboard_rows = rows;
}

void sm_seat_warp(struct sm *sm, unsigned index, uint16_t launch, const struct warp_cursor *cursor)
{
    const struct sm_commons *commons = sm->commons;
    sm->warps[index] = (struct warp){
        .code = commons->launches[launch]->code,
        .counters = TALLY_ROW(commons->tally, launch, SM, sm->index),
        .sub_core = sm->sub_cores[divide(index, commons->spec.sub_cores).remainder],
        .cursor = *cursor,
        .launch = commons->launches[launch],
    };
}

/* A warp's pointers are saved as its place in the trace. */
static bool archive_warp(struct sm *sm, unsigned index, struct archive *archive,
                         struct error *error)
{
    struct warp *warp = &sm->warps[index];
    ARCHIVE(archive, warp->state);
    if (!(sm->state.issuing & bit_at(index))) {
        cursor_close(&warp->cursor);
        return true;
    }
    bool is_restoring = archive_is_restoring(archive);
    uint64_t position = is_restoring ? 0 : cursor_position(&warp->cursor);
    uint32_t instruction = is_restoring ? 0 : warp->next->index;
    ARCHIVE(archive, position);
    ARCHIVE(archive, instruction);
    warp->next = &warp->code[instruction];
    return !is_restoring || cursor_seek(&warp->cursor, position, error);
}

static bool reopen_block(struct sm *sm, const struct block *block, struct error *error)
{
    struct warp_cursor cursors[MAX_WARPS], *cursor = cursors;
    const struct launch *launch = sm->commons->launches[block->launch];
    if (!cursors_open_block(sm->commons->trace, launch->kernel_index, block->index, cursors, error))
        return false;
    FOR_EACH_BIT (index, block->warps)
        sm_seat_warp(sm, (unsigned)index, block->launch, cursor++);
    return true;
}

bool sm_archive(struct sm *sm, struct archive *archive, struct error *error)
{
    ARCHIVE(archive, sm->state);
    uint32_t rows = sm->scoreboard_rows;
    ARCHIVE(archive, rows);
    sm_grow_scoreboard(sm, rows);
    archive_table(archive, sm->scoreboard, rows * sizeof *sm->scoreboard);
    archive_table(archive, sm->copies, MAX_WARPS * sizeof *sm->copies);
    archive_ring(archive, &sm->starts, sizeof(struct block_start));
    archive_ring(archive, &sm->replies, sizeof(struct packet));
    archive_ring(archive, &sm->l1_queue, sizeof(struct queued_access));
    archive_pool(archive, &sm->memory_instructions, sizeof(struct memory_instruction));
    archive_pool(archive, &sm->accesses, sizeof(struct access));
    archive_ring(archive, &sm->write_buffer, sizeof(struct waiting_write));
    archive_table(archive, sm->code, CODE_PIECES * sizeof *sm->code);
    cache_archive(&sm->l1, archive);
    hopper_archive(sm, archive);
    FOR_EACH_BIT (slot, sm->state.blocks) {
        ARCHIVE(archive, sm->blocks[slot]);
        if (archive_is_restoring(archive) && !reopen_block(sm, &sm->blocks[slot], error))
            return false;
        FOR_EACH_BIT (index, sm->blocks[slot].warps)
            if (!archive_warp(sm, (unsigned)index, archive, error))
                return false;
    }
    return true;
}

void sm_start_block(struct sm *sm, const struct block_start *start,
                    const struct block_cluster *peers)
{
    if (peers || sm->hopper)
        hopper_admit_block(sm, start->warps, peers);
    *RING_PUSH(&sm->starts, struct block_start) = *start;
    sm_expect_arrival(sm, start->time);
}

void sm_receive(struct sm *sm, const struct packet *reply, uint64_t time)
{
    struct packet *queued = RING_PUSH(&sm->replies, struct packet);
    *queued = *reply;
    queued->time = time;
    prefetch(POOL_AT(&sm->accesses, struct access, reply->token), sizeof(struct access));
    prefetch(&sm->warps[reply->warp], sizeof(struct warp));
    sm_expect_arrival(sm, time);
}

void sm_foresee(struct sm *sm, uint64_t end)
{
    l1_foresee(sm, end);
    /* Only an SM that is busy will use most of its warps and their registers. */
    uint64_t warps = sm->state.issuing;
    if (sm->recent_issues > 2 * sm->scoreboard_rows && warps) {
        prefetch(&sm->state, sizeof sm->state);
        FOR_EACH_BIT (index, sm->state.view.runnable)
            prefetch(&sm->warps[index], sizeof(struct warp));
        for (uint32_t row = 0; row < sm->scoreboard_rows; row++)
            prefetch(sm->scoreboard[row], (highest_bit(warps) + 1) * sizeof(uint64_t));
    }
    sm->recent_issues = 0;
}

/* A warp at an mbarrier is more likely the cause of a hang than one at a barrier behind it. */
static unsigned hung_warp(const struct sm *sm)
{
    FOR_EACH_BIT (index, sm->state.held)
        if (sm->warps[index].state.hold == HOLD_MBARRIER)
            return (unsigned)index;
    return lowest_bit(sm->state.held ? sm->state.held : sm->state.issuing);
}

static void describe_hold(const struct sm *sm, unsigned index, struct error *error)
{
    const struct warp_state *warp = &sm->warps[index].state;
    if (warp->hold == HOLD_BARRIER) {
        bad_input(error, "%s, for barrier %u, which only %u warps have reached", error->message,
                  warp->barrier, sm->blocks[warp->block].arrivals[warp->barrier]);
    } else if (warp->hold == HOLD_CLUSTER) {
        bad_input(error, "%s, for the cluster barrier, which the block of rank %u has not reached",
                  error->message, cluster_barrier_laggard(sm, index));
    } else if (warp->hold == HOLD_MBARRIER) {
        const struct mbarrier *barrier =
            mbarrier_find(sm, warp->block, sm->hopper->state.warps[index].mbarrier);
        bad_input(error,
                  "%s, for the mbarrier at 0x%x, which lacks %" PRId64
                  " of %u arrivals and %" PRId64 " bytes",
                  error->message, barrier->offset, barrier->pending, barrier->expected,
                  barrier->transactions);
    }
}

bool sm_describe_hang(const struct sm *sm, struct error *error)
{
    if (!sm->state.issuing)
        return false;
    unsigned index = hung_warp(sm);
    const struct warp *warp = &sm->warps[index];
    const struct block *block = &sm->blocks[warp->state.block];
    const struct trace_kernel *kernel = warp->launch->kernel;
    const struct trace_instruction *instruction = warp->next->traced;
    bad_input(error,
              "deadlock detected in kernel %" PRIu64 " (%.200s): block (%" PRIu64 ",%" PRIu64
              ",%" PRIu64 ") warp %u waits for ever at %s, PC 0x%x",
              kernel->id, kernel->name, block->index % kernel->grid[0],
              block->index / kernel->grid[0] % kernel->grid[1],
              block->index / kernel->grid[0] / kernel->grid[1],
              count_bits(block->warps & (bit_at(index) - 1)), instruction->opcode, instruction->pc);
    describe_hold(sm, index, error);
    return true;
}
