/* SMs that share a network port. A cluster runs a window alone. */
#pragma once

#include "sm/sm.h"

struct sm_cluster {
    uint64_t next_event; /* core cycle; packets still in the inbox aside */
    struct inbox inbox;
    struct port port;
    struct sm *sms;
    uint32_t sm_count;
};

void sm_cluster_init(struct sm_cluster *cluster, struct sm_commons *commons, uint32_t index,
                     struct arena *arena);
void sm_cluster_free(struct sm_cluster *cluster);
bool sm_cluster_archive(struct sm_cluster *cluster, struct archive *archive, struct error *error);

/* `sm` is its number in the GPU. */
void sm_cluster_start_block(struct sm_cluster *cluster, uint32_t sm,
                            const struct block_start *start, const struct block_cluster *peers);
/* Does all that falls before core cycle `end`. */
void sm_cluster_run(struct sm_cluster *cluster, uint64_t end);
