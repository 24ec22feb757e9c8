/* Stretches of code that compilers emit for most kernels. */
#pragma once

#include "gen/emit.h"

/* Registers with one use in all workloads, whose own start at FIRST_FREE. */
enum {
    THREAD = R(0),
    STACK = R(1),
    INDEX = R(2),
    COUNTER = R(3),
    POINTER = R(4), /* a pair for each array */
    SHARED_POINTER = R(12),
    SCRATCH = R(13),
    TOTAL = R(14),
    FIRST_FREE = R(16),
};

enum memory_opcode {
    LOAD_GLOBAL,
    LOAD_PAST_L1,
    STORE_GLOBAL,
    LOAD_SHARED,
    STORE_SHARED,
    ATOMIC_SHARED
};

/* For a width of 4, 8 or 16 bytes. */
const char *memory_opcode(enum memory_opcode opcode, uint64_t width);

static inline uint16_t pointer_to(unsigned array)
{
    return (uint16_t)(POINTER + 2 * array);
}

/* Reads the thread's place into THREAD and INDEX, and points at the first `arrays` arrays. */
void prologue(struct warp *warp, unsigned arrays);
/* Moves a 64-bit pointer on. */
void advance_pointer(struct warp *warp, unsigned array);
void clear_registers(struct warp *warp, uint16_t first, unsigned count);
/* Adds one register of each lane, by five shuffles. */
void sum_across_warp(struct warp *warp, uint16_t value);
/* A store that no lane makes: how a benchmark keeps the compiler from dropping its loads. */
void keep_total(struct warp *warp);
/* Hashes INDEX into an address. */
void random_pointer(struct warp *warp, uint16_t pointer);
/* The `index`-th number of the stream `seed`, in 0 to limit - 1. */
uint64_t random_below(uint64_t limit, uint64_t seed, uint64_t index);

/* Does `count` items as a compiler would: `factor` in each round, then the rest one by one. The
 * body emits `items` items, from `first` on. */
typedef void loop_body(const uint64_t *value, struct warp *warp, uint64_t first, unsigned items);
void unrolled_loop(const uint64_t *value, struct warp *warp, uint64_t count, unsigned factor,
                   loop_body *body);

/* A row-major array whose rows start on 16-byte boundaries. */
struct matrix {
    uint64_t base, rows, row_bytes;
};

uint64_t matrix_pitch(uint64_t row_bytes);
uint64_t matrix_bytes(const struct matrix *matrix);
/* Starts at a row and a byte in it; the grid's row stride counts rows. Lanes outside the matrix,
 * where a position that wrapped below zero also lies, are predicated off. */
void access_matrix(struct warp *warp, struct operation operation, const struct matrix *matrix,
                   uint64_t row, uint64_t byte, struct lane_grid grid);
