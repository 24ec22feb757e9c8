/* Which rank owns which unit. Units are numbered SM clusters first, then memory partitions. */
#pragma once

#include "base/error.h"

#include <stdint.h>

#define MAPPING_SYNTAX "balanced, blocks, split or random:SEED"

/* All zeros is the default. */
struct mapping {
    enum {
        MAPPING_BALANCED, /* each rank has an even share of both kinds, neighbours apart */
        MAPPING_BLOCKS,   /* each rank has a run of neighbours of each kind */
        MAPPING_SPLIT,    /* clusters on some ranks and partitions on the others */
        MAPPING_RANDOM,
    } strategy;
    uint64_t seed;
};

struct units {
    unsigned clusters, partitions;
    /* For each unit, in any one measure, such as host seconds of an earlier run. nullptr: all
     * equal.
     */
    const double *costs;
};

bool mapping_parse(const char *text, struct mapping *mapping, struct error *error);

/* Each unit's rank, the same wherever it is computed. Ranks may get none. The caller frees it. */
uint32_t *partition_units(struct units units, struct mapping mapping, unsigned ranks);
