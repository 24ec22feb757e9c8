/* Passes over one footprint, in coalesced warp accesses. For the L2, the blocks share each pass and
 * their loads skip the L1. For the L1 and shared memory, every block makes all the passes. */
#include "gen/idiom.h"
#include "gen/kind.h"

enum { LEVEL, OPERATION, FOOTPRINT, PASSES, ORDER, SEED, WIDTH, BLOCKS, BLOCK };
enum { L2, L1, SHARED };
enum { READ, WRITE, UPDATE };
enum { SEQUENTIAL, RANDOM };
enum { UNROLL = 8 };

static uint64_t span_bytes(const uint64_t *value)
{
    return WARP_LANES * value[WIDTH];
}

static uint64_t span_count(const uint64_t *value)
{
    return value[FOOTPRINT] / span_bytes(value);
}

static uint64_t block_warps(const uint64_t *value)
{
    return value[BLOCK] / WARP_LANES;
}

static bool plan(const uint64_t *value, struct launch *launch, struct error *error)
{
    static const char *const names[] = {"reuse_l2", "reuse_l1", "reuse_shared"};
    if (value[FOOTPRINT] % span_bytes(value))
        return bad_input(error, "footprint must be a multiple of 32 x width");
    uint64_t tiles = divide_up(span_count(value) * value[PASSES], block_warps(value) * UNROLL);
    bool is_shared = value[LEVEL] == SHARED;
    *launch = (struct launch){
        names[value[LEVEL]],
        VOLTA,
        .grid = {value[LEVEL] == L2 ? tiles : value[BLOCKS]},
        .block = {value[BLOCK]},
        .shared_bytes = is_shared ? value[FOOTPRINT] : 0,
        .arrays = {{is_shared ? 0 : value[FOOTPRINT], true}},
    };
    return true;
}

/* Warp accesses are numbered through all passes, and a block's warps take them in turn. */
static uint64_t first_access(const uint64_t *value, const struct warp *warp)
{
    return warp->index + (value[LEVEL] == L2 ? warp->block[0] * block_warps(value) * UNROLL : 0);
}

static void access_spans(const uint64_t *value, struct warp *warp, uint64_t first, unsigned items)
{
    static const enum memory_opcode loads[] = {LOAD_PAST_L1, LOAD_GLOBAL, LOAD_SHARED};
    bool is_shared = value[LEVEL] == SHARED;
    const char *load = memory_opcode(loads[value[LEVEL]], value[WIDTH]);
    const char *store = memory_opcode(is_shared ? STORE_SHARED : STORE_GLOBAL, value[WIDTH]);
    uint64_t spans = span_count(value);
    uint64_t addresses[UNROLL];
    for (unsigned item = 0; item < items; item++) {
        uint64_t access = first_access(value, warp) + (first + item) * block_warps(value);
        uint64_t span =
            value[ORDER] == RANDOM ? random_below(spans, value[SEED], access) : access % spans;
        addresses[item] = (is_shared ? 0 : warp->array[0]) + span * span_bytes(value);
        if (value[ORDER] == RANDOM)
            random_pointer(warp, POINTER);
        if (value[OPERATION] != WRITE)
            access_strided(warp, OP(load, FIRST_FREE + item * value[WIDTH] / 4, POINTER),
                           addresses[item], (int64_t)value[WIDTH]);
    }
    for (unsigned item = 0; item < items; item++) {
        uint16_t data = FIRST_FREE + item * value[WIDTH] / 4;
        if (value[OPERATION] != WRITE)
            compute(warp, OP("FADD", value[OPERATION] == READ ? TOTAL : data, TOTAL, data));
        if (value[OPERATION] != READ)
            access_strided(warp, OP(store, NONE, POINTER, data), addresses[item],
                           (int64_t)value[WIDTH]);
    }
    compute(warp, OP("IADD3", POINTER, POINTER));
}

static void run(const uint64_t *value, struct warp *warp)
{
    uint64_t accesses = span_count(value) * value[PASSES];
    uint64_t left = accesses - min_of(first_access(value, warp), accesses);
    uint64_t count = divide_up(left, block_warps(value));
    prologue(warp, 1);
    unrolled_loop(value, warp, value[LEVEL] == L2 ? min_of(count, UNROLL) : count, UNROLL,
                  access_spans);
    keep_total(warp);
}

const struct kind kind_reuse = {
    "repeated passes over a footprint, for the bandwidth and capacity of a level",
    {
        [LEVEL] = {"level", PARAMETER_WORDS, "l2", "what the footprint is meant for",
                   .choices = "l2|l1|shared"},
        [OPERATION] = {"op", PARAMETER_WORDS, "read", "the access; an update reads, then writes",
                       .choices = "read|write|update"},
        [FOOTPRINT] = {"footprint", PARAMETER_SIZE, "32KiB", "size of the array",
                       .range = {128, MAX_FOOTPRINT}},
        [PASSES] = {"passes", PARAMETER_COUNT, "8", "footprints' worth of accesses",
                    .range = {1, 1000000}},
        [ORDER] = {"order", PARAMETER_WORDS, "sequential", "of the warp accesses",
                   .choices = "sequential|random"},
        [SEED] = {SEED_PARAMETER},
        [WIDTH] = {WIDTH_PARAMETER("16")},
        [BLOCKS] = {"blocks", PARAMETER_COUNT, "80", "blocks, unless level=l2",
                    .range = {1, MAX_BLOCKS}},
        [BLOCK] = {BLOCK_PARAMETER("256")},
    },
    plan,
    run,
};
