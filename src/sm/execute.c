#include "sm/execute.h"

#include "sm/cluster_barrier.h"
#include "sm/dsm.h"
#include "sm/group_mma.h"
#include "sm/mbarrier.h"
#include "sm/synchronise.h"
#include "sm/tma.h"
#include "sm/warp.h"

static void transfer(struct sm *sm, unsigned warp, const struct trace_instruction *instruction,
                     const struct operands *operands)
{
    if (operands->transfer) {
        struct bulk_transfer traced = operands_transfer(operands);
        tma_issue(sm, warp, instruction, &traced);
    } else {
        warp_advance(sm, warp);
    }
}

/* For anything but a load, store, atomic or copy. */
static void act(struct sm *sm, struct sub_core *sub_core, unsigned warp,
                const struct trace_instruction *instruction, const struct operands *operands)
{
    uint64_t immediate = (uint64_t)instruction->immediate[0];
    switch (instruction->action) {
    case ACTION_BARRIER:
    case ACTION_BARRIER_ARRIVE:
        barrier_arrive(sm, warp, (unsigned)(instruction->has_value ? operands->value : immediate),
                       (uint32_t)instruction->immediate[1], instruction->action == ACTION_BARRIER);
        break;
    case ACTION_FENCE:
        fence_begin(sm, warp);
        break;
    case ACTION_COMMIT_COPIES:
    case ACTION_COMMIT_BULK:
        copies_commit(sm, warp);
        break;
    case ACTION_WAIT_GROUPS:
        copies_await(sm, warp, immediate);
        break;
    case ACTION_GROUP_MMA:
        group_mma_issue(sm, sub_core, warp, instruction);
        break;
    case ACTION_WAIT_MMA:
        group_mma_await(sm, warp, immediate);
        break;
    case ACTION_BULK_LOAD:
    case ACTION_BULK_STORE:
    case ACTION_BULK_OTHER:
        transfer(sm, warp, instruction, operands);
        break;
    case ACTION_MBARRIER:
        mbarrier_execute(sm, warp, instruction, operands);
        break;
    case ACTION_CLUSTER_ARRIVE:
        cluster_barrier_arrive(sm, warp);
        break;
    case ACTION_CLUSTER_WAIT:
        cluster_barrier_wait(sm, warp);
        break;
    case ACTION_REMOTE_STORE:
        dsm_store_async(sm, warp, &operands->access);
        break;
    default:
        warp_advance(sm, warp);
    }
}

void execute(struct sm *sm, struct sub_core *sub_core, unsigned warp, uint32_t mask)
{
    struct warp *issuing = &sm->warps[warp];
    const struct trace_instruction *instruction = issuing->next->traced;
    struct operands operands = operands_take(&issuing->cursor, instruction);
    if (mask && instruction->action > ACTION_COPY) {
        act(sm, sub_core, warp, instruction, &operands);
        return;
    }
    if (operands.access.mask && instruction->action != ACTION_COMPUTE &&
        !(UNLIKELY(sm->hopper) && dsm_issue(sm, warp, instruction, &operands.access)))
        lsu_issue(sm, sub_core, warp, instruction, &operands.access);
    issuing->counters[SM_CONSTANT_LOADS] += mask && instruction->space == SPACE_CONSTANT;
    warp_advance(sm, warp);
}
