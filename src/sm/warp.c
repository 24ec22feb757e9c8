/* The life of warps and blocks, from their start to their end. */
#include "sm/warp.h"

#include "sm/spin_wait.h"
#include "sm/synchronise.h"

bool warp_refill(struct sm *sm, unsigned index)
{
    struct warp_cursor *cursor = &sm->warps[index].cursor;
    struct error error;
    if (cursor->step && !cursor_next_chunk(cursor, &error))
        sm_commons_note_error(sm->commons, sm->state.now, sm->index, &error);
    else if (cursor->step != cursor->end)
        return true;
    cursor_close(cursor);
    sm->state.issuing &= ~bit_at(index);
    sm->state.view.runnable &= ~bit_at(index);
    barriers_excuse_warp(sm, index);
    warp_end_if_done(sm, index);
    return false;
}

static void fetch(struct sm *sm, unsigned index)
{
    const struct sm_spec *spec = &sm->commons->spec;
    struct warp *warp = &sm->warps[index];
    uint32_t number = warp->next->traced->pc / (uint32_t)spec->config->fetch_piece;
    uint32_t kernel = warp->launch->kernel_index + 1;
    struct code_piece *piece = &sm->code[(number + scramble(kernel)) % CODE_PIECES];
    if (piece->kernel != kernel || piece->number != number) {
        /* The first instruction goes on to miss the kernel's parameters in the constant cache. */
        uint64_t misses = number == 0 ? 2 : 1;
        *piece =
            (struct code_piece){sm->state.now + misses * spec->cold_miss_cycles, kernel, number};
    }
    warp->state.earliest = max_of(warp->state.earliest, stamp(piece->ready, STALL_FETCH));
}

bool warp_prepare(struct sm *sm, unsigned index)
{
    struct warp *warp = &sm->warps[index];
    while (warp->next->prelude == PRELUDE_MARKER) {
        spin_wait_pass_marker(sm, index);
        if (warp->cursor.step == warp->cursor.end && !warp_refill(sm, index))
            return false;
        warp->next = &warp->code[warp->cursor.step->instruction];
    }
    if (warp->next->prelude == PRELUDE_FETCH)
        fetch(sm, index);
    return true;
}

void warp_hold(struct sm *sm, unsigned index, enum hold hold)
{
    sm->warps[index].state.hold = hold;
    sm->state.held |= bit_at(index);
    sm->state.view.runnable &= ~bit_at(index);
}

void warp_release(struct sm *sm, unsigned index, uint64_t earliest)
{
    struct warp_state *warp = &sm->warps[index].state;
    warp->hold = HOLD_NONE;
    warp->earliest = max_of(warp->earliest, earliest);
    sm->state.held &= ~bit_at(index);
    sm->state.view.runnable |= bit_at(index);
    warp_advance(sm, index);
}

void warp_deliver(struct sm *sm, unsigned index, unsigned row, uint64_t ready)
{
    sm->scoreboard[row][index] = ready;
    sm->warps[index].state.drained = max_of(sm->warps[index].state.drained, ready);
    if (sm->state.awaiting_data & bit_at(index)) {
        sm->state.awaiting_data &= ~bit_at(index);
        sm->state.view.runnable |= bit_at(index);
        warp_await_operands(sm, index);
    }
}

static const struct block *resident_block_of(const struct sm *sm, unsigned launch)
{
    FOR_EACH_BIT (slot, sm->state.blocks)
        if (sm->blocks[slot].launch == launch)
            return &sm->blocks[slot];
    return nullptr;
}

static void count_warp_end(struct sm *sm, unsigned index, uint64_t end)
{
    const struct warp *warp = &sm->warps[index];
    struct block *block = &sm->blocks[warp->state.block];
    warp->counters[SM_WARP_CYCLES] += end - block->start;
    block->end = max_of(block->end, end);
    block->unfinished_warps &= ~bit_at(index);
    if (block->unfinished_warps)
        return;
    sm->state.blocks &= ~bit_at(warp->state.block);
    if (!resident_block_of(sm, block->launch) && block->end > block->active_since) {
        warp->counters[SM_ACTIVE_CYCLES] += block->end - block->active_since;
        sm->state.active_until = max_of(sm->state.active_until, block->end);
    }
}

