/* The barrier of a thread-block cluster. Each block tells the others how often all of its warps
 * have arrived, and a warp waits until every block has caught up with its own arrivals. */
#pragma once

#include "sm/sm.h"

/* Both leave the warp held or at its next instruction. */
void cluster_barrier_arrive(struct sm *sm, unsigned warp);
void cluster_barrier_wait(struct sm *sm, unsigned warp);

/* For when a warp of the block has ended, and so counts as having arrived for good. */
void cluster_barrier_review(struct sm *sm, unsigned slot);
void cluster_barrier_take(struct sm *sm, unsigned slot, unsigned rank, uint32_t arrivals);

/* The first block that the warp would have to wait for, or the cluster's size. */
unsigned cluster_barrier_laggard(const struct sm *sm, unsigned warp);
