/* The run's timeline as curves to plot: a value for each of its bins. */
#pragma once

#include "results/reader.h"

enum track {
    TRACK_IPC,
    TRACK_WARPS,
    TRACK_L1,
    TRACK_L2,
    TRACK_DRAM_READ,
    TRACK_DRAM_WRITE,
    TRACK_COUNT
};

struct track_info {
    const char *key, *label, *unit;
};

extern const struct track_info track_infos[TRACK_COUNT];

struct tracks {
    uint64_t bin_cycles;
    uint32_t bin_count; /* up to the end of the run or of its last write-back */
    double values[TRACK_COUNT][TIMELINE_BINS];
};

void make_tracks(const struct results *results, struct tracks *tracks);
