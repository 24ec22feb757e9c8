#include "partition/scaling.h"

#include "base/numbers.h"
#include "partition/partition.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

enum { SAMPLE_LIMIT = 512, FIRST_RARITY = 4, MOST_RANKS = 1 << (SCALING_POINTS - 1) };

struct entry {
    uint64_t window;
    bool is_disturbed; /* the system took the core away meanwhile, so its times are too long */
    struct window_sample *sample;
};

struct scaling {
    struct units units;
    unsigned unit_count;
    uint64_t windows;
    unsigned rarity; /* one window in 2^rarity is sampled */
    struct entry *open;
    long preemptions; /* when it was opened */
    unsigned entry_count;
    struct entry entries[SAMPLE_LIMIT];
};

struct scaling *scaling_new(unsigned clusters, unsigned partitions)
{
    struct scaling *scaling = allocate(1, sizeof *scaling);
    scaling->units = (struct units){.clusters = clusters, .partitions = partitions};
    scaling->unit_count = clusters + partitions;
    scaling->rarity = FIRST_RARITY;
    return scaling;
}

void scaling_free(struct scaling *scaling)
{
    for (unsigned i = 0; i < scaling->entry_count; i++)
        free(scaling->entries[i].sample);
    free(scaling);
}

/* By hash, so that all ranks choose alike and a periodic kernel is not seen in one phase only. */
static bool is_sampled(const struct scaling *scaling, uint64_t window)
{
    return (scramble(window) & low_bits(scaling->rarity)) == 0;
}

static void halve_the_sample(struct scaling *scaling)
{
    scaling->rarity++;
    unsigned kept = 0;
    for (unsigned i = 0; i < scaling->entry_count; i++) {
        if (is_sampled(scaling, scaling->entries[i].window))
            scaling->entries[kept++] = scaling->entries[i];
        else
            free(scaling->entries[i].sample);
    }
    scaling->entry_count = kept;
}

static long count_preemptions(void)
{
    struct rusage usage;
    getrusage(RUSAGE_THREAD, &usage);
    return usage.ru_nivcsw;
}

struct window_sample *scaling_begin_window(struct scaling *scaling)
{
    while (scaling->entry_count == SAMPLE_LIMIT)
        halve_the_sample(scaling);
    uint64_t window = ++scaling->windows;
    if (!is_sampled(scaling, window))
        return nullptr;
    size_t size = sizeof(struct window_sample) + scaling->unit_count * sizeof(float);
    scaling->open = &scaling->entries[scaling->entry_count++];
    *scaling->open = (struct entry){.window = window, .sample = allocate(1, size)};
    scaling->preemptions = count_preemptions();
    return scaling->open->sample;
}

void scaling_end_window(struct scaling *scaling)
{
    if (scaling->open)
        scaling->open->is_disturbed = count_preemptions() != scaling->preemptions;
    scaling->open = nullptr;
}

/* On the wire each entry is followed by the units that worked, since a rank owns few of them. */
struct packed_entry {
    double serial_seconds;
    uint64_t bytes, shared_bytes;
    uint32_t is_disturbed, unit_count;
};

struct packed_unit {
    uint32_t unit;
    float seconds;
};

static void pack_entry(const struct entry *entry, unsigned unit_count, struct buffer *packed)
{
    const struct window_sample *sample = entry->sample;
    struct packed_entry head = {sample->serial_seconds, sample->bytes, sample->shared_bytes,
                                entry->is_disturbed, 0};
    for (unsigned unit = 0; unit < unit_count; unit++)
        head.unit_count += sample->unit_seconds[unit] > 0;
    *BUFFER_PUSH(packed, struct packed_entry) = head;
    for (unsigned unit = 0; unit < unit_count; unit++)
        if (sample->unit_seconds[unit] > 0)
            *BUFFER_PUSH(packed, struct packed_unit) =
                (struct packed_unit){unit, sample->unit_seconds[unit]};
}

