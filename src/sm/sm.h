/* A streaming multiprocessor. It pays for events, not cycles: a waiting warp sleeps in a timing
 * wheel or a mask, and a pipeline is a ready time for each register and a free time for each pipe.
 */
#pragma once

#include "noc/address_map.h"
#include "noc/network.h"
#include "sm/launch.h"
#include "sm/scheduler.h"
#include "sm/shared_banks.h"
#include "stats/tally.h"
#include "trace/bounds.h"

enum { MAX_SUB_CORES = 8, MAX_LSU_QUEUE = 16, WHEEL_CYCLES = 64 };
enum { COPY_GROUPS = 16 };

struct sm_spec {
    const struct config *config;
    warp_scheduler *scheduler;
    struct divisor sub_cores;
    struct bank_rate bank_rate;
    bool dual_issues;
    uint64_t cold_miss_cycles;
    uint32_t granule_bytes;
    struct cache_spec l1;
    struct divisor l1_banks;
    struct address_map map;
    struct clock_ratio to_noc, from_noc;
};

/* From the dispatcher to an SM. */
struct block_start {
    uint64_t time;
    uint64_t block; /* in the grid */
    uint64_t warps; /* the slots that it takes */
    uint32_t l1_ways;
    uint16_t launch;
    bool empties_l1;
};

/* From an SM to the dispatcher of every rank. */
struct block_end {
    uint64_t time;
    uint64_t warps;
    uint32_t sm;
    uint32_t launch;
};

/* What the SMs of one rank have in common. */
struct sm_commons {
    struct sm_spec spec;
    struct network *network;
    struct tally *tally;
    struct trace *trace;
    struct launch *launches[LAUNCH_SLOTS];
    struct buffer ended_blocks; /* struct block_end */
    struct bank_memo bank_memo;
    /* The first damage that an SM found in the trace, in model order; NEVER without any. */
    uint64_t error_order;
    struct error error;
};

/* Why a warp is kept from its next instruction, apart from operands and pipes. */
enum hold {
    HOLD_NONE,
    HOLD_BARRIER,
    HOLD_FENCE,
    HOLD_COPIES,
    HOLD_MBARRIER,
    HOLD_CLUSTER,
    HOLD_TMA
};

struct warp_state {
    uint64_t earliest; /* stamp before which it cannot issue, whatever its operands */
    uint64_t ready;    /* stamp at which its next instruction has its operands */
    uint64_t drained;  /* stamp of its last result */
    uint32_t accesses; /* memory instructions under way */
    uint8_t block;
    uint8_t hold;
    uint8_t barrier;        /* the one it waits at */
    uint8_t allowed_groups; /* unfinished ones, while it waits for copies */
};

struct warp {
    alignas(HOST_LINE) const
        struct decoded *next; /* of a held warp, the instruction that holds it */
    const struct decoded *code;
    uint64_t *counters; /* the SM's row for its kernel */
    struct sub_core *sub_core;
    struct warp_cursor cursor;
    struct warp_state state;
    const struct launch *launch;
};

/* A warp's asynchronous copies, in the groups that it has closed and the one still open. */
struct copy_groups {
    uint64_t done, group_done[COPY_GROUPS]; /* cycle of the last one to finish */
    uint32_t oldest, open;
    uint32_t unfinished[COPY_GROUPS];
};

/* It has the number of its lowest warp slot. */
struct block {
    uint64_t index;
    uint64_t warps, unfinished_warps;
    uint64_t start, end;
    uint64_t active_since; /* when the SM last had no block of its kernel */
    uint16_t launch;
    uint8_t arrivals[NAMED_BARRIERS], expected[NAMED_BARRIERS]; /* warps; 0 expects them all */
};

/* Code that an SM has asked for. */
enum { CODE_PIECES = 64 };
struct code_piece {
    uint64_t ready;          /* core cycle */
    uint32_t kernel, number; /* the kernel in the trace, from 1 */
};

struct sub_core {
    uint64_t warps;
    uint64_t next_slot; /* the first cycle not yet counted as an issue or a stall */
    struct scheduler_state scheduler;
    struct register_banks banks;
    uint64_t pipe_free[PIPE_COUNT]; /* stamps */
    uint32_t queued_for_l1;
    uint32_t shared_turn;
    uint64_t shared_starts[MAX_LSU_QUEUE]; /* of its last shared-memory instructions */
};

