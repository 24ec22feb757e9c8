/* Launches kernels and hands their blocks to SMs. It is a function of the blocks' end times alone,
 * so every rank runs the same one and there is no master. */
#pragma once

#include "gpu/agenda.h"
#include "gpu/gang.h"

/* What the dispatcher has the GPU do. */
struct dispatch_orders {
    void *gpu;
    /* Returns the kernel's slot. Its cycles are not yet known. */
    uint16_t (*launch_kernel)(void *gpu, const struct kernel_facts *facts);
    void (*start_block)(void *gpu, uint32_t sm, const struct block_start *start,
                        const struct block_cluster *peers);
    void (*end_kernel)(void *gpu, uint16_t launch, uint64_t end, bool is_cut);
    /* These three come only at the start of a window, on an idle GPU. */
    void (*copy_to_device)(void *gpu, uint64_t address, uint64_t bytes);
    void (*warm_with_kernel)(void *gpu, uint32_t kernel);
    void (*empty_l2)(void *gpu);
};

struct running_kernel {
    uint64_t stream;
    uint64_t next_block, block_count, unfinished_blocks;
    uint64_t end; /* so far */
    struct occupancy occupancy;
    uint32_t row, kernel;
    uint32_t cluster_blocks;
    uint16_t launch;
    bool is_ready;
};

struct dispatcher {
    const struct config *config;
    const struct trace *trace;
    struct dispatch_orders orders;
    struct agenda agenda;
    struct buffer queued;  /* struct kernel_facts, in list order */
    struct buffer running; /* struct running_kernel, in order of launch */
    struct sm_load *loads;
    struct gangs gangs;
    bool has_clusters; /* any of the kernels */
    struct {
        uint32_t next_command, next_row;
        uint64_t blocks_started;
        bool is_out_of_blocks; /* limit.blocks has cut the run short */
    } state;
};

/* Fails if one of the trace's kernels cannot run on this GPU. */
bool dispatcher_init(struct dispatcher *dispatcher, const struct config *config,
                     const struct trace *trace, struct dispatch_orders orders, struct error *error);
void dispatcher_free(struct dispatcher *dispatcher);
void dispatcher_archive(struct dispatcher *dispatcher, struct archive *archive);

void dispatcher_note_end(struct dispatcher *dispatcher, const struct block_end *end);
uint64_t dispatcher_next_event(const struct dispatcher *dispatcher);
/* Makes the decisions of a window, which lasts at most dispatch.latency. Returns its end, brought
 * forward if the L2 is to be touched inside it. */
uint64_t dispatcher_run(struct dispatcher *dispatcher, uint64_t now, uint64_t end);
/* Ends the running kernels at `cycle`. False if nothing was left to do by then. */
bool dispatcher_stop(struct dispatcher *dispatcher, uint64_t cycle);

static inline bool dispatcher_has_kernels_running(const struct dispatcher *dispatcher)
{
    return dispatcher->running.size;
}
