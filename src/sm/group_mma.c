#include "sm/group_mma.h"

#include "sm/hopper.h"
#include "sm/warp.h"

/* The product is 64 x N, and a row of A or column of B has 32 bytes whatever the type. */
enum { GROUP_ROWS = 64, OPERAND_ROW_BYTES = 32, WORK_PER_COLUMN = 16 * 16 };

static bool has_a_in_registers(const struct trace_instruction *instruction)
{
    for (unsigned i = 0; i < MAX_SOURCES; i++) {
        unsigned source = instruction->sources[i];
        if (source != NO_REGISTER && source < FIRST_UNIFORM_REGISTER &&
            source != instruction->destination)
            return true;
    }
    return false;
}

/* Cycles for which shared memory delivers its operands, which bound the narrow shapes. */
static uint64_t operand_cycles(const struct config *config,
                               const struct trace_instruction *instruction)
{
    uint64_t rows = instruction->tensor_work / WORK_PER_COLUMN +
                    (has_a_in_registers(instruction) ? 0 : GROUP_ROWS);
    return divide_up(rows * OPERAND_ROW_BYTES, config->shared_banks * WORD_BYTES);
}

void group_mma_issue(struct sm *sm, struct sub_core *sub_core, unsigned warp,
                     const struct trace_instruction *instruction)
{
    const struct config *config = sm->commons->spec.config;
    struct warp *issuing = &sm->warps[warp];
    struct hopper_warp *groups = hopper_warp(sm, warp);
    struct mma_queue *queue = &sm->hopper->state.mma_queues[sub_core - sm->state.sub_cores];
    uint64_t now = sm->state.now, start = max_of(now, queue->free_at);
    queue->free_at =
        start + max_of(stamp_cycle(issuing->next->pipe_delay), operand_cycles(config, instruction));
    queue->starts[queue->count++ % config->tensor_group_queue] = start;
    uint64_t has_room = max_of(queue->starts[queue->count % config->tensor_group_queue], now) + 1;
    sub_core->pipe_free[issuing->next->pipe] = stamp(has_room, STALL_PIPE);

    /* The pipe keeps them in order, and all else must wait for their group: no register does. */
    sm->scoreboard[issuing->next->result][warp] = stamp(now, STALL_DEPENDENCY);
    groups->last_mma_done = stamp(queue->free_at + config->tensor_latency, STALL_DEPENDENCY);
    issuing->state.drained = max_of(issuing->state.drained, groups->last_mma_done);
    if (instruction->commits_group)
        groups->mma_group_done[groups->mma_groups++ % MMA_GROUPS] = groups->last_mma_done;
    warp_advance(sm, warp);
}

void group_mma_await(struct sm *sm, unsigned warp, uint64_t allowed_groups)
{
    const struct hopper_warp *groups = hopper_warp(sm, warp);
    struct warp_state *state = &sm->warps[warp].state;
    uint64_t allowed = min_of(allowed_groups, MMA_GROUPS - 1), done = 0;
    if (groups->mma_groups > allowed)
        done = groups->mma_group_done[(groups->mma_groups - 1 - allowed) % MMA_GROUPS];
    else if (!allowed) /* older tracers do not show where groups end */
        done = groups->last_mma_done;
    state->earliest = max_of(state->earliest, done);
    warp_advance(sm, warp);
}
