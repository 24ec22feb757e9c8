/* Waiting at mbarriers. A trace has a polling loop once, or as often as it turned on the traced
 * GPU. Here the warp sleeps at the attempt that succeeded there, until the phase is complete. */
#pragma once

#include "sm/mbarrier.h"

static inline bool is_phase_check(const struct trace_instruction *instruction)
{
    return instruction->action == ACTION_MBARRIER &&
           (instruction->mbarrier == MBARRIER_TEST || instruction->mbarrier == MBARRIER_WAIT);
}

/* Moves the warp's cursor past the marker that is its next step. */
void spin_wait_pass_marker(struct sm *sm, unsigned warp);
/* For a phase check. It leaves the warp held or at its next instruction. */
void spin_wait_begin(struct sm *sm, unsigned warp, const struct trace_instruction *instruction,
                     const struct operands *operands);
/* The mbarrier's phase has just been completed. */
void spin_wait_wake(struct sm *sm, struct mbarrier *barrier);
/* Ends a wait that need not have succeeded on the GPU, if its block cannot go on otherwise. */
void spin_wait_review(struct sm *sm);
