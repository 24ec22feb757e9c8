/* One thread follows a ring of pointers. Its loop has no counter and no branch, so one more step
 * costs exactly one load's latency. */
#include "gen/idiom.h"
#include "gen/kind.h"

enum { SPACE, FOOTPRINT, STRIDE, STEPS, SKIP_L1 };
enum { GLOBAL, SHARED, LOCAL };
enum { MAX_LOCAL_BYTES = 512 << 10, STACK_BOTTOM = (16 << 20) - MAX_LOCAL_BYTES };

static bool plan(const uint64_t *value, struct launch *launch, struct error *error)
{
    if (value[FOOTPRINT] < value[STRIDE])
        return bad_input(error, "footprint must be at least stride");
    if (value[SPACE] == GLOBAL && value[STRIDE] % 8)
        return bad_input(error, "global pointers have 8 bytes: stride must be a multiple of 8");
    if (value[SPACE] == LOCAL && value[FOOTPRINT] > MAX_LOCAL_BYTES)
        return bad_input(error, "a thread has at most 512 KiB of local memory");
    if (value[SPACE] != GLOBAL && value[SKIP_L1])
        return bad_input(error, "skip_l1 needs space=global");
    *launch = (struct launch){
        "chase",
        VOLTA,
        .shared_bytes = value[SPACE] == SHARED ? value[FOOTPRINT] : 0,
        .arrays = {{value[SPACE] == GLOBAL ? value[FOOTPRINT] : 0, true}},
    };
    return true;
}

static void run(const uint64_t *value, struct warp *warp)
{
    const char *opcodes[] = {
        [GLOBAL] = memory_opcode(value[SKIP_L1] ? LOAD_PAST_L1 : LOAD_GLOBAL, 8),
        [SHARED] = "LDS",
        [LOCAL] = "LDL",
    };
    const uint64_t bases[] = {[GLOBAL] = warp->array[0], [SHARED] = 0, [LOCAL] = STACK_BOTTOM};
    uint64_t pointers = value[FOOTPRINT] / value[STRIDE];
    compute(warp, OP("MOV", POINTER));
    struct loop loop = loop_begin(warp, value[STEPS], NONE);
    do
        access_strided(warp, OP(opcodes[value[SPACE]], POINTER, POINTER),
                       bases[value[SPACE]] + loop.index % pointers * value[STRIDE], 0);
    while (loop_again(warp, &loop));
}

const struct kind kind_chase = {
    "one thread's dependent loads, for latency",
    {
        [SPACE] = {"space", PARAMETER_WORDS, "global", "where the ring is",
                   .choices = "global|shared|local"},
        [FOOTPRINT] = {"footprint", PARAMETER_SIZE, "16KiB", "size of the ring",
                       .range = {4, MAX_FOOTPRINT}},
        [STRIDE] = {"stride", PARAMETER_SIZE, "128", "from one pointer to the next",
                    .range = {4, MAX_FOOTPRINT}, .multiple = 4},
        [STEPS] = {"steps", PARAMETER_COUNT, "1024", "loads", .range = {1, MAX_COUNT / 10}},
        [SKIP_L1] = {"skip_l1", PARAMETER_FLAG, "no", .meaning = "load with .STRONG.GPU"},
    },
    plan,
    run,
};
