/* C = A x B in single precision, all row-major. A block of 16 x 16 threads computes a square tile,
 * and fetches the next slices of A and B into registers while it multiplies the present ones. */
#include "gen/idiom.h"
#include "gen/kind.h"

enum { M, N, K, TILE };
enum { A, B, C };
enum { SIDE = 16, THREADS = SIDE * SIDE, DEPTH = 16, WORD = 4, VECTOR = 4 };

/* What a thread holds: `span` words of each slice, and span x span of C. */
struct tiling {
    unsigned tile, span;
    unsigned vector; /* words in one access */
    uint64_t pitch;  /* of a shared slice's rows, in bytes: A is stored transposed, and padded */
    uint16_t staged[2], fragment[2], sums;
    struct matrix matrix[3];
};

static struct tiling tiling_of(const uint64_t *value, const uint64_t *array)
{
    unsigned span = (unsigned)value[TILE] / SIDE;
    return (struct tiling){
        .tile = (unsigned)value[TILE],
        .span = span,
        .vector = (unsigned)min_of(span, VECTOR),
        .pitch = (value[TILE] + VECTOR) * WORD,
        .staged = {FIRST_FREE, FIRST_FREE + span},
        .fragment = {FIRST_FREE + 2 * span, FIRST_FREE + 4 * span}, /* two sets each */
        .sums = FIRST_FREE + 6 * span,
        .matrix = {{array[A], value[M], value[K] * WORD},
                   {array[B], value[K], value[N] * WORD},
                   {array[C], value[M], value[N] * WORD}},
    };
}

static bool plan(const uint64_t *value, struct launch *launch, struct error *)
{
    struct tiling tiling = tiling_of(value, (uint64_t[MAX_ARRAYS]){});
    *launch = (struct launch){
        "gemm",
        VOLTA,
        .grid = {divide_up(value[N], value[TILE]), divide_up(value[M], value[TILE])},
        .block = {SIDE, SIDE},
        .shared_bytes = tiling.pitch * DEPTH * 2,
    };
    for (unsigned i = A; i <= C; i++)
        launch->arrays[i] = (struct array){matrix_bytes(&tiling.matrix[i]), i != C};
    return true;
}

/* Each access covers whole rows of a slice: which is this warp's first? */
static uint64_t first_row(const struct warp *warp, unsigned access, unsigned lanes_in_row)
{
    return ((uint64_t)access * THREADS + (uint64_t)warp->index * WARP_LANES) / lanes_in_row;
}

static void fetch_slices(const struct tiling *tiling, struct warp *warp, uint64_t depth)
{
    unsigned width = tiling->vector * WORD;
    unsigned a_lanes = DEPTH / tiling->vector;
    unsigned b_lanes = tiling->tile / tiling->vector;
    const char *load = memory_opcode(LOAD_GLOBAL, width);
    for (unsigned word = 0; word < tiling->span; word += tiling->vector) {
        unsigned access = word / tiling->vector;
        access_matrix(warp, OP(load, tiling->staged[A] + word, pointer_to(A)), &tiling->matrix[A],
                      warp->block[1] * tiling->tile + first_row(warp, access, a_lanes),
                      depth * WORD, (struct lane_grid){a_lanes, width, 1});
        access_matrix(warp, OP(load, tiling->staged[B] + word, pointer_to(B)), &tiling->matrix[B],
                      depth + first_row(warp, access, b_lanes),
                      warp->block[0] * tiling->tile * WORD, (struct lane_grid){b_lanes, width, 1});
    }
    advance_pointer(warp, A);
    advance_pointer(warp, B);
}

static void store_slices(const struct tiling *tiling, struct warp *warp)
{
    unsigned width = tiling->vector * WORD;
    unsigned a_lanes = DEPTH / tiling->vector;
    unsigned b_lanes = tiling->tile / tiling->vector;
    for (unsigned word = 0; word < tiling->span; word++) {
        unsigned access = word / tiling->vector;
        unsigned part = word % tiling->vector;
        access_grid(warp, OP("STS", NONE, SHARED_POINTER, tiling->staged[A] + word),
                    part * tiling->pitch + first_row(warp, access, a_lanes) * WORD,
                    (struct lane_grid){a_lanes, tiling->vector * tiling->pitch, WORD});
        if (part == 0)
            access_grid(warp,
                        OP(memory_opcode(STORE_SHARED, width), NONE, SHARED_POINTER,
                           tiling->staged[B] + word),
                        (DEPTH + first_row(warp, access, b_lanes)) * tiling->pitch,
                        (struct lane_grid){b_lanes, width, tiling->pitch});
    }
}