struct sm_state {
    uint64_t now, next_event;
    uint64_t next_arrival; /* of a reply or a block */
    uint64_t next_lookup;  /* in the L1 */
    /* Masks of warps. One with instructions left is ready, in the wheel, or in one of the rest. */
    uint64_t issuing, ready, awaiting_data, awaiting_lsu, held;
    uint64_t far_sleepers; /* in the wheel, but for longer than it turns */
    uint64_t wants[PIPE_COUNT];
    uint64_t wheel_slots; /* those in use */
    uint64_t wheel[WHEEL_CYCLES];
    uint64_t lsu_free, last_lookup;
    uint64_t last_handover; /* of filled data to a load */
    uint64_t l1_resumes;    /* when the miss queue has room again */
    uint64_t blocks, active_until;
    uint64_t warp_sequence, instruction_sequence, access_sequence;
    uint32_t requests_under_way;
    bool l1_is_stalled; /* until a reply comes */
    struct warp_view view;
    struct sub_core sub_cores[MAX_SUB_CORES];
};

struct sm {
    struct sm_commons *commons;
    uint32_t index;
    uint16_t port_index, chip;
    struct port *port;
    uint64_t (*scoreboard)[ROW_STAMPS]; /* stamps, by register and then warp */
    uint32_t scoreboard_rows;
    uint32_t recent_issues; /* since it was last prefetched */
    struct block *blocks;
    struct copy_groups *copies;
    struct hopper *hopper; /* nullptr until it is needed */
    struct ring starts;    /* struct block_start */
    struct ring replies;   /* packets, with times in core cycles */
    struct ring l1_queue;
    struct ring write_buffer; /* struct waiting_write */
    struct code_piece *code;
    struct pool memory_instructions, accesses;
    struct cache l1;
    struct warp *warps;
    struct sub_core *sub_cores[MAX_SUB_CORES]; /* in the state: spares working out their places */
    struct sm_state state;
};

struct block_cluster;

static inline void sm_expect_arrival(struct sm *sm, uint64_t time)
{
    sm->state.next_arrival = min_of(sm->state.next_arrival, time);
    sm->state.next_event = min_of(sm->state.next_event, time);
}

struct sm_spec sm_spec_of(const struct config *config);
void sm_commons_note_error(struct sm_commons *commons, uint64_t cycle, uint32_t sm,
                           const struct error *error);
/* What is left for the L1 beside so many bytes of shared memory. */
uint32_t l1_ways_beside(const struct config *config, uint64_t carveout);
/* The SM must be all zeros. */
void sm_init(struct sm *sm, struct sm_commons *commons, uint32_t index, struct port *port,
             struct arena *arena);
void sm_free(struct sm *sm);
void sm_grow_scoreboard(struct sm *sm, uint32_t rows);
/* Puts a warp of a kernel in a slot, with a state of zeros. */
void sm_seat_warp(struct sm *sm, unsigned index, uint16_t launch, const struct warp_cursor *cursor);
/* Restoring needs the launches, and fails if the trace cannot be read. */
bool sm_archive(struct sm *sm, struct archive *archive, struct error *error);

/* Both come in order of time, none before the SM's last cycle. `peers` is nullptr outside a
 * cluster.
 */
void sm_start_block(struct sm *sm, const struct block_start *start,
                    const struct block_cluster *peers);
void sm_receive(struct sm *sm, const struct packet *reply, uint64_t time);

/* Brings into the host's cache what it will need up to core cycle `end`. */
void sm_foresee(struct sm *sm, uint64_t end);
/* Does all that falls before core cycle `end`. */
void sm_run(struct sm *sm, uint64_t end);

/* Counts the time of the resident blocks up to `cycle`, where a limit has stopped the run. */
void sm_count_unfinished(struct sm *sm, uint64_t cycle);
/* Names a warp that waits for something which will never come. False if it has no warps. */
bool sm_describe_hang(const struct sm *sm, struct error *error);
