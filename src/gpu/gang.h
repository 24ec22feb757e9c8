/* Places the blocks of a thread-block cluster together. They keep their places until the last of
 * them has ended, as any of them may send to any other until then. */
#pragma once

#include "gpu/sm_load.h"
#include "sm/hopper.h"

struct gang {
    uint32_t unfinished, size;
    struct block_cluster cluster;
    struct block_start starts[MAX_CLUSTER_BLOCKS]; /* without their launch */
};

/* All zeros has no gangs. */
struct gangs {
    struct pool running;
    uint32_t *of_slot; /* for each SM and block slot */
    struct {
        uint64_t started;
        uint32_t next_sm; /* where the search for room begins */
    } state;
};

/* A kernel as far as placing it goes. */
struct gang_request {
    const struct trace_kernel *kernel;
    const struct occupancy *occupancy;
    uint32_t row;
    uint64_t first_block; /* those started so far */
};

void gangs_init(struct gangs *gangs, const struct config *config);
void gangs_free(struct gangs *gangs);
void gangs_archive(struct gangs *gangs, const struct config *config, struct archive *archive);

/* Adds the kernel's next cluster to the loads. nullptr if there is no room for all of it. */
struct gang *gang_place(struct gangs *gangs, struct sm_load *loads, const struct config *config,
                        const struct gang_request *request, uint64_t now);
/* True if the block was the last of its gang, whose places are then taken off the loads. */
bool gang_end_block(struct gangs *gangs, struct sm_load *loads, const struct occupancy *occupancy,
                    uint32_t sm, uint64_t warps);
