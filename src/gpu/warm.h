/* Changes to the L2 that take no time and are counted in no kernel. Each takes a struct gpu. */
#pragma once

#include <stdint.h>

void warm_with_copy(void *context, uint64_t address, uint64_t bytes);
/* Leaves what a kernel's global accesses touch in the L2, a block at a time. */
void warm_with_kernel(void *context, uint32_t kernel);
void empty_l2(void *context);