static void load_fragments(const struct tiling *tiling, struct warp *warp, unsigned depth)
{
    uint64_t width = (uint64_t)tiling->vector * WORD;
    const char *load = memory_opcode(LOAD_SHARED, width);
    for (unsigned word = 0; word < tiling->span; word += tiling->vector) {
        unsigned target = depth % 2 * tiling->span + word;
        uint64_t base = depth * tiling->pitch + (uint64_t)word * SIDE * WORD;
        access_grid(warp, OP(load, tiling->fragment[A] + target, SHARED_POINTER),
                    base + first_row(warp, 0, SIDE) * width, (struct lane_grid){SIDE, 0, width});
        access_grid(warp, OP(load, tiling->fragment[B] + target, SHARED_POINTER),
                    base + DEPTH * tiling->pitch, (struct lane_grid){SIDE, width, 0});
    }
}

static void multiply_slices(const struct tiling *tiling, struct warp *warp)
{
    unsigned span = tiling->span;
    load_fragments(tiling, warp, 0);
    for (unsigned depth = 0; depth < DEPTH; depth++) {
        if (depth + 1 < DEPTH)
            load_fragments(tiling, warp, depth + 1);
        unsigned a = tiling->fragment[A] + depth % 2 * span;
        unsigned b = tiling->fragment[B] + depth % 2 * span;
        for (unsigned row = 0; row < span; row++)
            for (unsigned column = 0; column < span; column++) {
                /* As a compiler does, keep the sum out of the register bank of B's word. */
                uint16_t sum = tiling->sums + row * span + (column ^ 1);
                compute(warp, OP("FFMA", sum, a + row, b + column, sum));
            }
    }
}

static void store_sums(const struct tiling *tiling, struct warp *warp)
{
    unsigned vector = tiling->vector;
    for (unsigned row = 0; row < tiling->span; row++) {
        compute(warp, OP("IMAD.WIDE", pointer_to(C), INDEX));
        uint64_t first = warp->block[1] * tiling->tile + (uint64_t)(row - row % vector) * SIDE +
                         first_row(warp, 0, SIDE) * vector + row % vector;
        for (unsigned word = 0; word < tiling->span; word += vector)
            access_matrix(warp,
                          OP(memory_opcode(STORE_GLOBAL, (uint64_t)vector * WORD), NONE,
                             pointer_to(C), tiling->sums + row * tiling->span + word),
                          &tiling->matrix[C], first,
                          (warp->block[0] * tiling->tile + (uint64_t)word * SIDE) * WORD,
                          (struct lane_grid){SIDE, (uint64_t)vector * WORD, vector});
    }
}

static void run(const uint64_t *value, struct warp *warp)
{
    struct tiling tiling = tiling_of(value, warp->array);
    prologue(warp, 2);
    compute(warp, OP("LEA", SHARED_POINTER, THREAD));
    fetch_slices(&tiling, warp, 0);
    clear_registers(warp, tiling.sums, tiling.span * tiling.span);
    struct loop loop = loop_begin(warp, divide_up(value[K], DEPTH), COUNTER);
    do {
        store_slices(&tiling, warp);
        block_barrier(warp);
        fetch_slices(&tiling, warp, (loop.index + 1) * DEPTH);
        multiply_slices(&tiling, warp);
        block_barrier(warp);
    } while (loop_again(warp, &loop));
    store_sums(&tiling, warp);
}

const struct kind kind_gemm = {
    "single-precision matrix product, tiled through shared memory",
    {
        GEMM_PARAMETERS("256"),
        [TILE] = {"tile", PARAMETER_NUMBERS, "64", "side of a block's part of C",
                  .choices = "32|64|128"},
    },
    plan,
    run,
};
