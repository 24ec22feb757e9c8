/* A DRAM channel and its controller. It works a command at a time, and idle banks cost nothing. */
#pragma once

#include "base/archive.h"
#include "base/arena.h"
#include "base/clock.h"
#include "cache/cache.h"
#include "dram/scheduler.h"
#include "dram/timing.h"
#include "stats/tally.h"

struct channel_spec {
    struct dram_timing timing;
    const struct dram_scheduler *scheduler;
    uint32_t channels, slices, banks, groups;
    uint32_t queue_sectors;
    uint32_t columns[MAX_LINE_SECTORS + 1]; /* commands that move so many sectors */
    uint32_t return_cycles;                 /* of the L2, from the end of the data to the slice */
    struct clock_ratio to_core, to_l2;
};

/* A request is done. */
struct dram_reply {
    uint64_t time;    /* the L2 cycle at which the slice has it */
    uint64_t started; /* the DRAM cycle of its first column command */
    uint32_t token;
};

/* The queues between a slice and its channel, in order of time. */
struct dram_path {
    struct ring requests, replies;
};

struct bank {
    uint64_t ready[DRAM_COMMANDS];
    uint64_t open_row;
    uint32_t first, last; /* waiting requests */
    uint32_t current;     /* the request being served */
    uint8_t command;      /* the next that it needs */
    uint8_t group;
    bool row_is_fresh; /* opened, and not yet used */
};

struct channel_state {
    uint64_t now;
    uint64_t ready[DRAM_COMMANDS];
    uint64_t busy_banks;
    uint64_t next_command; /* its time and its bank, as command_order gives them */
    uint64_t next_refresh, last_reply;
    uint32_t last_bank;
    uint32_t queued_sectors;
    bool served_since_refresh;
};

struct channel {
    const struct channel_spec *spec;
    uint32_t index;
    struct channel_state state;
    struct bank *banks;
    uint64_t (*group_ready)[DRAM_COMMANDS];
    struct dram_path *paths;
    struct pool requests;
};

struct channel_spec channel_spec_of(const struct config *config);
void channel_init(struct channel *channel, const struct channel_spec *spec, uint32_t index,
                  struct arena *arena);
void channel_free(struct channel *channel);
void channel_archive(struct channel *channel, struct archive *archive);

/* Does all that falls before DRAM cycle `end`, and returns when it next has work. */
uint64_t channel_run(struct channel *channel, uint64_t end, struct tally *tally);
