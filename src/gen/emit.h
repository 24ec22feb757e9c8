/* What a workload is written in: C that runs one warp, and emits each instruction it executes.
 *
 * Each call takes the next PC, so every warp must make the same calls in the same order. Whatever
 * differs between warps goes through branch(), a loop or `predicate`. Code that a warp jumps over
 * is still called, once, and emits nothing. */
#pragma once

#include "trace/builder.h"

constexpr uint32_t ALL_LANES = UINT32_MAX;
#define R(number) (FIRST_REGISTER + (number))
#define UR(number) (FIRST_UNIFORM_REGISTER + (number))
#define NONE NO_REGISTER

/* Where generic addresses reach local and shared memory. Arrays lie below both. */
constexpr uint64_t LOCAL_WINDOW = 0x7f8000000000;
constexpr uint64_t SHARED_WINDOW = 0x7f9000000000;

enum { MAX_ARRAYS = 4, OPERANDS = 4 };

struct operation {
    const char *opcode;
    uint16_t registers[OPERANDS]; /* the destination or NONE, then the sources */
};

#define OP(opcode, ...) ((struct operation){opcode, {__VA_ARGS__}})

struct code_slot {
    struct operation operation; /* no opcode until a warp first executes it */
    uint32_t handle;
};

struct warp {
    uint64_t block[3];
    uint32_t index;             /* in its block */
    uint64_t first_thread;      /* lane 0's place in the grid */
    uint32_t launch;            /* earlier launches of this workload on its stream */
    uint64_t array[MAX_ARRAYS]; /* addresses */
    uint32_t active;            /* lanes on this path: none while jumping over code */
    uint32_t predicate;         /* lanes whose guard holds */

    struct builder *builder;
    struct code_slot *code;
    uint32_t next_slot, slot_count;
    struct code_slot markers[2]; /* around a spin loop; they take no PC */
    /* Of the code jumped over, so that jumping over a whole kernel measures it. */
    double skipped_steps;
    unsigned named_registers;
};

/* Emits a step of an instruction that has the flags and immediates of `form`. Returns its mask; the
 * caller adds the operands if that is not empty. */
uint32_t emit_step(struct warp *warp, struct operation operation,
                   const struct instruction_text *form);

void compute(struct warp *warp, struct operation operation);
/* Lane i is at base + i * stride. */
void access_strided(struct warp *warp, struct operation operation, uint64_t base, int64_t stride);
void access_listed(struct warp *warp, struct operation operation,
                   const uint64_t addresses[WARP_LANES]);

/* Lanes in rows of `columns`, a power of two. */
struct lane_grid {
    unsigned columns;
    uint64_t column_stride, row_stride;
};

void access_grid(struct warp *warp, struct operation operation, uint64_t base,
                 struct lane_grid grid);

/* Waits for `threads` threads, or 0 for the block, at a barrier that is the same for all warps. */
void named_barrier(struct warp *warp, const char *opcode, unsigned id, unsigned threads);
void block_barrier(struct warp *warp);
/* DEPBAR and its kin: until at most `groups` are unfinished. */
void wait_for_groups(struct warp *warp, const char *opcode, unsigned groups);

/* Only `lanes` run the code up to reconverge(), which takes what branch() returned. */
uint32_t branch(struct warp *warp, uint32_t lanes);
void reconverge(struct warp *warp, uint32_t outer);
/* Ends all lanes but `lanes`. */
void exit_unless(struct warp *warp, uint32_t lanes);

/* For `do { ... } while (loop_again(warp, &loop));`. The body runs at least once. Each round ends
 * with an add, a compare and a branch, or, with no counter register, with nothing. */
struct loop {
    uint64_t index, count;
    uint16_t counter;
    uint32_t first_slot;
    double skipped_before;
};

struct loop loop_begin(struct warp *warp, uint64_t count, uint16_t counter);
bool loop_again(struct warp *warp, struct loop *loop);

static inline uint32_t lanes_if(bool condition)
{
    return condition ? ALL_LANES : 0;
}

/* The lanes for which first + lane < end. */
static inline uint32_t lanes_below(uint64_t first, uint64_t end)
{
    if (first >= end)
        return 0;
    return end - first >= WARP_LANES ? ALL_LANES : (UINT32_C(1) << (end - first)) - 1;
}
