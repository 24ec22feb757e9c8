/* Thread t adds to counter t modulo their number, in global memory. */
#include "gen/idiom.h"
#include "gen/kind.h"

enum { THREADS, ADDRESSES, STRIDE, ITEMS, RETURNS, BLOCK };

static bool plan(const uint64_t *value, struct launch *launch, struct error *)
{
    *launch = (struct launch){
        "atomics",
        VOLTA,
        .grid = {divide_up(value[THREADS], value[BLOCK])},
        .block = {value[BLOCK]},
        .arrays = {{value[ADDRESSES] * value[STRIDE], true}},
    };
    return true;
}

static void run(const uint64_t *value, struct warp *warp)
{
    uint64_t addresses[WARP_LANES];
    uint64_t counter = warp->first_thread % value[ADDRESSES];
    for (unsigned lane = 0; lane < WARP_LANES; lane++) {
        addresses[lane] = warp->array[0] + counter * value[STRIDE];
        counter = counter + 1 < value[ADDRESSES] ? counter + 1 : 0;
    }
    prologue(warp, 1);
    compute(warp, OP("ISETP.GE.AND", NONE, INDEX));
    exit_unless(warp, lanes_below(warp->first_thread, value[THREADS]));
    compute(warp, OP("MOV", TOTAL));
    struct loop loop = loop_begin(warp, value[ITEMS], COUNTER);
    do
        access_listed(warp,
                      value[RETURNS] ? OP("ATOMG.E.ADD.STRONG.GPU", TOTAL, POINTER, TOTAL)
                                     : OP("RED.E.ADD.STRONG.GPU", NONE, POINTER, TOTAL),
                      addresses);
    while (loop_again(warp, &loop));
}

const struct kind kind_atomics = {
    "global atomic adds to a number of counters",
    {
        [THREADS] = {"threads", PARAMETER_COUNT, "64Ki", "threads in all", .range = {1, MAX_COUNT}},
        [ADDRESSES] = {"addresses", PARAMETER_COUNT, "1", "counters", .range = {1, MAX_COUNT}},
        [STRIDE] = {"stride", PARAMETER_SIZE, "4", "from one counter to the next",
                    .range = {4, 1 << 20}, .multiple = 4},
        [ITEMS] = {"items", PARAMETER_COUNT, "1", "adds for each thread", .range = {1, 1000000}},
        [RETURNS] = {"returns", PARAMETER_FLAG, "no",
                     .meaning = "each add needs the last one's old value"},
        [BLOCK] = {BLOCK_PARAMETER("256")},
    },
    plan,
    run,
};
