/* The STREAM kernels. A block takes one tile of each array; a further pass is further blocks. */
#include "gen/idiom.h"
#include "gen/kind.h"

enum { OPERATION, BYTES, WIDTH, PASSES, BLOCK, ITEMS };
enum { READ, WRITE, COPY, TRIAD };

static const struct form {
    const char *name;
    unsigned inputs, outputs;
} forms[] = {
    [READ] = {"stream_read", 1, 0},
    [WRITE] = {"stream_write", 0, 1},
    [COPY] = {"stream_copy", 1, 1},
    [TRIAD] = {"stream_triad", 2, 1},
};

static uint64_t tile_count(const uint64_t *value)
{
    return divide_up(value[BYTES], value[BLOCK] * value[ITEMS] * value[WIDTH]);
}

static bool plan(const uint64_t *value, struct launch *launch, struct error *error)
{
    if (value[BYTES] % value[WIDTH])
        return bad_input(error, "bytes must be a multiple of width");
    const struct form *form = &forms[value[OPERATION]];
    *launch = (struct launch){form->name, VOLTA, .grid = {tile_count(value) * value[PASSES]},
                              .block = {value[BLOCK]}};
    for (unsigned i = 0; i < form->inputs + form->outputs; i++)
        launch->arrays[i] = (struct array){value[BYTES], i < form->inputs};
    return true;
}

static uint16_t data(const uint64_t *value, unsigned input, unsigned item)
{
    return (uint16_t)(FIRST_FREE + (input * value[ITEMS] + item) * value[WIDTH] / 4);
}

static void move_item(const uint64_t *value, struct warp *warp, struct operation operation,
                      unsigned array, uint64_t element)
{
    warp->predicate = lanes_below(element, value[BYTES] / value[WIDTH]);
    access_strided(warp, operation, warp->array[array] + element * value[WIDTH],
                   (int64_t)value[WIDTH]);
    warp->predicate = ALL_LANES;
}

static void compute_item(const uint64_t *value, struct warp *warp, unsigned item)
{
    for (unsigned word = 0; word < value[WIDTH] / 4; word++) {
        uint16_t first = data(value, 0, item) + word;
        if (value[OPERATION] == READ)
            compute(warp, OP("FADD", TOTAL, TOTAL, first));
        else if (value[OPERATION] == WRITE)
            compute(warp, OP("MOV", first));
        else if (value[OPERATION] == TRIAD)
            compute(warp, OP("FFMA", first, data(value, 1, item) + word, first));
    }
}

static void run(const uint64_t *value, struct warp *warp)
{
    const struct form *form = &forms[value[OPERATION]];
    uint64_t tile = warp->block[0] % tile_count(value);
    uint64_t first = tile * value[BLOCK] * value[ITEMS] + (uint64_t)warp->index * WARP_LANES;
    prologue(warp, form->inputs + form->outputs);
    compute(warp, OP("ISETP.GE.AND", NONE, INDEX));
    exit_unless(warp, lanes_below(first, value[BYTES] / value[WIDTH]));

    const char *load = memory_opcode(LOAD_GLOBAL, value[WIDTH]);
    const char *store = memory_opcode(STORE_GLOBAL, value[WIDTH]);
    for (unsigned item = 0; item < value[ITEMS]; item++)
        for (unsigned input = 0; input < form->inputs; input++)
            move_item(value, warp, OP(load, data(value, input, item), pointer_to(input)), input,
                      first + item * value[BLOCK]);
    for (unsigned item = 0; item < value[ITEMS]; item++) {
        compute_item(value, warp, item);
        if (form->outputs)
            move_item(value, warp, OP(store, NONE, pointer_to(form->inputs), data(value, 0, item)),
                      form->inputs, first + item * value[BLOCK]);
    }
    if (!form->outputs)
        keep_total(warp);
}

const struct kind kind_stream = {
    "coalesced sweeps through arrays, for DRAM bandwidth",
    {
        [OPERATION] = {"op", PARAMETER_WORDS, "copy", "the kernel",
                       .choices = "read|write|copy|triad"},
        [BYTES] = {"bytes", PARAMETER_SIZE, "4MiB", "size of each array",
                   .range = {4, MAX_FOOTPRINT}},
        [WIDTH] = {WIDTH_PARAMETER("4")},
        [PASSES] = {"passes", PARAMETER_COUNT, "1", "sweeps in one kernel", .range = {1, 1000000}},
        [BLOCK] = {BLOCK_PARAMETER("256")},
        [ITEMS] = {"items", PARAMETER_COUNT, "4", "elements for each thread", .range = {1, 16}},
    },
    plan,
    run,
};
