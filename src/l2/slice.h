/* An L2 slice. It serves the SMs of its part of the GPU; for an address whose home is in another
 * part it stands in for the slice there, and may keep a copy. */
#pragma once

#include "dram/channel.h"
#include "l2/footprint.h"
#include "l2/shadow_tags.h"
#include "noc/address_map.h"
#include "noc/network.h"

struct slice_spec {
    struct cache_spec cache;
    struct shadow_spec shadow;
    struct address_map map;
    bool is_enabled, caches_remote;
    enum write_policy write_policy;
    enum write_allocation write_allocation;
    struct divisor chips;
    uint32_t curve_sampling;
    uint32_t busy_cycles[MAX_LINE_SECTORS + 1]; /* of an access to so many sectors */
    uint32_t latency, atomic_interval, reply_queue;
    uint32_t to_dram_cycles, dram_outstanding;
    uint8_t line_shift;
    struct clock_ratio to_core, to_noc, to_dram, from_noc, dram_to_core;
};

/* Requests from other parts go first and never wait for one, so that no cycle of waits can form. */
enum slice_input { FROM_FAR_SLICES, FROM_SMS, SLICE_INPUTS };

struct slice_state {
    uint64_t free_at; /* L2 cycle */
    uint64_t errand_sequence;
    struct port port;
    struct link_lane lane;
    uint32_t dram_sectors;
    bool is_stalled[SLICE_INPUTS]; /* until an errand comes back */
};

struct slice {
    const struct slice_spec *spec;
    uint32_t index;
    uint32_t foreseen; /* requests from SMs whose sets have been prefetched */
    struct slice_state state;
    struct ring inputs[SLICE_INPUTS]; /* packets, with times in L2 cycles */
    struct ring far_replies;
    struct dram_path *dram;
    struct network *network;
    struct tally *tally;
    struct inbox inbox;
    struct cache cache;
    struct pool held, errands;
    struct footprint footprint;
    struct shadow_tags *shadow; /* nullptr in most slices */
};

struct slice_spec slice_spec_of(const struct config *config);
void slice_init(struct slice *slice, const struct slice_spec *spec, uint32_t index,
                struct dram_path *dram, struct network *network, struct tally *tally,
                struct arena *arena);
void slice_free(struct slice *slice);
void slice_archive(struct slice *slice, struct archive *archive);

/* Takes the window's packets through the port. */
void slice_receive(struct slice *slice);
/* The L2 cycle of its next work, packets still in its inbox aside. */
uint64_t slice_next_event(const struct slice *slice);
/* Does all that falls before L2 cycle `end`. */
void slice_run(struct slice *slice, uint64_t end);

/* Untimed: leaves sectors of a line whose home this is in the cache, as clean data. Data that
 * will surely be pushed out again need reach only the statistics. */
void slice_warm(struct slice *slice, uint64_t address, const struct home *home, uint8_t sectors,
                bool reaches_cache);
void slice_empty(struct slice *slice);

/* A slice that keeps copies holds lines of each part's, which are numbered in turn. */
static inline struct cache_access slice_access(const struct slice_spec *spec, uint64_t address,
                                               const struct home *home, uint8_t sectors,
                                               uint32_t pc)
{
    uint64_t line = home->address.in_slice >> spec->line_shift;
    if (spec->caches_remote)
        line = line * spec->chips.value + divide(home->slice, spec->map.slices_per_chip).quotient;
    return (struct cache_access){address, line, pc, sectors};
}
