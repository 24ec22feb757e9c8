/* Warpgroup matrix instructions. Each warp's share queues for its sub-core's tensor pipe, and the
 * warp goes on until it waits for a group of them. */
#pragma once

#include "sm/sm.h"

/* Both leave the warp at its next instruction. */
void group_mma_issue(struct sm *sm, struct sub_core *sub_core, unsigned warp,
                     const struct trace_instruction *instruction);
void group_mma_await(struct sm *sm, unsigned warp, uint64_t allowed_groups);