void warp_end_if_done(struct sm *sm, unsigned index)
{
    const struct warp_state *warp = &sm->warps[index].state;
    const struct block *block = &sm->blocks[warp->block];
    if ((sm->state.issuing | ~block->unfinished_warps) & bit_at(index) || warp->accesses)
        return;
    count_warp_end(sm, index,
                   max_of(stamp_cycle(max_of(warp->drained, warp->earliest)), sm->state.now + 1));
    timeline_at(&sm->commons->tally->timeline, sm->state.now)[TIMELINE_WARPS_ENDED]++;
    if (!block->unfinished_warps)
        *BUFFER_PUSH(&sm->commons->ended_blocks, struct block_end) =
            (struct block_end){block->end, block->warps, sm->index, block->launch};
}

void sm_count_unfinished(struct sm *sm, uint64_t cycle)
{
    FOR_EACH_BIT (index, sm->state.issuing)
        cursor_close(&sm->warps[index].cursor);
    FOR_EACH_BIT (slot, sm->state.blocks)
        FOR_EACH_BIT (index, sm->blocks[slot].unfinished_warps)
            count_warp_end(sm, (unsigned)index, cycle);
}

/* A new warp did not cause the silence before it: that belongs to a warp which was waiting. */
static void settle_stalls(struct sm *sm, struct sub_core *sub_core)
{
    uint64_t waiting = sm->state.issuing & sub_core->warps;
    if (waiting) {
        const struct warp *warp = &sm->warps[schedule_oldest(waiting, &sm->state.view, nullptr)];
        uint64_t since = max_of(sub_core->next_slot, sm->blocks[warp->state.block].start);
        charge_stall(warp, warp_stall_reason(sm, warp), sm->state.now - since);
    }
    sub_core->next_slot = sm->state.now;
}

static void start_warp(struct sm *sm, unsigned index, const struct block_start *start,
                       const struct warp_cursor *cursor, uint64_t time)
{
    sm_seat_warp(sm, index, start->launch, cursor);
    sm->warps[index].state.earliest = stamp(time, STALL_FETCH);
    sm->warps[index].state.block = (uint8_t)lowest_bit(start->warps);
    sm->state.view.age[index] = sm->state.warp_sequence++;
    warp_advance(sm, index);
}

static void start_block(struct sm *sm, const struct block_start *start)
{
    struct sm_commons *commons = sm->commons;
    struct sm_state *state = &sm->state;
    sm_grow_scoreboard(sm, commons->launches[start->launch]->scoreboard_rows);
    if (start->empties_l1)
        cache_resize(&sm->l1, start->l1_ways);
    for (unsigned i = 0; i < commons->spec.sub_cores.value; i++)
        if (state->sub_cores[i].warps & start->warps)
            settle_stalls(sm, &state->sub_cores[i]);

    const struct block *sibling = resident_block_of(sm, start->launch);
    unsigned slot = lowest_bit(start->warps), warps = count_bits(start->warps);
    sm->blocks[slot] = (struct block){
        .index = start->block,
        .warps = start->warps,
        .unfinished_warps = start->warps,
        .start = state->now,
        .active_since = sibling ? sibling->active_since : max_of(state->now, state->active_until),
        .launch = start->launch,
    };
    state->blocks |= bit_at(slot);
    state->issuing |= start->warps;
    state->view.runnable |= start->warps;
    TALLY_ROW(commons->tally, start->launch, SM, sm->index)[SM_BLOCKS]++;
    timeline_at(&commons->tally->timeline, state->now)[TIMELINE_WARPS_STARTED] += warps;

    struct warp_cursor cursors[MAX_WARPS];
    struct error error;
    if (!cursors_open_block(commons->trace, commons->launches[start->launch]->kernel_index,
                            start->block, cursors, &error)) {
        sm_commons_note_error(sm->commons, sm->state.now, sm->index, &error);
        memset(cursors, 0, sizeof cursors);
    }
    uint64_t started = 0, interval = commons->spec.config->dispatch_warp_interval;
    FOR_EACH_BIT (index, start->warps) {
        start_warp(sm, (unsigned)index, start, &cursors[started], state->now + started * interval);
        started++;
    }
}

void sm_take_blocks(struct sm *sm)
{
    for (; RING_NEXT_TIME(&sm->starts, struct block_start) <= sm->state.now; ring_pop(&sm->starts))
        start_block(sm, RING_FRONT(&sm->starts, struct block_start));
}
