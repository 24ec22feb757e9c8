#include "sm/execute.h"

#include "sm/lsu.h"
#include "sm/synchronise.h"
#include "sm/warp.h"

/* LDSM and STSM take a row's address from each of their first lanes. */
enum { MATRIX_ROWS = 8, MATRIX_ROW_BYTES = 16 };

static struct warp_access access_of(struct warp_cursor *cursor,
                                    const struct trace_instruction *instruction, uint32_t mask)
{
    struct warp_access access = {
        .addresses = cursor_addresses(cursor, operand_stream_of(instruction), mask),
        .mask = mask,
        .width = (uint32_t)min_of(max_of(instruction->width, 1), MAX_ACCESS_WIDTH),
    };
    if (instruction->matrices) {
        access.mask &= (uint32_t)low_bits(MATRIX_ROWS * instruction->matrices);
        access.width = MATRIX_ROW_BYTES;
    }
    return access;
}

/* True if it has left the warp held or at its next instruction. */
static bool synchronise(struct sm *sm, unsigned warp, const struct trace_instruction *instruction,
                        uint64_t value)
{
    switch (instruction->action) {
    case ACTION_BARRIER:
    case ACTION_BARRIER_ARRIVE:
        barrier_arrive(sm, warp,
                       (unsigned)(instruction->has_value ? value : (uint64_t)instruction->immediate[0]),
                       (uint32_t)instruction->immediate[1], instruction->action == ACTION_BARRIER);
        return true;
    case ACTION_FENCE:
        fence_begin(sm, warp);
        return true;
    case ACTION_COMMIT_COPIES:
        copies_commit(sm, warp);
        return true;
    case ACTION_WAIT_GROUPS:
        copies_await(sm, warp, (uint64_t)instruction->immediate[0]);
        return true;
    default:
        return false;
    }
}

void execute(struct sm *sm, struct sub_core *sub_core, unsigned warp, uint32_t mask)
{
    struct warp_cursor *cursor = &sm->warps[warp].cursor;
    const struct trace_instruction *instruction =
        &sm->warps[warp].launch->instructions[sm->warps[warp].next->index];
    uint64_t value = 0;
    if (mask) {
        if (instruction->has_addresses) {
            struct warp_access access = access_of(cursor, instruction, mask);
            if (access.mask && instruction->action >= ACTION_LOAD &&
                instruction->action <= ACTION_COPY)
                lsu_issue(sm, sub_core, warp, instruction, &access);
        } else if (instruction->has_transfer) {
            cursor_transfer(cursor);
        }
        if (instruction->has_value)
            value = cursor_value(cursor, operand_stream_of(instruction));
        if (instruction->space == SPACE_CONSTANT)
            sm->warps[warp].counters[SM_CONSTANT_LOADS]++;
    }
    cursor->step++;
    if (!mask || !synchronise(sm, warp, instruction, value))
        warp_advance(sm, warp);
}
