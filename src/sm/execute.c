#include "sm/execute.h"

#include "sm/lsu.h"
#include "sm/operands.h"
#include "sm/synchronise.h"
#include "sm/warp.h"

/* True if it has left the warp held or at its next instruction. */
static bool synchronise(struct sm *sm, unsigned warp, const struct trace_instruction *instruction,
                        uint64_t value)
{
    switch (instruction->action) {
    case ACTION_BARRIER:
    case ACTION_BARRIER_ARRIVE:
        barrier_arrive(
            sm, warp,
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
    struct warp *issuing = &sm->warps[warp];
    const struct trace_instruction *instruction =
        &issuing->launch->instructions[issuing->next->index];
    struct operands operands = operands_take(&issuing->cursor, instruction);
    if (operands.access.mask && instruction->action >= ACTION_LOAD &&
        instruction->action <= ACTION_COPY)
        lsu_issue(sm, sub_core, warp, instruction, &operands.access);
    issuing->counters[SM_CONSTANT_LOADS] += mask && instruction->space == SPACE_CONSTANT;
    if (!mask || !synchronise(sm, warp, instruction, operands.value))
        warp_advance(sm, warp);
}
