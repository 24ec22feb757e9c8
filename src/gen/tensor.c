#include "gen/tensor.h"

enum { COPY_BYTES = 16, HALF_FRAGMENT = FRAGMENT / 2 };

enum { M, N, K };
enum { A, B, C };

struct matrix half_gemm_matrix(const uint64_t *value, unsigned which, uint64_t base)
{
    return (struct matrix){base, value[which == B ? N : M], value[which == C ? N : K] * HALF};
}

void plan_half_gemm_arrays(const uint64_t *value, struct launch *launch)
{
    for (unsigned i = A; i <= C; i++) {
        struct matrix matrix = half_gemm_matrix(value, i, 0);
        launch->arrays[i] = (struct array){matrix_bytes(&matrix), i != C};
    }
}

uint64_t shared_tile_pitch(unsigned row_bytes)
{
    return row_bytes + COPY_BYTES;
}

uint64_t shared_tile_bytes(struct shared_tile tile)
{
    return tile.rows * shared_tile_pitch(tile.row_bytes);
}

void copy_tile(struct warp *warp, unsigned warps, struct shared_tile tile, unsigned array,
               const struct matrix *matrix, uint64_t row, uint64_t byte)
{
    struct lane_grid lanes = {tile.row_bytes / COPY_BYTES, COPY_BYTES, 1};
    unsigned warp_rows = WARP_LANES / lanes.columns;
    for (unsigned first = 0; first < tile.rows; first += warps * warp_rows)
        access_matrix(warp,
                      OP("LDGSTS.E.BYPASS.LTC128B.128", NONE, SHARED_POINTER, pointer_to(array)),
                      matrix, row + first + warp->index * warp_rows, byte, lanes);
    advance_pointer(warp, array);
}

void commit_copies(struct warp *warp)
{
    compute(warp, OP("LDGDEPBAR", NONE));
}

void load_fragment(struct warp *warp, uint16_t target, struct shared_tile tile, unsigned row,
                   unsigned column, bool transposes)
{
    uint64_t pitch = shared_tile_pitch(tile.row_bytes);
    access_grid(warp, OP(transposes ? "LDSM.16.MT88.4" : "LDSM.16.M88.4", target, SHARED_POINTER),
                tile.address + (row * pitch + column * HALF) * FRAGMENT,
                (struct lane_grid){FRAGMENT, pitch, COPY_BYTES});
}

void multiply_fragments(struct warp *warp, uint16_t sums, uint16_t a, uint16_t b)
{
    compute(warp, OP("HMMA.16816.F32", sums, a, b, sums));
    compute(warp, OP("HMMA.16816.F32", sums + 4, a, b + 2, sums + 4));
}

void pack_sums(struct warp *warp, uint16_t target, uint16_t sums)
{
    for (unsigned i = 0; i < FRAGMENT_REGISTERS; i++)
        compute(warp, OP("F2FP.PACK_AB", target + i, sums + 2 * i + 1, sums + 2 * i));
}

void store_sums(struct warp *warp, uint16_t sums, unsigned array, const struct matrix *matrix,
                uint64_t row, uint64_t byte)
{
    /* Lanes trade words, so that four of them write a row's 32 bytes: one whole sector. */
    pack_sums(warp, sums, sums);
    for (unsigned half = 0; half < 2; half++) {
        uint16_t pair = sums + 2 * half;
        compute(warp, OP("SHFL.BFLY", pair, pair));
        access_matrix(warp, OP("STG.E.64", NONE, pointer_to(array), pair), matrix,
                      row + half * HALF_FRAGMENT, byte, (struct lane_grid){4, 8, 1});
    }
}