static const void *add_packed_entry(struct entry *entry, const struct packed_entry *head)
{
    struct window_sample *sample = entry->sample;
    entry->is_disturbed |= head->is_disturbed;
    sample->serial_seconds = fmax(sample->serial_seconds, head->serial_seconds);
    sample->bytes += head->bytes;
    sample->shared_bytes += head->shared_bytes;
    const struct packed_unit *units = (const void *)(head + 1);
    for (unsigned i = 0; i < head->unit_count; i++)
        sample->unit_seconds[units[i].unit] += units[i].seconds;
    return units + head->unit_count;
}

void scaling_gather(struct scaling *scaling, struct comm *comm)
{
    struct buffer mine = {};
    struct buffer others = {};
    for (unsigned i = 0; comm_rank(comm) != 0 && i < scaling->entry_count; i++)
        pack_entry(&scaling->entries[i], scaling->unit_count, &mine);
    comm_gather(comm, &mine, &others, nullptr);
    const void *next = others.data;
    for (unsigned rank = 1; others.size && rank < comm_size(comm); rank++)
        for (unsigned i = 0; i < scaling->entry_count; i++)
            next = add_packed_entry(&scaling->entries[i], next);
    buffer_free(&mine);
    buffer_free(&others);
}

void scaling_unit_costs(const struct scaling *scaling, double *costs)
{
    double undisturbed = 0;
    for (unsigned i = 0; i < scaling->entry_count; i++)
        undisturbed += !scaling->entries[i].is_disturbed;
    memset(costs, 0, scaling->unit_count * sizeof *costs);
    for (unsigned i = 0; i < scaling->entry_count; i++)
        for (unsigned unit = 0; !scaling->entries[i].is_disturbed && unit < scaling->unit_count;
             unit++)
            costs[unit] += scaling->entries[i].sample->unit_seconds[unit] *
                           (double)scaling->windows / undisturbed;
}

static double slowest_rank(const struct window_sample *sample, unsigned unit_count,
                           const uint32_t *owners, unsigned ranks)
{
    float loads[MOST_RANKS];
    memset(loads, 0, ranks * sizeof *loads);
    float slowest = 0;
    for (unsigned unit = 0; unit < unit_count; unit++) {
        float load = loads[owners[unit]] += sample->unit_seconds[unit];
        slowest = load > slowest ? load : slowest;
    }
    return slowest;
}

struct mean_window {
    double work_seconds, exchange_seconds;
};

static struct mean_window mean_window(const struct scaling *scaling, const struct link_costs *links,
                                      unsigned ranks)
{
    uint32_t *owners = partition_units(scaling->units, (struct mapping){}, ranks);
    double count = 0;
    double work = 0;
    double bytes = 0;
    double shared_bytes = 0;
    for (unsigned i = 0; i < scaling->entry_count; i++) {
        const struct window_sample *sample = scaling->entries[i].sample;
        if (scaling->entries[i].is_disturbed)
            continue;
        count++;
        work += sample->serial_seconds + slowest_rank(sample, scaling->unit_count, owners, ranks);
        bytes += (double)sample->bytes;
        shared_bytes += (double)sample->shared_bytes;
    }
    free(owners);
    count = fmax(count, 1);
    double senders = fmin(ranks, scaling->unit_count);
    return (struct mean_window){
        .work_seconds = work / count,
        .exchange_seconds =
            exchange_seconds(links, ranks, bytes / count / senders, shared_bytes / count / senders),
    };
}

void scaling_predict(const struct scaling *scaling, struct run_seconds run,
                     const struct link_costs *links, double speedups[SCALING_POINTS])
{
    double alone = mean_window(scaling, links, 1).work_seconds;
    speedups[0] = 1;
    for (unsigned point = 1; point < SCALING_POINTS; point++) {
        unsigned ranks = 1U << point;
        struct mean_window window = mean_window(scaling, links, ranks);
        /* The samples give the share of the work that is left; the run gives its amount. */
        double share = alone > 0 ? window.work_seconds / alone : 1;
        double seconds = links->start_seconds + run.serial + run.preparation / ranks +
                         run.windows * share + (double)scaling->windows * window.exchange_seconds;
        speedups[point] = (run.serial + run.preparation + run.windows) / seconds;
    }
}
