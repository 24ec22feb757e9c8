#include "stats/record.h"

#include <string.h>

void timeline_init(struct timeline *timeline)
{
    memset(timeline, 0, sizeof *timeline);
    timeline->shift = TIMELINE_FIRST_SHIFT;
}

static void double_bins(struct timeline *timeline)
{
    for (size_t bin = 0; bin < TIMELINE_BINS / 2; bin++)
        for (unsigned column = 0; column < TIMELINE_COLUMNS; column++)
            timeline->bins[bin][column] =
                timeline->bins[2 * bin][column] + timeline->bins[2 * bin + 1][column];
    memset(timeline->bins[TIMELINE_BINS / 2], 0, sizeof timeline->bins / 2);
    timeline->shift++;
}

void timeline_reach(struct timeline *timeline, uint64_t cycle)
{
    while (cycle >> timeline->shift >= TIMELINE_BINS)
        double_bins(timeline);
}

void timeline_add(struct timeline *sum, const struct timeline *part)
{
    while (sum->shift < part->shift)
        double_bins(sum);
    uint64_t coarser = sum->shift - part->shift;
    for (uint64_t bin = 0; bin < TIMELINE_BINS; bin++)
        for (unsigned column = 0; column < TIMELINE_COLUMNS; column++)
            sum->bins[bin >> coarser][column] += part->bins[bin][column];
}
