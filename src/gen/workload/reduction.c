/* Sums floats: in each thread, by shuffles in each warp, through shared memory in each block, and
 * by one atomic add for each block. */
#include "gen/idiom.h"
#include "gen/kind.h"

enum { BYTES, BLOCK, ITEMS };
enum { INPUT, RESULT };
enum { WORD = 4, UNROLL = 4 };

static bool plan(const uint64_t *value, struct launch *launch, struct error *)
{
    *launch = (struct launch){
        "reduction",
        VOLTA,
        .grid = {divide_up(value[BYTES] / WORD, value[BLOCK] * value[ITEMS])},
        .block = {value[BLOCK]},
        .shared_bytes = (uint64_t)WARP_LANES * WORD,
        .arrays = {[INPUT] = {value[BYTES], true}, [RESULT] = {WORD, true}},
    };
    return true;
}

static void add_elements(const uint64_t *value, struct warp *warp, uint64_t first, unsigned items)
{
    uint64_t element =
        (warp->block[0] * value[ITEMS] + first) * value[BLOCK] + (uint64_t)warp->index * WARP_LANES;
    for (unsigned item = 0; item < items; item++, element += value[BLOCK]) {
        warp->predicate = lanes_below(element, value[BYTES] / WORD);
        access_strided(warp, OP("LDG.E", FIRST_FREE + item, pointer_to(INPUT)),
                       warp->array[INPUT] + element * WORD, WORD);
    }
    warp->predicate = ALL_LANES;
    advance_pointer(warp, INPUT);
    for (unsigned item = 0; item < items; item++)
        compute(warp, OP("FADD", TOTAL, TOTAL, FIRST_FREE + item));
}

static void run(const uint64_t *value, struct warp *warp)
{
    prologue(warp, 2);
    unrolled_loop(value, warp, value[ITEMS], UNROLL, add_elements);
    sum_across_warp(warp, TOTAL);
    compute(warp, OP("SHF.R.U32.HI", SHARED_POINTER, THREAD));
    warp->predicate = 1;
    access_strided(warp, OP("STS", NONE, SHARED_POINTER, TOTAL), (uint64_t)warp->index * WORD, 0);
    warp->predicate = ALL_LANES;
    block_barrier(warp);

    exit_unless(warp, lanes_if(warp->index == 0));
    warp->predicate = lanes_below(0, value[BLOCK] / WARP_LANES);
    access_strided(warp, OP("LDS", TOTAL, THREAD), 0, WORD);
    warp->predicate = ALL_LANES;
    sum_across_warp(warp, TOTAL);
    exit_unless(warp, 1);
    access_strided(warp, OP("RED.E.ADD.F32.FTZ.RN.STRONG.GPU", NONE, pointer_to(RESULT), TOTAL),
                   warp->array[RESULT], 0);
}

const struct kind kind_reduction = {
    "the sum of an array, with shuffles, a barrier and an atomic",
    {
        [BYTES] = {"bytes", PARAMETER_SIZE, "4MiB", "size of the array",
                   .range = {WORD, MAX_FOOTPRINT}, .multiple = WORD},
        [BLOCK] = {BLOCK_PARAMETER("256")},
        [ITEMS] = {"items", PARAMETER_COUNT, "8", "elements for each thread",
                   .range = {1, 1000000}},
    },
    plan,
    run,
};
