#include "l2/partition.h"

struct partition_spec partition_spec_of(const struct config *config)
{
    return (struct partition_spec){
        .slice = slice_spec_of(config),
        .channel = channel_spec_of(config),
        .core_to_l2 = clock_ratio(config->clock_core, config->clock_l2),
        .core_to_dram = clock_ratio(config->clock_core, config->clock_dram),
    };
}

void memory_partition_init(struct memory_partition *partition, const struct partition_spec *spec,
                           uint32_t index, struct network *network, struct tally *tally,
                           struct arena *arena)
{
    uint32_t count = spec->channel.slices;
    *partition = (struct memory_partition){.spec = spec, .tally = tally, .next_event = NEVER};
    partition->slices = arena_take(arena, count, sizeof(struct slice));
    channel_init(&partition->channel, &spec->channel, index, arena);
    for (uint32_t i = 0; i < count; i++)
        slice_init(&partition->slices[i], &spec->slice, index * count + i,
                   &partition->channel.paths[i], network, tally, arena);
}

void memory_partition_free(struct memory_partition *partition)
{
    for (uint32_t i = 0; i < partition->spec->channel.slices; i++)
        slice_free(&partition->slices[i]);
    channel_free(&partition->channel);
}

void memory_partition_archive(struct memory_partition *partition, struct archive *archive)
{
    for (uint32_t i = 0; i < partition->spec->channel.slices; i++)
        slice_archive(&partition->slices[i], archive);
    channel_archive(&partition->channel, archive);
    ARCHIVE(archive, partition->next_event);
}

uint64_t memory_partition_next_arrival(const struct memory_partition *partition)
{
    uint64_t earliest = NEVER;
    for (uint32_t i = 0; i < partition->spec->channel.slices; i++)
        earliest = min_of(earliest, partition->slices[i].inbox.earliest);
    return earliest;
}

static void note_next_event(struct memory_partition *partition, uint64_t l2_next,
                            uint64_t dram_next)
{
    const struct partition_spec *spec = partition->spec;
    partition->next_event = min_of(edge_before(spec->slice.to_core, l2_next),
                                   edge_before(spec->channel.to_core, dram_next));
}

static uint64_t next_in_slices(const struct memory_partition *partition)
{
    uint64_t next = NEVER;
    for (uint32_t i = 0; i < partition->spec->channel.slices; i++)
        next = min_of(next, slice_next_event(&partition->slices[i]));
    return next;
}

/* The delay from the channel back to the slices is a lookahead of its own: the slices run that far
 * ahead, and then the channel catches up. */
void memory_partition_run(struct memory_partition *partition, struct partition_window window)
{
    const struct partition_spec *spec = partition->spec;
    uint32_t count = spec->channel.slices;
    for (uint32_t i = 0; i < count; i++)
        slice_receive(&partition->slices[i]);

    for (uint64_t dram_end = 0;;) {
        uint64_t dram_next = channel_run(&partition->channel, dram_end, partition->tally);
        uint64_t start =
            min_of(next_in_slices(partition), edge_after(spec->channel.to_l2, dram_next));
        uint64_t end = min_of(start, window.l2_end) + spec->channel.return_cycles;
        for (uint32_t i = 0; i < count; i++)
            slice_run(&partition->slices[i], min_of(end, window.l2_end));
        if (end >= window.l2_end)
            break;
        dram_end = min_of(edge_after(spec->slice.to_dram, end), window.dram_end);
    }
    note_next_event(partition, next_in_slices(partition),
                    channel_run(&partition->channel, 0, partition->tally));
}

void memory_partition_finish(struct memory_partition *partition, struct partition_window window)
{
    uint64_t dram_next = channel_run(&partition->channel, window.dram_end, partition->tally);
    note_next_event(partition, next_in_slices(partition), dram_next);
}
