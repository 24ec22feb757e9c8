/* The state of an SM's mbarriers, TMA engine, warpgroup MMAs and link to other SMs. It is made when
 * a kernel first needs it, so other kernels pay nothing. */
#pragma once

#include "sm/lsu.h"
#include "sm/tma.h"

enum { MMA_GROUPS = 8, MAX_MMA_QUEUE = 16 };

/* Where the blocks of a thread-block cluster run, by their rank in it. */
struct block_cluster {
    uint64_t id; /* unique in the run, from 1 */
    uint32_t rank;
    uint16_t sms[MAX_CLUSTER_BLOCKS];
    uint8_t slots[MAX_CLUSTER_BLOCKS];
};

struct hopper_warp {
    uint64_t asleep_since; /* at an mbarrier */
    uint32_t mbarrier;     /* its offset */
    uint32_t cluster_arrivals;
    uint32_t transfers; /* under way */
    bool is_spinning;   /* between the markers of a polling loop */
    bool is_retrying;   /* its last phase check is followed by the same again */
    uint64_t mma_groups;
    uint64_t last_mma_done, mma_group_done[MMA_GROUPS];
};

struct hopper_block {
    struct block_cluster cluster;
    uint32_t cluster_arrivals[MAX_CLUSTER_BLOCKS]; /* that each rank has announced */
    bool omits_own_rank; /* in its addresses, going by those at which it initialised mbarriers */
};

struct mma_queue {
    uint64_t free_at;
    uint64_t count, starts[MAX_MMA_QUEUE];
};

struct hopper {
    struct buffer mbarriers[MAX_WARPS]; /* of each block: struct mbarrier, by rising offset */
    struct buffer copy_signals;         /* struct copy_signal */
    struct ring messages;               /* packets from other SMs, with times in core cycles */
    struct pool remote_accesses;
    struct tma tma;
    struct {
        struct port link;
        uint64_t doubtful_waiters, next_doubt; /* see spin_wait.c */
        struct mma_queue mma_queues[MAX_SUB_CORES];
        struct hopper_block blocks[MAX_WARPS];
        struct hopper_warp warps[MAX_WARPS];
    } state;
};

/* Makes it, if the SM has none yet. */
struct hopper *hopper_of(struct sm *sm);
void hopper_free(struct hopper *hopper);
void hopper_archive(struct sm *sm, struct archive *archive);

/* Readies the slots of a block that is yet to start. `cluster` is nullptr for one on its own. */
void hopper_admit_block(struct sm *sm, uint64_t warps, const struct block_cluster *cluster);
/* A warp has issued its last instruction. */
void hopper_excuse_warp(struct sm *sm, unsigned warp);

/* Takes a packet off the network. Packets come in order of arrival. */
void hopper_receive(struct sm *sm, const struct packet *packet);
/* Does what is due at the SM's current cycle, and brings its next arrival forward to what is next.
 */
void hopper_run(struct sm *sm);

static inline struct hopper_warp *hopper_warp(struct sm *sm, unsigned warp)
{
    return &hopper_of(sm)->state.warps[warp];
}

static inline struct hopper_block *hopper_block(struct sm *sm, unsigned slot)
{
    return &hopper_of(sm)->state.blocks[slot];
}

static inline unsigned cluster_size_of(const struct sm *sm, unsigned slot)
{
    return cluster_blocks(sm->warps[slot].launch->kernel);
}
