/* Shared-memory accesses that all have one pattern of lanes. */
#include "gen/idiom.h"
#include "gen/kind.h"

enum { OPERATION, ACCESSES, STRIDE, WAYS, WIDTH, BLOCKS, BLOCK };
enum { LOAD, STORE, ATOMIC };
enum { BANK_ROW_BYTES = 128, UNROLL = 8 };

/* The banks serve this many lanes in one pass. */
static uint64_t pass_lanes(const uint64_t *value)
{
    return BANK_ROW_BYTES / value[WIDTH];
}

static uint64_t address_of(const uint64_t *value, unsigned lane)
{
    if (!value[WAYS])
        return lane * value[STRIDE] * value[WIDTH];
    uint64_t place = lane % pass_lanes(value);
    return (uint64_t)lane * BANK_ROW_BYTES + (place < value[WAYS] ? 0 : place * value[WIDTH]);
}

static bool plan(const uint64_t *value, struct launch *launch, struct error *error)
{
    if (value[WAYS] > pass_lanes(value))
        return bad_input(error, "at this width a pass serves %d lanes, which is the most ways",
                         (int)pass_lanes(value));
    *launch = (struct launch){
        "banks",
        VOLTA,
        .grid = {value[BLOCKS]},
        .block = {value[BLOCK]},
        .shared_bytes = round_up(address_of(value, WARP_LANES - 1) + value[WIDTH], BANK_ROW_BYTES),
    };
    return true;
}

static void access_banks(const uint64_t *value, struct warp *warp, uint64_t, unsigned items)
{
    uint64_t width = value[WIDTH];
    uint64_t addresses[WARP_LANES];
    for (unsigned lane = 0; lane < WARP_LANES; lane++)
        addresses[lane] = address_of(value, lane);
    for (unsigned item = 0; item < items; item++) {
        uint16_t data = FIRST_FREE + item * width / 4;
        const struct operation operations[] = {
            [LOAD] = OP(memory_opcode(LOAD_SHARED, width), data, SHARED_POINTER),
            [STORE] = OP(memory_opcode(STORE_SHARED, width), NONE, SHARED_POINTER, data),
            [ATOMIC] = OP(memory_opcode(ATOMIC_SHARED, width), data, SHARED_POINTER, THREAD),
        };
        access_listed(warp, operations[value[OPERATION]], addresses);
    }
    if (value[OPERATION] != STORE)
        for (unsigned item = 0; item < items; item++)
            compute(warp, OP("FADD", TOTAL, TOTAL, FIRST_FREE + item * width / 4));
}

static void run(const uint64_t *value, struct warp *warp)
{
    uint64_t warps = value[BLOCKS] * value[BLOCK] / WARP_LANES;
    bool takes_one_more = warp->first_thread / WARP_LANES < value[ACCESSES] % warps;
    prologue(warp, 0);
    compute(warp, OP("IMAD.SHL.U32", SHARED_POINTER, THREAD));
    unrolled_loop(value, warp, value[ACCESSES] / warps + takes_one_more, UNROLL, access_banks);
    keep_total(warp);
}

const struct kind kind_banks = {
    "shared-memory accesses with a chosen bank conflict",
    {
        [OPERATION] = {"op", PARAMETER_WORDS, "load", "the access", .choices = "load|store|atomic"},
        [ACCESSES] = {"accesses", PARAMETER_COUNT, "8192", "warp accesses, by all warps",
                      .range = {1, MAX_COUNT / 10}},
        [STRIDE] = {"stride", PARAMETER_COUNT, "32", "elements from one lane to the next",
                    .range = {0, 1024}},
        [WAYS] = {"ways", PARAMETER_COUNT, "0", "lanes that meet in one bank; 0 to go by stride",
                  .range = {0, WARP_LANES}},
        [WIDTH] = {WIDTH_PARAMETER("4")},
        [BLOCKS] = {BLOCKS_PARAMETER("1")},
        [BLOCK] = {BLOCK_PARAMETER("256")},
    },
    plan,
    run,
};
