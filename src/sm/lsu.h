/* The load-store unit, which takes an SM's memory instructions in order, a pass a cycle. */
#pragma once

#include "sm/sm.h"

/* An instruction whose accesses go to the L1 or beyond, until the last has finished. */
struct memory_instruction {
    uint32_t unfinished;
    uint32_t pc;
    uint64_t id;
    uint64_t issued, done; /* core cycles */
    uint16_t launch;
    uint16_t result; /* row of the scoreboard */
    uint8_t warp;
    uint8_t action, space;
    uint8_t copy_group;
    bool skips_l1;
};

/* Its part in one granule. */
struct access {
    uint64_t address;
    uint64_t id;
    uint64_t sent; /* core cycle */
    uint32_t bytes[GRANULE_SECTORS];
    uint32_t instruction;
    uint32_t line; /* of the L1, which its reply fills */
    uint8_t sectors;
    uint8_t fetch; /* of that line */
    uint8_t l1_outcome;
    uint8_t request_kind;
    uint8_t awaited;    /* how many of its sectors wait for fills */
    bool is_write_back; /* of local data, whatever the space of the instruction that evicted it */
};

struct queued_access {
    uint64_t time; /* when it reaches the L1, if nothing holds it up */
    uint32_t access;
    uint16_t passes; /* cycles after the access before it */
    bool is_last;    /* of its instruction */
};

/* A store to part of a sector, which others may still join. */
struct waiting_write {
    uint64_t time; /* when it leaves */
    uint64_t address;
    uint32_t access;
};

static inline enum packet_kind packet_kind_of(enum action action)
{
    return action == ACTION_STORE    ? PACKET_WRITE
           : action == ACTION_ATOMIC ? PACKET_ATOMIC
           : action == ACTION_REDUCE ? PACKET_REDUCE
                                     : PACKET_READ;
}

/* For a load, store, atomic or copy that has an active lane. */
void lsu_issue(struct sm *sm, struct sub_core *sub_core, unsigned warp,
               const struct trace_instruction *instruction, const struct warp_access *access);

/* The L1 has looked up the last access of one of the warp's instructions. */
void lsu_leave_queue(struct sm *sm, unsigned warp);
/* One of an instruction's accesses has finished, and its data can be used at `done`. */
void lsu_finish_access(struct sm *sm, uint32_t instruction, uint64_t done);
