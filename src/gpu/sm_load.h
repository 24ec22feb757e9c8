/* What is in use on an SM, as the dispatcher knows it. */
#pragma once

#include "gpu/occupancy.h"
#include "sm/sm.h"

/* All zeros is an SM that has never had a block. */
struct sm_load {
    uint64_t warps;
    uint64_t next_start;
    uint32_t blocks, registers, shared_bytes;
    /* An empty SM is set up for the kernel that comes to it, and stays so until it is empty again.
     */
    uint32_t shared_capacity, l1_ways;
    uint32_t row;
};

/* Kernels are named by their rows. */
bool sm_load_has_room(const struct sm_load *load, const struct config *config,
                      const struct occupancy *kernel, uint32_t row);
/* Returns the block's start, without its number or launch. */
struct block_start sm_load_add(struct sm_load *load, const struct config *config,
                               const struct occupancy *kernel, uint32_t row, uint64_t now);
void sm_load_remove(struct sm_load *load, const struct occupancy *kernel, uint64_t warps);
