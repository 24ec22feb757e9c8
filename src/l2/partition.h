/* A memory partition: a DRAM channel and the L2 slices in front of it. It runs a window alone. */
#pragma once

#include "l2/slice.h"

struct partition_spec {
    struct slice_spec slice;
    struct channel_spec channel;
    struct clock_ratio core_to_l2, core_to_dram;
};

/* A window's end in the partition's clocks. */
struct partition_window {
    uint64_t l2_end, dram_end;
};

struct memory_partition {
    const struct partition_spec *spec;
    struct slice *slices;
    struct channel channel;
    struct tally *tally;
    uint64_t next_event; /* core cycle, at or before it; packets still in inboxes aside */
};

struct partition_spec partition_spec_of(const struct config *config);
void memory_partition_init(struct memory_partition *partition, const struct partition_spec *spec,
                           uint32_t index, struct network *network, struct tally *tally,
                           struct arena *arena);
void memory_partition_free(struct memory_partition *partition);
void memory_partition_archive(struct memory_partition *partition, struct archive *archive);

/* The network cycle of the first packet on its way to any of the slices. */
uint64_t memory_partition_next_arrival(const struct memory_partition *partition);
void memory_partition_run(struct memory_partition *partition, struct partition_window window);
/* Does the rest: the channel's last work, which leads to no packet within the window. */
void memory_partition_finish(struct memory_partition *partition, struct partition_window window);
