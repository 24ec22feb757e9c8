/* C = A x B in half precision, with k contiguous in both A and B, by specialised warps.
 *
 * One warp fills a ring of shared stages by TMA; two warpgroups multiply 64 rows each. A cluster's
 * blocks lie along m and need the same slice of B, so each fetches a part and multicasts it. A
 * stage's `full` barrier completes on its producer's arrival and all its bytes; its `empty` barrier
 * on the arrival of every consumer warp of the cluster. */
#include "gen/hopper.h"
#include "gen/kind.h"
#include "gen/tensor.h"

enum { M, N, K, TILE_N, STAGES, CLUSTER };
enum { A, B, C };
enum { FULL, EMPTY };
enum {
    CONSUMERS = 2,
    GROUP_ROWS = 64,
    GROUP_WARPS = WARPGROUP_THREADS / WARP_LANES,
    TILE_M = CONSUMERS * GROUP_ROWS,
    DEPTH = 64,
    SLICE_ROW_BYTES = DEPTH * HALF,
    BARRIERS = 1024, /* the shared memory below is the driver's */
    FIRST_STAGE = 2048,
    REGISTERS = 168,
    SUMS = FIRST_FREE,
};

static uint32_t stage_bytes(const uint64_t *value)
{
    return (uint32_t)(TILE_M + value[TILE_N]) * SLICE_ROW_BYTES;
}

static bool plan(const uint64_t *value, struct launch *launch, struct error *)
{
    *launch = (struct launch){
        "hopper_gemm",
        HOPPER,
        .grid = {round_up(divide_up(value[M], TILE_M), value[CLUSTER]),
                 divide_up(value[N], value[TILE_N])},
        .block = {(1 + CONSUMERS) * WARPGROUP_THREADS},
        .cluster = (uint32_t)value[CLUSTER],
        .shared_bytes = FIRST_STAGE + value[STAGES] * stage_bytes(value),
        .registers = REGISTERS,
    };
    plan_half_gemm_arrays(value, launch);
    return true;
}

static uint64_t own_rank(const uint64_t *value, const struct warp *warp)
{
    return warp->block[0] % value[CLUSTER];
}

static uint64_t barrier_of(const uint64_t *value, uint64_t rank, unsigned which, uint64_t slice)
{
    return cluster_address(rank, BARRIERS + (2 * (slice % value[STAGES]) + which) * MBARRIER_BYTES);
}

static unsigned parity_of(const uint64_t *value, uint64_t slice)
{
    return slice / value[STAGES] % 2;
}

static void meet_everyone(const uint64_t *value, struct warp *warp)
{
    if (value[CLUSTER] > 1)
        cluster_barrier(warp);
    else
        block_barrier(warp);
}

static void set_up_barriers(const uint64_t *value, struct warp *warp)
{
    uint64_t rank = own_rank(value, warp);
    uint32_t outer = branch(warp, lanes_if(warp->index == 0));
    for (uint64_t stage = 0; stage < value[STAGES]; stage++) {
        mbarrier_init(warp, barrier_of(value, rank, FULL, stage), 1);
        mbarrier_init(warp, barrier_of(value, rank, EMPTY, stage),
                      CONSUMERS * GROUP_WARPS * (uint32_t)value[CLUSTER]);
    }
    compute(warp, OP("FENCE.VIEW.ASYNC.S", NONE));
    reconverge(warp, outer);
    meet_everyone(value, warp);
}

static void produce(const uint64_t *value, struct warp *warp)
{
    struct matrix a = half_gemm_matrix(value, A, warp->array[A]);
    struct matrix b = half_gemm_matrix(value, B, warp->array[B]);
    uint64_t rank = own_rank(value, warp);
    uint32_t b_rows = (uint32_t)(value[TILE_N] / value[CLUSTER]);
    uint16_t targets = value[CLUSTER] > 1 ? (uint16_t)low_bits(value[CLUSTER]) : 0;
    compute(warp, OP("ELECT", NONE));
    struct loop loop = loop_begin(warp, divide_up(value[K], DEPTH), COUNTER);
    do {
        uint64_t slice = loop.index;
        uint64_t full = barrier_of(value, rank, FULL, slice);
        uint64_t byte = slice * SLICE_ROW_BYTES;
        mbarrier_wait(warp, barrier_of(value, rank, EMPTY, slice), parity_of(value, slice) ^ 1);
        mbarrier_arrive_and_expect(warp, full, stage_bytes(value));
        bulk_copy(warp, "UTMALDG.2D", &a,
                  (struct box){warp->block[0] * TILE_M, byte, TILE_M, SLICE_ROW_BYTES}, full, 0);
        bulk_copy(warp, targets ? "UTMALDG.2D.MULTICAST" : "UTMALDG.2D", &b,
                  (struct box){warp->block[1] * value[TILE_N] + rank * b_rows, byte, b_rows,
                               SLICE_ROW_BYTES},
                  full, targets);
    } while (loop_again(warp, &loop));
}

