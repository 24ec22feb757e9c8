/* The packets on their way to one port. It always accepts, in any order, and hands them out in a
 * total order that no mapping or window can change: arrival, source, then as sent. */
#pragma once

#include "base/clock.h"
#include "noc/packet.h"

struct inbox {
    struct buffer packets;
    uint64_t earliest; /* network cycle */
};

/* Working space for inbox_collect, which any number of inboxes can share. */
struct inbox_sorter {
    struct buffer arrived, keys, sorted_keys;
};

void inbox_free(struct inbox *inbox);
void inbox_archive(struct inbox *inbox, struct archive *archive);
void inbox_sorter_free(struct inbox_sorter *sorter);

/* Returns room for a packet that arrives at `time`. */
static inline struct packet *inbox_add(struct inbox *inbox, uint64_t time)
{
    inbox->earliest = min_of(inbox->earliest, time);
    return BUFFER_PUSH(&inbox->packets, struct packet);
}

/* Takes out the packets that arrive before `end`, and returns their count. inbox_collected gives
 * each in turn, until the sorter is next used. */
size_t inbox_collect(struct inbox *inbox, uint64_t end, struct inbox_sorter *sorter);

enum { INBOX_INDEX_BITS = 26 };

static inline const struct packet *inbox_collected(const struct inbox_sorter *sorter, size_t place)
{
    uint64_t key = BUFFER_ITEMS(&sorter->sorted_keys, uint64_t)[place];
    return &BUFFER_ITEMS(&sorter->arrived, struct packet)[key & low_bits(INBOX_INDEX_BITS)];
}
