/* A Jacobi sweep of a star-shaped stencil over a plane of floats, which is zero past its edges. */
#include "gen/idiom.h"
#include "gen/kind.h"

enum { NX, NY, RADIUS };
enum { BLOCK_ROWS = 8, WORD = 4 };

static bool plan(const uint64_t *value, struct launch *launch, struct error *)
{
    uint64_t bytes = matrix_bytes(&(struct matrix){0, value[NY], value[NX] * WORD});
    *launch = (struct launch){
        "stencil",
        VOLTA,
        .grid = {divide_up(value[NX], WARP_LANES), divide_up(value[NY], BLOCK_ROWS)},
        .block = {WARP_LANES, BLOCK_ROWS},
        .arrays = {{bytes, true}, {bytes, false}},
    };
    return true;
}

static void run(const uint64_t *value, struct warp *warp)
{
    const struct lane_grid lanes = {WARP_LANES, WORD, 0};
    struct matrix from = {warp->array[warp->launch % 2], value[NY], value[NX] * WORD};
    struct matrix to = {warp->array[1 - warp->launch % 2], value[NY], value[NX] * WORD};
    uint64_t x = warp->block[0] * WARP_LANES;
    uint64_t y = warp->block[1] * BLOCK_ROWS + warp->index;
    prologue(warp, 2);
    compute(warp, OP("ISETP.GE.AND", NONE, INDEX));
    exit_unless(warp, lanes_below(x, value[NX]) & lanes_if(y < value[NY]));

    access_matrix(warp, OP("LDG.E", TOTAL, pointer_to(0)), &from, y, x * WORD, lanes);
    uint16_t next = FIRST_FREE;
    for (uint64_t distance = 1; distance <= value[RADIUS]; distance++) {
        for (unsigned side = 0; side < 2; side++) {
            uint64_t step = side ? distance : -distance;
            compute(warp, OP("IMAD.WIDE", pointer_to(2 + side), INDEX, pointer_to(0)));
            access_matrix(warp, OP("LDG.E", next++, pointer_to(0)), &from, y, (x + step) * WORD,
                          lanes);
            access_matrix(warp, OP("LDG.E", next++, pointer_to(2 + side)), &from, y + step,
                          x * WORD, lanes);
        }
    }
    compute(warp, OP("FMUL", TOTAL, TOTAL));
    for (unsigned neighbour = FIRST_FREE; neighbour < next; neighbour++)
        compute(warp, OP("FFMA", TOTAL, neighbour, TOTAL));
    access_matrix(warp, OP("STG.E", NONE, pointer_to(1), TOTAL), &to, y, x * WORD, lanes);
}

const struct kind kind_stencil = {
    "a two-dimensional stencil; each launch reads what the one before wrote",
    {
        [NX] = {"nx", PARAMETER_COUNT, "1024", "points in a row", .range = {1, MAX_DIMENSION}},
        [NY] = {"ny", PARAMETER_COUNT, "1024", "rows", .range = {1, MAX_DIMENSION}},
        [RADIUS] = {"radius", PARAMETER_COUNT, "1", "neighbours in each direction",
                    .range = {1, 8}},
    },
    plan,
    run,
};