static void release_stage(const uint64_t *value, struct warp *warp, uint64_t slice)
{
    for (uint64_t rank = 0; rank < value[CLUSTER]; rank++)
        mbarrier_arrive(warp, barrier_of(value, rank, EMPTY, slice));
}

/* One slice's products stay in flight while the next slice's are issued. */
static void consume(const uint64_t *value, struct warp *warp)
{
    const char *opcode = value[TILE_N] == 256 ? "HGMMA.64x256x16.F32" : "HGMMA.64x128x16.F32";
    struct loop loop = loop_begin(warp, divide_up(value[K], DEPTH), COUNTER);
    do {
        mbarrier_wait(warp, barrier_of(value, own_rank(value, warp), FULL, loop.index),
                      parity_of(value, loop.index));
        compute(warp, OP("WARPGROUP.ARRIVE", NONE));
        for (unsigned depth = FRAGMENT; depth <= DEPTH; depth += FRAGMENT)
            group_mma(warp, opcode, SUMS, depth == DEPTH);
        wait_for_groups(warp, "WARPGROUP.DEPBAR.LE", 1);
        warp->predicate = lanes_if(loop.index > 0);
        release_stage(value, warp, loop.index - 1);
        warp->predicate = ALL_LANES;
    } while (loop_again(warp, &loop));
    wait_for_groups(warp, "WARPGROUP.DEPBAR.LE", 0);
    release_stage(value, warp, loop.count - 1);
}

/* The results pass through the stages' memory, and leave it by one TMA store. */
static void write_result(const uint64_t *value, struct warp *warp)
{
    enum { STAGES_FREE = 1, RESULT_READY, THREADS = CONSUMERS * WARPGROUP_THREADS };
    uint32_t row_bytes = (uint32_t)value[TILE_N] * HALF;
    uint64_t pitch = shared_tile_pitch(row_bytes);
    uint64_t rows = FIRST_STAGE + (warp->index - GROUP_WARPS) * FRAGMENT * pitch;
    named_barrier(warp, "BAR.SYNC.DEFER_BLOCKING", STAGES_FREE, THREADS);
    for (unsigned column = 0; column < value[TILE_N] / FRAGMENT; column++) {
        uint16_t sums = SUMS + column * SUM_REGISTERS;
        pack_sums(warp, sums, sums);
        access_grid(warp, OP("STSM.16.M88.4", NONE, SHARED_POINTER, sums),
                    cluster_address(own_rank(value, warp), rows + column * FRAGMENT * HALF),
                    (struct lane_grid){FRAGMENT, pitch, FRAGMENT});
    }
    compute(warp, OP("FENCE.VIEW.ASYNC.S", NONE));

    bool stores = warp->index == GROUP_WARPS;
    uint32_t outer = branch(warp, lanes_if(!stores));
    named_barrier(warp, "BAR.ARV", RESULT_READY, THREADS);
    reconverge(warp, outer);

    struct matrix c = half_gemm_matrix(value, C, warp->array[C]);
    outer = branch(warp, lanes_if(stores));
    named_barrier(warp, "BAR.SYNC.DEFER_BLOCKING", RESULT_READY, THREADS);
    bulk_copy(warp, "UTMASTG.2D", &c,
              (struct box){warp->block[0] * TILE_M, warp->block[1] * row_bytes, TILE_M, row_bytes},
              0, 0);
    compute(warp, OP("UTMACMDFLUSH", NONE));
    wait_for_groups(warp, "DEPBAR.LE", 0);
    reconverge(warp, outer);
}

static void run(const uint64_t *value, struct warp *warp)
{
    prologue(warp, 0);
    compute(warp, OP("LEA", SHARED_POINTER, THREAD));
    set_up_barriers(value, warp);

    uint32_t outer = branch(warp, lanes_if(warp->index == 0));
    produce(value, warp);
    reconverge(warp, outer);

    outer = branch(warp, lanes_if(warp->index >= GROUP_WARPS));
    consume(value, warp);
    write_result(value, warp);
    reconverge(warp, outer);

    /* No block may leave while others still arrive at its barriers. */
    if (value[CLUSTER] > 1)
        cluster_barrier(warp);
}

const struct kind kind_hopper_gemm = {
    "warp-specialised half-precision matrix product, with TMA and HGMMA",
    {
        GEMM_PARAMETERS("1024"),
        [TILE_N] = {"tile_n", PARAMETER_NUMBERS, "128", "columns of a block's part of C",
                    .choices = "128|256"},
        [STAGES] = {"stages", PARAMETER_COUNT, "4", "shared buffers, of 32 or 48 KiB each",
                    .range = {2, 7}},
        [CLUSTER] = {"cluster", PARAMETER_NUMBERS, "2", "blocks that share B by multicast",
                     .choices = "1|2|4|8"},
    },
    plan,
    run,
};
