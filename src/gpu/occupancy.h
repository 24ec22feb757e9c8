/* What a kernel's blocks take of an SM, and how many fit. */
#pragma once

#include "stats/record.h"

struct occupancy {
    uint32_t warps, registers, shared_bytes; /* of one block */
    uint32_t blocks_per_sm;
    enum occupancy_limit limit;
    uint32_t shared_capacity; /* of an SM that is set up for this kernel */
    uint32_t l1_ways;
};

/* Fails, naming the kernel, its need and the limit, if not even one block, or one cluster of them,
 * fits. */
bool occupancy_of(const struct config *config, const struct trace_kernel *kernel,
                  struct occupancy *occupancy, struct error *error);
