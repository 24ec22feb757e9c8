#include "report/tracks.h"

#include "base/numbers.h"

const struct track_info track_infos[TRACK_COUNT] = {
    [TRACK_IPC] = {"ipc", "Warp instructions", "per cycle"},
    [TRACK_WARPS] = {"warps", "Resident warps", "per SM"},
    [TRACK_L1] = {"l1", "L1", "B/s"},
    [TRACK_L2] = {"l2", "L2", "B/s"},
    [TRACK_DRAM_READ] = {"dram.read", "DRAM reads", "B/s"},
    [TRACK_DRAM_WRITE] = {"dram.write", "DRAM writes", "B/s"},
};

void make_tracks(const struct results *results, struct tracks *tracks)
{
    const struct config *config = results->run.config;
    const struct timeline *timeline = results->outcome.timeline;
    tracks->bin_cycles = bit_at(timeline->shift);
    tracks->bin_count =
        min_of(divide_up(results->outcome.cycles, tracks->bin_cycles), TIMELINE_BINS);

    double cycles = (double)tracks->bin_cycles;
    double sector_rate = SECTOR_BYTES * (double)config->clock_core / cycles;
    double resident = 0;
    for (uint32_t i = 0; i < TIMELINE_BINS; i++) {
        const uint64_t *bin = timeline->bins[i];
        resident += (double)bin[TIMELINE_WARPS_STARTED] - (double)bin[TIMELINE_WARPS_ENDED];
        tracks->values[TRACK_IPC][i] = (double)bin[TIMELINE_WARP_INSTRUCTIONS] / cycles;
        tracks->values[TRACK_WARPS][i] = resident / (double)config->sm_count;
        tracks->values[TRACK_L1][i] = (double)bin[TIMELINE_L1_SECTORS] * sector_rate;
        tracks->values[TRACK_L2][i] = (double)bin[TIMELINE_L2_SECTORS] * sector_rate;
        tracks->values[TRACK_DRAM_READ][i] = (double)bin[TIMELINE_DRAM_READ_SECTORS] * sector_rate;
        tracks->values[TRACK_DRAM_WRITE][i] =
            (double)bin[TIMELINE_DRAM_WRITE_SECTORS] * sector_rate;
        if (bin[TIMELINE_DRAM_WRITE_SECTORS])
            tracks->bin_count = max_of(tracks->bin_count, i + 1);
    }
}
