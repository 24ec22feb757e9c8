#include "partition/partition.h"

#include "base/memory.h"
#include "base/nearest.h"
#include "base/numbers.h"
#include "base/quantity.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* A unit that was idle when measured may not stay so. Counting it a little spreads such units. */
constexpr double LEAST_SHARE_OF_MEAN = 0.01;

bool mapping_parse(const char *text, struct mapping *mapping, struct error *error)
{
    static const char *const names[] = {[MAPPING_BALANCED] = "balanced",
                                        [MAPPING_BLOCKS] = "blocks",
                                        [MAPPING_SPLIT] = "split",
                                        [MAPPING_RANDOM] = "random"};
    static const char seeded[] = "random:";
    *mapping = (struct mapping){.strategy = MAPPING_RANDOM};
    if (strncasecmp(text, seeded, strlen(seeded)) == 0)
        return parse_count(text + strlen(seeded), &mapping->seed, error) ||
               bad_input(error, "the seed of mapping '%s': %s", text, error->message);
    for (unsigned strategy = 0; strategy < COUNT_OF(names); strategy++) {
        if (strcasecmp(text, names[strategy]) == 0) {
            mapping->strategy = strategy;
            return true;
        }
    }
    return bad_input(error, "unknown mapping '%s'; did you mean '%s'? A mapping is " MAPPING_SYNTAX,
                     text, nearest_name(text, names, COUNT_OF(names)));
}

struct weighed_unit {
    double cost;
    unsigned unit;
};

static struct weighed_unit *weigh(struct units units)
{
    unsigned count = units.clusters + units.partitions;
    double total = 0;
    for (unsigned unit = 0; units.costs && unit < count; unit++)
        total += units.costs[unit];
    double least = total > 0 ? LEAST_SHARE_OF_MEAN * total / count : 1;
    struct weighed_unit *weighed = allocate(count, sizeof *weighed);
    for (unsigned unit = 0; unit < count; unit++) {
        double cost = units.costs ? units.costs[unit] : 0;
        weighed[unit] = (struct weighed_unit){fmax(cost, least), unit};
    }
    return weighed;
}

static int costliest_first(const void *left, const void *right)
{
    const struct weighed_unit *a = left;
    const struct weighed_unit *b = right;
    if (a->cost != b->cost)
        return a->cost > b->cost ? -1 : 1;
    return a->unit < b->unit ? -1 : 1;
}

/* Gives each unit of one kind, costliest first, to the least loaded rank. Kernels swing between
 * the kinds, so what a rank has of this kind weighs twice what it has of the other. Equal units are
 * dealt in turn, which spreads a small grid: it fills the lowest SMs first. */
static void deal(struct weighed_unit *kind, unsigned count, double *loads, unsigned ranks,
                 uint32_t *owners)
{
    for (unsigned rank = 0; rank < ranks; rank++)
        loads[rank] /= 2;
    qsort(kind, count, sizeof *kind, costliest_first);
    for (unsigned i = 0; i < count; i++) {
        unsigned lightest = 0;
        for (unsigned rank = 1; rank < ranks; rank++)
            if (loads[rank] < loads[lightest])
                lightest = rank;
        loads[lightest] += kind[i].cost;
        owners[kind[i].unit] = lightest;
    }
}

static void map_balanced(struct units units, unsigned ranks, uint32_t *owners)
{
    struct weighed_unit *weighed = weigh(units);
    double *loads = allocate(ranks, sizeof *loads);
    deal(weighed, units.clusters, loads, ranks, owners);
    deal(weighed + units.clusters, units.partitions, loads, ranks, owners);
    free(loads);
    free(weighed);
}

static void map_runs(uint32_t *owners, unsigned count, unsigned first_rank, unsigned ranks)
{
    for (unsigned i = 0; i < count; i++)
        owners[i] = first_rank + (uint32_t)((uint64_t)i * ranks / count);
}

static void map_split(struct units units, unsigned ranks, uint32_t *owners)
{
    if (ranks == 1)
        return;
    uint64_t share = (uint64_t)ranks * units.clusters / (units.clusters + units.partitions);
    unsigned cluster_ranks = (unsigned)min_of(max_of(share, 1), ranks - 1);
    map_runs(owners, units.clusters, 0, cluster_ranks);
    map_runs(owners + units.clusters, units.partitions, cluster_ranks, ranks - cluster_ranks);
}

uint32_t *partition_units(struct units units, struct mapping mapping, unsigned ranks)
{
    unsigned count = units.clusters + units.partitions;
    uint32_t *owners = allocate(count, sizeof *owners);
    switch (mapping.strategy) {
    case MAPPING_BALANCED:
        map_balanced(units, ranks, owners);
        break;
    case MAPPING_BLOCKS:
        map_runs(owners, units.clusters, 0, ranks);
        map_runs(owners + units.clusters, units.partitions, 0, ranks);
        break;
    case MAPPING_SPLIT:
        map_split(units, ranks, owners);
        break;
    case MAPPING_RANDOM:
        for (unsigned unit = 0; unit < count; unit++)
            owners[unit] = (uint32_t)(scramble(scramble(mapping.seed) + unit + 1) % ranks);
        break;
    }
    return owners;
}
