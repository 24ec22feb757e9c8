/* Deals tasks to ranks as they become free, and brings the outcomes to rank 0. */
#pragma once

#include "comm/comm.h"
#include "sweep/workers.h"

struct task {
    uint32_t id;
    double cost; /* in any one measure; 0 for next to nothing */
};

struct deal {
    struct buffer tasks; /* only rank 0's list counts */
    const char *folder;  /* one that all ranks can write in */
    void *outcomes;      /* where the tasks leave them, by id */
    size_t outcome_size;
};

/* Collective. Does `work` for each task, the costliest first, so that no long one is left for
 * last, and frees the list. False if any rank was interrupted. */
bool deal_and_work(struct deal *deal, const struct work *work, struct comm *comm,
                   struct error *error);
