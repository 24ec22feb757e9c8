/* One thread follows a ring of pointers. Its loop has no counter and no branch, so one more step
 * costs exactly one load's latency. */
#include "gen/hopper.h"
#include "gen/kind.h"

enum { SPACE, FOOTPRINT, STRIDE, STEPS, SKIP_L1 };
enum { GLOBAL, SHARED, LOCAL, CLUSTER, BULK };
enum { MAX_LOCAL_BYTES = 512 << 10, STACK_BOTTOM = (16 << 20) - MAX_LOCAL_BYTES };
enum { MBARRIER = 1024, BULK_TARGET = MBARRIER + 128 };

static bool plan(const uint64_t *value, struct launch *launch, struct error *error)
{
    static const unsigned alignments[] = {
        [GLOBAL] = 8, [SHARED] = 4, [LOCAL] = 4, [CLUSTER] = 8, [BULK] = 16};
    uint64_t space = value[SPACE];
    if (value[FOOTPRINT] < value[STRIDE])
        return bad_input(error, "footprint must be at least stride");
    if (value[STRIDE] % alignments[space])
        return bad_input(error, "in this space, stride must be a multiple of %u",
                         alignments[space]);
    if (space == LOCAL && value[FOOTPRINT] > MAX_LOCAL_BYTES)
        return bad_input(error, "a thread has at most 512 KiB of local memory");
    if (space != GLOBAL && value[SKIP_L1])
        return bad_input(error, "skip_l1 needs space=global");
    const uint64_t shared_bytes[] = {[SHARED] = value[FOOTPRINT],
                                     [CLUSTER] = value[FOOTPRINT],
                                     [BULK] = BULK_TARGET + value[STRIDE]};
    unsigned blocks = space == CLUSTER ? 2 : 0;
    *launch = (struct launch){
        "chase",
        space == CLUSTER || space == BULK ? HOPPER : VOLTA,
        .grid = {blocks},
        .cluster = blocks,
        .shared_bytes = shared_bytes[space],
        .arrays = {{space == GLOBAL || space == BULK ? value[FOOTPRINT] : 0, true}},
    };
    return true;
}

static void copy_stride(const uint64_t *value, struct warp *warp, uint64_t offset, unsigned parity)
{
    uint32_t bytes = (uint32_t)value[STRIDE];
    mbarrier_arrive_and_expect(warp, MBARRIER, bytes);
    bulk_copy(warp, "UBLKCP.S.G", &(struct matrix){warp->array[0], 1, value[FOOTPRINT]},
              (struct box){0, offset, 1, bytes}, MBARRIER, 0);
    mbarrier_wait(warp, MBARRIER, parity);
}

static void walk(const uint64_t *value, struct warp *warp)
{
    const struct {
        const char *opcode;
        uint64_t base;
    } rings[] = {
        [GLOBAL] = {memory_opcode(value[SKIP_L1] ? LOAD_PAST_L1 : LOAD_GLOBAL, 8), warp->array[0]},
        [SHARED] = {"LDS", 0},
        [LOCAL] = {"LDL", STACK_BOTTOM},
        [CLUSTER] = {"LD.E.64", SHARED_WINDOW + cluster_address(1, 0)},
    };
    uint64_t pointers = value[FOOTPRINT] / value[STRIDE];
    struct loop loop = loop_begin(warp, value[STEPS], NONE);
    do {
        uint64_t offset = loop.index % pointers * value[STRIDE];
        if (value[SPACE] == BULK)
            copy_stride(value, warp, offset, loop.index % 2);
        else
            access_strided(warp, OP(rings[value[SPACE]].opcode, POINTER, POINTER),
                           rings[value[SPACE]].base + offset, 0);
    } while (loop_again(warp, &loop));
}

static void run(const uint64_t *value, struct warp *warp)
{
    compute(warp, OP("MOV", POINTER));
    if (value[SPACE] == BULK)
        mbarrier_init(warp, MBARRIER, 1);
    if (value[SPACE] != CLUSTER) {
        walk(value, warp);
        return;
    }
    /* The ring is in block 1, whose memory may be touched only while it runs. */
    cluster_barrier(warp);
    uint32_t outer = branch(warp, lanes_if(warp->block[0] == 0));
    walk(value, warp);
    reconverge(warp, outer);
    cluster_barrier(warp);
}

const struct kind kind_chase = {
    "one thread's dependent loads, for latency",
    {
        [SPACE] = {"space", PARAMETER_WORDS, "global",
                   "where the ring is; bulk copies each stride by TMA",
                   .choices = "global|shared|local|cluster|bulk"},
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
