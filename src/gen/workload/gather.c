/* Each lane reads at random. Indices are hashed in registers, so there is no other traffic. */
#include "gen/idiom.h"
#include "gen/kind.h"

enum { FOOTPRINT, ACCESSES, SEED, WIDTH, BLOCK, ITEMS };

static bool plan(const uint64_t *value, struct launch *launch, struct error *error)
{
    if (value[FOOTPRINT] % value[WIDTH])
        return bad_input(error, "footprint must be a multiple of width");
    *launch = (struct launch){
        "gather",
        VOLTA,
        .grid = {divide_up(value[ACCESSES], value[BLOCK] * value[ITEMS])},
        .block = {value[BLOCK]},
        .arrays = {{value[FOOTPRINT], true}},
    };
    return true;
}

static uint16_t data(const uint64_t *value, unsigned item)
{
    return (uint16_t)(FIRST_FREE + item * max_of(value[WIDTH] / 4, 2));
}

static void run(const uint64_t *value, struct warp *warp)
{
    uint64_t elements = value[FOOTPRINT] / value[WIDTH];
    uint64_t first =
        warp->block[0] * value[BLOCK] * value[ITEMS] + (uint64_t)warp->index * WARP_LANES;
    prologue(warp, 0);
    for (unsigned item = 0; item < value[ITEMS]; item++, first += value[BLOCK]) {
        uint64_t addresses[WARP_LANES];
        for (unsigned lane = 0; lane < WARP_LANES; lane++)
            addresses[lane] =
                warp->array[0] + random_below(elements, value[SEED], first + lane) * value[WIDTH];
        uint16_t target = data(value, item);
        random_pointer(warp, target);
        warp->predicate = lanes_below(first, value[ACCESSES]);
        access_listed(warp, OP(memory_opcode(LOAD_GLOBAL, value[WIDTH]), target, target),
                      addresses);
        warp->predicate = ALL_LANES;
    }
    for (unsigned item = 0; item < value[ITEMS]; item++)
        compute(warp, OP("FADD", TOTAL, TOTAL, data(value, item)));
    keep_total(warp);
}

const struct kind kind_gather = {
    "uncoalesced reads of random elements",
    {
        [FOOTPRINT] = {"footprint", PARAMETER_SIZE, "16MiB", "size of the table",
                       .range = {4, MAX_FOOTPRINT}},
        [ACCESSES] = {"accesses", PARAMETER_COUNT, "256Ki", "elements read, by all threads",
                      .range = {1, MAX_COUNT / 10}},
        [SEED] = {SEED_PARAMETER},
        [WIDTH] = {WIDTH_PARAMETER("4")},
        [BLOCK] = {BLOCK_PARAMETER("256")},
        [ITEMS] = {"items", PARAMETER_COUNT, "4", "reads for each thread", .range = {1, 16}},
    },
    plan,
    run,
};
