/* C = A x B in half precision, with k contiguous in both A and B. Eight warps compute a tile of
 * 128 x 128, 64 x 32 each, from a ring of shared stages that LDGSTS fills ahead of them. */
#include "gen/kind.h"
#include "gen/tensor.h"

enum { M, N, K, STAGES };
enum { A, B, C };
enum { TILE = 128, DEPTH = 32, WARPS = 8, WARPS_ACROSS = 4, STEPS = DEPTH / FRAGMENT };
enum { ROWS = 4, COLUMNS = 2 }; /* fragments of a warp's part of C */
enum {
    FRAGMENTS = FIRST_FREE, /* for each step, those of A and then of B */
    SUMS = FRAGMENTS + STEPS * (ROWS + COLUMNS) * FRAGMENT_REGISTERS,
};

static struct shared_tile stage_of(uint64_t stage, unsigned operand)
{
    struct shared_tile tile = {0, TILE, DEPTH * HALF};
    tile.address = (2 * stage + operand) * shared_tile_bytes(tile);
    return tile;
}

static bool plan(const uint64_t *value, struct launch *launch, struct error *)
{
    *launch = (struct launch){
        "tensor_gemm",
        AMPERE,
        .grid = {divide_up(value[M], TILE), divide_up(value[N], TILE)},
        .block = {WARPS * WARP_LANES},
        .shared_bytes = stage_of(value[STAGES], A).address,
    };
    plan_half_gemm_arrays(value, launch);
    return true;
}

/* Past the last slice the copies are predicated off, and the group is empty. */
static void fetch_slice(const uint64_t *value, struct warp *warp, uint64_t slice)
{
    for (unsigned i = A; i <= B; i++) {
        struct matrix matrix = half_gemm_matrix(value, i, warp->array[i]);
        copy_tile(warp, WARPS, stage_of(slice % value[STAGES], i), i, &matrix,
                  warp->block[i] * TILE, slice * DEPTH * HALF);
    }
    commit_copies(warp);
}

static uint16_t fragment(unsigned step, unsigned place)
{
    return (uint16_t)(FRAGMENTS + (step * (ROWS + COLUMNS) + place) * FRAGMENT_REGISTERS);
}

static uint16_t sums(unsigned row, unsigned column)
{
    return (uint16_t)(SUMS + (row * COLUMNS + column) * SUM_REGISTERS);
}

static unsigned tile_row(const struct warp *warp, unsigned row)
{
    return warp->index / WARPS_ACROSS * ROWS + row;
}

static unsigned tile_column(const struct warp *warp, unsigned column)
{
    return warp->index % WARPS_ACROSS * COLUMNS + column;
}

static void load_step(struct warp *warp, uint64_t stage, unsigned step)
{
    for (unsigned column = 0; column < COLUMNS; column++)
        load_fragment(warp, fragment(step, ROWS + column), stage_of(stage, B),
                      tile_column(warp, column), step, false);
    for (unsigned row = 0; row < ROWS; row++)
        load_fragment(warp, fragment(step, row), stage_of(stage, A), tile_row(warp, row), step,
                      false);
}

static void multiply_step(struct warp *warp, unsigned step)
{
    for (unsigned row = 0; row < ROWS; row++)
        for (unsigned column = 0; column < COLUMNS; column++)
            multiply_fragments(warp, sums(row, column), fragment(step, row),
                               fragment(step, ROWS + column));
}

static void enter_stage(const uint64_t *value, struct warp *warp, uint64_t slice)
{
    wait_for_groups(warp, "DEPBAR.LE", (unsigned)value[STAGES] - 2);
    block_barrier(warp);
    compute(warp, OP("IADD3", SHARED_POINTER, SHARED_POINTER));
    load_step(warp, slice % value[STAGES], 0);
}

static void run(const uint64_t *value, struct warp *warp)
{
    uint64_t ahead = value[STAGES] - 1;
    prologue(warp, 3);
    compute(warp, OP("LEA", SHARED_POINTER, THREAD));
    for (uint64_t slice = 0; slice < ahead; slice++)
        fetch_slice(value, warp, slice);
    clear_registers(warp, SUMS, ROWS * COLUMNS * SUM_REGISTERS);
    enter_stage(value, warp, 0);

    struct loop loop = loop_begin(warp, divide_up(value[K], DEPTH), COUNTER);
    do {
        load_step(warp, loop.index % value[STAGES], 1);
        fetch_slice(value, warp, loop.index + ahead);
        multiply_step(warp, 0);
        enter_stage(value, warp, loop.index + 1);
        multiply_step(warp, 1);
    } while (loop_again(warp, &loop));

    struct matrix result = half_gemm_matrix(value, C, warp->array[C]);
    for (unsigned row = 0; row < ROWS; row++)
        for (unsigned column = 0; column < COLUMNS; column++)
            store_sums(warp, sums(row, column), C, &result,
                       warp->block[A] * TILE + tile_row(warp, row) * FRAGMENT,
                       (warp->block[B] * TILE + tile_column(warp, column) * FRAGMENT) * HALF);
}

const struct kind kind_tensor_gemm = {
    "half-precision matrix product on Ampere's tensor cores",
    {
        GEMM_PARAMETERS("1024"),
        [STAGES] = {"stages", PARAMETER_COUNT, "3", "shared buffers, of 20 KiB each",
                    .range = {2, 8}},
    },
    plan,
    run,
};
