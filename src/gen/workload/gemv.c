/* y = W x in half precision, as in decoding one token. A warp takes a row of W. */
#include "gen/idiom.h"
#include "gen/kind.h"

enum { N, K, BLOCK };
enum { WEIGHTS, INPUT, OUTPUT };
enum { HALF = 2, WIDTH = 16, WORDS = WIDTH / 4, WARP_BYTES = WARP_LANES * WIDTH, UNROLL = 4 };

static bool plan(const uint64_t *value, struct launch *launch, struct error *)
{
    uint64_t pitch = matrix_pitch(value[K] * HALF);
    *launch = (struct launch){
        "gemv",
        VOLTA,
        .grid = {divide_up(value[N], value[BLOCK] / WARP_LANES)},
        .block = {value[BLOCK]},
        .arrays = {{value[N] * pitch, true}, {pitch, true}, {value[N] * HALF, false}},
    };
    return true;
}

static uint16_t data(unsigned item, unsigned array)
{
    return (uint16_t)(FIRST_FREE + (2 * item + array) * WORDS);
}

static void multiply(const uint64_t *value, struct warp *warp, uint64_t first, unsigned items)
{
    const uint64_t rows[] = {[WEIGHTS] = warp->first_thread / WARP_LANES, [INPUT] = 0};
    for (unsigned item = 0; item < items; item++)
        for (unsigned array = WEIGHTS; array <= INPUT; array++)
            access_matrix(warp, OP("LDG.E.128.CONSTANT", data(item, array), pointer_to(array)),
                          &(struct matrix){warp->array[array], value[N], value[K] * HALF},
                          rows[array], (first + item) * WARP_BYTES,
                          (struct lane_grid){WARP_LANES, WIDTH, 0});
    advance_pointer(warp, WEIGHTS);
    advance_pointer(warp, INPUT);
    for (unsigned item = 0; item < items; item++)
        for (unsigned word = 0; word < WORDS; word++)
            compute(warp, OP("HFMA2", TOTAL + word % 2, data(item, WEIGHTS) + word,
                             data(item, INPUT) + word, TOTAL + word % 2));
}

static void run(const uint64_t *value, struct warp *warp)
{
    uint64_t row = warp->first_thread / WARP_LANES;
    prologue(warp, 3);
    exit_unless(warp, lanes_if(row < value[N]));
    clear_registers(warp, TOTAL, 2);
    unrolled_loop(value, warp, divide_up(value[K] * HALF, WARP_BYTES), UNROLL, multiply);
    compute(warp, OP("HADD2.F32", TOTAL, TOTAL, TOTAL + 1));
    sum_across_warp(warp, TOTAL);
    exit_unless(warp, 1);
    compute(warp, OP("F2F.F16.F32", TOTAL, TOTAL));
    access_strided(warp, OP("STG.E.U16", NONE, pointer_to(OUTPUT), TOTAL),
                   warp->array[OUTPUT] + row * HALF, 0);
}

const struct kind kind_gemv = {
    "half-precision matrix times a vector, as in decoding a token",
    {
        [N] = {"n", PARAMETER_COUNT, "4096", "rows of the matrix", .range = {1, MAX_DIMENSION}},
        [K] = {"k", PARAMETER_COUNT, "4096", "its columns", .range = {1, MAX_DIMENSION}},
        [BLOCK] = {BLOCK_PARAMETER("128")},
    },
    plan,
    run,
};
