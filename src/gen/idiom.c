#include "gen/idiom.h"

#include "base/numbers.h"

enum { ROW_ALIGNMENT = 16 };

const char *memory_opcode(enum memory_opcode opcode, uint64_t width)
{
    static const char *const opcodes[][3] = {
        [LOAD_GLOBAL] = {"LDG.E", "LDG.E.64", "LDG.E.128"},
        [LOAD_PAST_L1] = {"LDG.E.STRONG.GPU", "LDG.E.64.STRONG.GPU", "LDG.E.128.STRONG.GPU"},
        [STORE_GLOBAL] = {"STG.E", "STG.E.64", "STG.E.128"},
        [LOAD_SHARED] = {"LDS", "LDS.64", "LDS.128"},
        [STORE_SHARED] = {"STS", "STS.64", "STS.128"},
        [ATOMIC_SHARED] = {"ATOMS.ADD", "ATOMS.EXCH.64", "ATOMS.EXCH.128"},
    };
    return opcodes[opcode][width / 8];
}

void prologue(struct warp *warp, unsigned arrays)
{
    compute(warp, OP("MOV", STACK));
    compute(warp, OP("S2R", THREAD));
    compute(warp, OP("S2R", INDEX));
    compute(warp, OP("IMAD", INDEX, INDEX, THREAD));
    for (unsigned array = 0; array < arrays; array++)
        compute(warp, OP("IMAD.WIDE", pointer_to(array), INDEX));
}

void advance_pointer(struct warp *warp, unsigned array)
{
    uint16_t low = pointer_to(array);
    compute(warp, OP("IADD3", low, low));
    compute(warp, OP("IADD3.X", low + 1, low + 1));
}

void clear_registers(struct warp *warp, uint16_t first, unsigned count)
{
    for (unsigned i = 0; i < count; i += 2)
        compute(warp, OP("CS2R", first + i));
}

void sum_across_warp(struct warp *warp, uint16_t value)
{
    for (unsigned distance = WARP_LANES / 2; distance; distance /= 2) {
        compute(warp, OP("SHFL.BFLY", SCRATCH, value));
        compute(warp, OP("FADD", value, value, SCRATCH));
    }
}

void keep_total(struct warp *warp)
{
    compute(warp, OP("FSETP.EQ.AND", NONE, TOTAL));
    warp->predicate = 0;
    access_strided(warp, OP("STG.E", NONE, POINTER, TOTAL), 0, 0);
    warp->predicate = ALL_LANES;
}

void random_pointer(struct warp *warp, uint16_t pointer)
{
    compute(warp, OP("IMAD", INDEX, INDEX));
    compute(warp, OP("IMAD.HI.U32", SCRATCH, INDEX));
    compute(warp, OP("IMAD.WIDE.U32", pointer, SCRATCH));
}

uint64_t random_below(uint64_t limit, uint64_t seed, uint64_t index)
{
    const uint64_t golden_ratio = UINT64_C(0x9e3779b97f4a7c15);
    uint64_t random = scramble(scramble(seed) + (index + 1) * golden_ratio);
    return (uint64_t)(((unsigned __int128)random * limit) >> 64);
}

static void run_rounds(const uint64_t *value, struct warp *warp, uint64_t first, uint64_t rounds,
                       unsigned items, loop_body *body)
{
    uint32_t outer = branch(warp, lanes_if(rounds > 0));
    struct loop loop = loop_begin(warp, rounds, COUNTER);
    do
        body(value, warp, first + loop.index * items, items);
    while (loop_again(warp, &loop));
    reconverge(warp, outer);
}

void unrolled_loop(const uint64_t *value, struct warp *warp, uint64_t count, unsigned factor,
                   loop_body *body)
{
    run_rounds(value, warp, 0, count / factor, factor, body);
    run_rounds(value, warp, count - count % factor, count % factor, 1, body);
}

uint64_t matrix_pitch(uint64_t row_bytes)
{
    return round_up(row_bytes, ROW_ALIGNMENT);
}

uint64_t matrix_bytes(const struct matrix *matrix)
{
    return matrix->rows * matrix_pitch(matrix->row_bytes);
}

static bool is_inside(const struct matrix *matrix, uint64_t row, uint64_t byte,
                      struct lane_grid grid, unsigned lane)
{
    return row + (lane >> lowest_bit(grid.columns)) * grid.row_stride < matrix->rows &&
           byte + (lane & (grid.columns - 1)) * grid.column_stride < matrix->row_bytes;
}

void access_matrix(struct warp *warp, struct operation operation, const struct matrix *matrix,
                   uint64_t row, uint64_t byte, struct lane_grid grid)
{
    uint32_t predicate = warp->predicate;
    if (!is_inside(matrix, row, byte, grid, 0) ||
        !is_inside(matrix, row, byte, grid, WARP_LANES - 1))
        for (unsigned lane = 0; lane < WARP_LANES; lane++)
            if (!is_inside(matrix, row, byte, grid, lane))
                warp->predicate &= ~(UINT32_C(1) << lane);
    uint64_t pitch = matrix_pitch(matrix->row_bytes);
    uint64_t base = matrix->base + row * pitch + byte;
    grid.row_stride *= pitch;
    if (grid.columns == WARP_LANES)
        access_strided(warp, operation, base, (int64_t)grid.column_stride);
    else
        access_grid(warp, operation, base, grid);
    warp->predicate = predicate;
}
