/* Ampere's path to the tensor cores: LDGSTS into shared memory, LDSM into registers, HMMA.16816. */
#pragma once

#include "gen/idiom.h"
#include "gen/kind.h"

enum {
    HALF = 2,      /* bytes of an element */
    FRAGMENT = 16, /* the side of the square that one LDSM loads */
    FRAGMENT_REGISTERS = 4,
    SUM_REGISTERS = 8, /* of one such square of results */
};

/* A, B or C, as 0 to 2, of a product with GEMM_PARAMETERS. Both A and B have k contiguous. */
struct matrix half_gemm_matrix(const uint64_t *value, unsigned which, uint64_t base);
void plan_half_gemm_arrays(const uint64_t *value, struct launch *launch);

/* Rows in shared memory, padded so that LDSM meets no bank conflict. */
struct shared_tile {
    uint64_t address;
    unsigned rows, row_bytes;
};

uint64_t shared_tile_pitch(unsigned row_bytes);
uint64_t shared_tile_bytes(struct shared_tile tile);

/* This warp's part, among `warps`, of filling a tile from a corner of one of the arrays. */
void copy_tile(struct warp *warp, unsigned warps, struct shared_tile tile, unsigned array,
               const struct matrix *matrix, uint64_t row, uint64_t byte);
void commit_copies(struct warp *warp);

/* `row` and `column` count fragments. */
void load_fragment(struct warp *warp, uint16_t target, struct shared_tile tile, unsigned row,
                   unsigned column, bool transposes);
void multiply_fragments(struct warp *warp, uint16_t sums, uint16_t a, uint16_t b);
/* Rounds a square of sums to halves, in FRAGMENT_REGISTERS registers. */
void pack_sums(struct warp *warp, uint16_t target, uint16_t sums);
/* Rounds a square of sums and writes it to one of the arrays, from a row and a byte in it. */
void store_sums(struct warp *warp, uint16_t sums, unsigned array, const struct matrix *matrix,
                uint64_t row, uint64_t byte);
