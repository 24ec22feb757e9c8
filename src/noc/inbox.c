#include "noc/inbox.h"

/* A key is (cycles after the earliest, source, index). A window spans at most 2^20 network cycles.
 */
enum { TIME_SHIFT = INBOX_INDEX_BITS + 16, BUCKETS = 64, FEW = 6 };

void inbox_free(struct inbox *inbox)
{
    buffer_free(&inbox->packets);
}

void inbox_archive(struct inbox *inbox, struct archive *archive)
{
    archive_buffer(archive, &inbox->packets);
    ARCHIVE(archive, inbox->earliest);
}

void inbox_sorter_free(struct inbox_sorter *sorter)
{
    buffer_free(&sorter->arrived);
    buffer_free(&sorter->keys);
    buffer_free(&sorter->sorted_keys);
}

/* Orders the keys by their leading bits, which leaves little for an insertion sort to do. */
static void spread_by_time(const uint64_t *keys, uint64_t *spread, size_t count, uint64_t span)
{
    unsigned shift = TIME_SHIFT + highest_bit(span / (BUCKETS / 2) | 1);
    uint32_t starts[BUCKETS + 1] = {};
    for (size_t i = 0; i < count; i++)
        starts[(keys[i] >> shift) + 1]++;
    for (unsigned bucket = 1; bucket <= (span << TIME_SHIFT) >> shift; bucket++)
        starts[bucket] += starts[bucket - 1];
    for (size_t i = 0; i < count; i++)
        spread[starts[keys[i] >> shift]++] = keys[i];
}

static void insertion_sort(const uint64_t *keys, uint64_t *sorted, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        uint64_t key = keys[i];
        size_t place = i;
        for (; place > 0 && sorted[place - 1] > key; place--)
            sorted[place] = sorted[place - 1];
        sorted[place] = key;
    }
}

size_t inbox_collect(struct inbox *inbox, uint64_t end, struct inbox_sorter *sorter)
{
    uint64_t earliest = inbox->earliest;
    if (earliest >= end)
        return 0;

    /* Most packets are due, so the buffers change places and the late ones move back. */
    struct buffer arrived = inbox->packets;
    *inbox = (struct inbox){.packets = sorter->arrived, .earliest = NEVER};
    inbox->packets.size = 0;
    sorter->arrived = arrived;

    const struct packet *packets = BUFFER_ITEMS(&arrived, struct packet);
    size_t total = BUFFER_COUNT(&arrived, struct packet), count = 0;
    buffer_reserve(&sorter->keys, total * sizeof(uint64_t));
    buffer_reserve(&sorter->sorted_keys, total * sizeof(uint64_t));
    uint64_t *keys = BUFFER_ITEMS(&sorter->keys, uint64_t);
    for (size_t i = 0; i < total; i++) {
        if (packets[i].time < end)
            keys[count++] = (packets[i].time - earliest) << TIME_SHIFT |
                            (uint64_t)packets[i].source << INBOX_INDEX_BITS | i;
        else
            *inbox_add(inbox, packets[i].time) = packets[i];
    }

    uint64_t *sorted = BUFFER_ITEMS(&sorter->sorted_keys, uint64_t);
    if (count > FEW)
        spread_by_time(keys, sorted, count, end - 1 - earliest);
    insertion_sort(count > FEW ? sorted : keys, sorted, count);
    return count;
}
