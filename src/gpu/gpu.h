/* One rank's share of the GPU: the units that it owns, wired together, and the dispatcher.
 * Units are numbered SM clusters first, then memory partitions. */
#pragma once

#include "gpu/dispatcher.h"
#include "l2/partition.h"
#include "sm/cluster.h"

/* Raise it with any change to the model's results or to the layout of its state. */
enum { MODEL_VERSION = 1 };

/* Which units are whose, and where packets for the others go. */
struct ownership {
    const uint32_t *owners;
    uint32_t rank, ranks;
    struct buffer *mail; /* one for each rank */
};

struct gpu {
    const struct config *config;
    struct trace *trace;
    uint32_t cluster_count, partition_count;
    struct sm_cluster **clusters;         /* nullptr for another rank's */
    struct memory_partition **partitions; /* likewise */
    struct buffer own_units;              /* uint32_t */
    bool is_alone, runs_backwards;
    struct partition_spec partition_spec;
    struct clock_ratio noc_to_core;
    struct network network;
    struct dispatcher dispatcher;
    struct buffer ended_launches; /* uint16_t: kernels whose counters are not yet collected */
    uint64_t now;                 /* the start of the window */
    uint64_t last_kernel_end;
    struct arena arena;
    struct sm_commons commons;
    struct tally tally;
};

uint32_t gpu_cluster_count(const struct config *config);

/* nullptr if one of the trace's kernels cannot run on this GPU. */
struct gpu *gpu_new(const struct config *config, struct trace *trace, struct ownership ownership,
                    struct error *error);
void gpu_free(struct gpu *gpu);

/* The longest window, in core cycles. */
uint64_t gpu_lookahead(const struct gpu *gpu);

/* A window starts at `now` and ends at `end` or earlier: this returns when. */
uint64_t gpu_begin_window(struct gpu *gpu, uint64_t now, uint64_t end);
/* Runs this rank's units, adding each one's host time to `unit_seconds` unless that is nullptr.
 * Returns the next core cycle at which they, or the packets that they mailed, have work. */
uint64_t gpu_run_window(struct gpu *gpu, uint64_t end, float *unit_seconds);

/* Does the part of the window that sends nothing, which can overlap the exchange. A rank that is
 * alone has done it already, while each unit was in the host's cache. */
void gpu_finish_window(struct gpu *gpu, uint64_t end, float *unit_seconds);

/* Ends the running kernels at a limit. False if they had all finished. */
bool gpu_stop(struct gpu *gpu, uint64_t cycle);
/* Names a warp that waits for ever, and returns its SM; NEVER if this rank has none. */
uint64_t gpu_describe_hang(const struct gpu *gpu, struct error *error);

/* The first damage that this rank has found in the trace. */
void gpu_note_error(struct gpu *gpu, const struct error *error);
static inline bool gpu_has_error(const struct gpu *gpu)
{
    return gpu->commons.error_order != NEVER;
}

/* Sets a kernel up in a slot. */
void gpu_open_launch(struct gpu *gpu, uint16_t slot, const struct kernel_facts *facts);
void gpu_close_launch(struct gpu *gpu, uint16_t slot);
/* Derives the counters that follow from others, once a record has all ranks' counts. */
void gpu_complete_record(struct gpu *gpu, uint16_t slot);
/* The slots in use, as uint16_t: ended kernels, then running ones. The caller frees the buffer. */
struct buffer gpu_open_launches(const struct gpu *gpu);

/* Saves or restores one of this rank's units. Restoring needs the launches open. */
bool gpu_archive_unit(struct gpu *gpu, uint32_t unit, struct archive *archive, struct error *error);
