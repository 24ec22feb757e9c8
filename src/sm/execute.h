/* What an instruction does, beyond taking its pipe. */
#pragma once

#include "sm/sm.h"

/* For an instruction that is not plain. It takes the operands from the warp's cursor, and leaves
 * the warp held or at its next instruction. */
void execute(struct sm *sm, struct sub_core *sub_core, unsigned warp, uint32_t mask);
