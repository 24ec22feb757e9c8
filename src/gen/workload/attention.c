/* The forward pass of attention, in the manner of FlashAttention-2. A block takes 64 queries of one
 * head, 16 for each warp, through tiles of 64 keys with a running softmax. Each copy overlaps the
 * product that does not need it. */
#include "gen/kind.h"
#include "gen/tensor.h"

enum { SEQUENCE, HEADS, HEAD_DIM, CAUSAL };
enum { QUERIES, KEYS, VALUES, OUTPUT };
enum { WARPS = 4, TILE = WARPS * FRAGMENT, KEY_FRAGMENTS = TILE / FRAGMENT };
enum {
    MAXIMA = FIRST_FREE, /* a thread has part of two rows */
    SCALES = MAXIMA + 2,
    WEIGHT_SUMS = SCALES + 2,
    OPERANDS_B = WEIGHT_SUMS + 4, /* two fragments, used in turn */
    WEIGHTS = OPERANDS_B + 2 * FRAGMENT_REGISTERS,
    SCORES = WEIGHTS + KEY_FRAGMENTS * FRAGMENT_REGISTERS,
    SCORE_COUNT = KEY_FRAGMENTS * SUM_REGISTERS,
    QUERY = SCORES + SCORE_COUNT, /* then the output's sums */
};

static unsigned head_fragments(const uint64_t *value)
{
    return (unsigned)value[HEAD_DIM] / FRAGMENT;
}

static uint16_t output_sums(const uint64_t *value, unsigned fragment)
{
    return (uint16_t)(QUERY + head_fragments(value) * FRAGMENT_REGISTERS +
                      fragment * SUM_REGISTERS);
}

static struct shared_tile tile_of(const uint64_t *value, unsigned array)
{
    struct shared_tile tile = {0, TILE, (unsigned)value[HEAD_DIM] * HALF};
    tile.address = array * shared_tile_bytes(tile);
    return tile;
}

static struct matrix head_of(const uint64_t *value, const struct warp *warp, unsigned array)
{
    struct matrix head = {0, value[SEQUENCE], value[HEAD_DIM] * HALF};
    head.base = warp->array[array] + warp->block[1] * matrix_bytes(&head);
    return head;
}

static bool plan(const uint64_t *value, struct launch *launch, struct error *)
{
    uint64_t bytes = value[HEADS] * value[SEQUENCE] * value[HEAD_DIM] * HALF;
    *launch = (struct launch){
        "attention",
        AMPERE,
        .grid = {divide_up(value[SEQUENCE], TILE), value[HEADS]},
        .block = {WARPS * WARP_LANES},
        .shared_bytes = tile_of(value, OUTPUT).address,
        .arrays = {{bytes, true}, {bytes, true}, {bytes, true}, {bytes, false}},
    };
    return true;
}

static void fetch(const uint64_t *value, struct warp *warp, unsigned array, uint64_t tile)
{
    struct matrix head = head_of(value, warp, array);
    copy_tile(warp, WARPS, tile_of(value, array), array, &head, tile * TILE, 0);
    commit_copies(warp);
}

static void await_copies(struct warp *warp)
{
    wait_for_groups(warp, "DEPBAR.LE", 0);
    block_barrier(warp);
}

/* sums += (registers from `left`) x a tile, loading each fragment of it one product ahead. */
static void multiply(struct warp *warp, uint16_t sums, uint16_t left, struct shared_tile tile,
                     bool transposes)
{
    unsigned across = tile.row_bytes / (FRAGMENT * HALF);
    unsigned results = transposes ? across : KEY_FRAGMENTS;
    unsigned count = across * KEY_FRAGMENTS;
    for (unsigned i = 0; i <= count; i++) {
        unsigned depth = i / results;
        unsigned result = i % results;
        if (i < count)
            load_fragment(warp, OPERANDS_B + i % 2 * FRAGMENT_REGISTERS, tile,
                          transposes ? depth : result, transposes ? result : depth, transposes);
        if (i > 0)
            multiply_fragments(warp, sums + (i - 1) % results * SUM_REGISTERS,
                               left + (i - 1) / results * FRAGMENT_REGISTERS,
                               OPERANDS_B + (i - 1) % 2 * FRAGMENT_REGISTERS);
    }
}

/* Sums alternate between a thread's two rows in pairs. */
static unsigned row_of(unsigned sum)
{
    return sum / 2 % 2;
}

/* Four lanes share a row. */
static void combine_rows(struct warp *warp, const char *opcode, uint16_t rows)
{
    for (unsigned round = 0; round < 2; round++) {
        for (unsigned row = 0; row < 2; row++)
            compute(warp, OP("SHFL.BFLY", TOTAL + row, rows + row));
        for (unsigned row = 0; row < 2; row++)
            compute(warp, OP(opcode, rows + row, rows + row, TOTAL + row));
    }
}

static void scale_output(const uint64_t *value, struct warp *warp)
{
    for (unsigned i = 0; i < head_fragments(value) * SUM_REGISTERS; i++) {
        uint16_t sum = output_sums(value, 0) + i;
        compute(warp, OP("FMUL", sum, sum, SCALES + row_of(i)));
    }
}

static void softmax(const uint64_t *value, struct warp *warp)
{
    for (unsigned row = 0; row < 2; row++)
        compute(warp, OP("MOV", SCALES + row, MAXIMA + row));
    for (unsigned i = 0; i < SCORE_COUNT; i++)
        compute(warp, OP("FMNMX", MAXIMA + row_of(i), MAXIMA + row_of(i), SCORES + i));
    combine_rows(warp, "FMNMX", MAXIMA);
    for (unsigned row = 0; row < 2; row++) {
        compute(warp, OP("FADD", SCALES + row, SCALES + row, MAXIMA + row));
        compute(warp, OP("MUFU.EX2", SCALES + row, SCALES + row));
        compute(warp, OP("FMUL", WEIGHT_SUMS + row, WEIGHT_SUMS + row, SCALES + row));
    }
    for (unsigned i = 0; i < SCORE_COUNT; i++)
        compute(warp, OP("FFMA", SCORES + i, SCORES + i, MAXIMA + row_of(i)));
    for (unsigned i = 0; i < SCORE_COUNT; i++)
        compute(warp, OP("MUFU.EX2", SCORES + i, SCORES + i));
    scale_output(value, warp);
    for (unsigned i = 0; i < SCORE_COUNT; i++)
        compute(warp, OP("FADD", WEIGHT_SUMS + row_of(i), WEIGHT_SUMS + row_of(i), SCORES + i));
    for (unsigned i = 0; i < KEY_FRAGMENTS; i++)
        pack_sums(warp, WEIGHTS + i * FRAGMENT_REGISTERS, SCORES + i * SUM_REGISTERS);
}

static void mask_future(struct warp *warp, bool is_on_diagonal)
{
    uint32_t outer = branch(warp, lanes_if(is_on_diagonal));
    for (unsigned i = 0; i < SCORE_COUNT; i++)
        compute(warp, OP("FSEL", SCORES + i, SCORES + i));
    reconverge(warp, outer);
}

static void write_output(const uint64_t *value, struct warp *warp)
{
    struct matrix head = head_of(value, warp, OUTPUT);
    combine_rows(warp, "FADD", WEIGHT_SUMS);
    for (unsigned row = 0; row < 2; row++)
        compute(warp, OP("MUFU.RCP", SCALES + row, WEIGHT_SUMS + row));
    scale_output(value, warp);
    for (unsigned i = 0; i < head_fragments(value); i++)
        store_sums(warp, output_sums(value, i), OUTPUT, &head,
                   warp->block[0] * TILE + warp->index * FRAGMENT, i * FRAGMENT * HALF);
}

static void run(const uint64_t *value, struct warp *warp)
{
    prologue(warp, 4);
    compute(warp, OP("LEA", SHARED_POINTER, THREAD));
    fetch(value, warp, QUERIES, warp->block[0]);
    fetch(value, warp, KEYS, 0);
    clear_registers(warp, output_sums(value, 0), head_fragments(value) * SUM_REGISTERS);
    wait_for_groups(warp, "DEPBAR.LE", 1);
    block_barrier(warp);
    for (unsigned i = 0; i < head_fragments(value); i++)
        load_fragment(warp, QUERY + i * FRAGMENT_REGISTERS, tile_of(value, QUERIES), warp->index, i,
                      false);

    uint64_t tiles = value[CAUSAL] ? warp->block[0] + 1 : divide_up(value[SEQUENCE], TILE);
    struct loop loop = loop_begin(warp, tiles, COUNTER);
    do {
        bool is_last = loop.index + 1 == tiles;
        clear_registers(warp, SCORES, SCORE_COUNT);
        await_copies(warp);
        fetch(value, warp, VALUES, loop.index);
        multiply(warp, SCORES, QUERY, tile_of(value, KEYS), false);
        await_copies(warp);
        uint32_t outer = branch(warp, lanes_if(!is_last));
        fetch(value, warp, KEYS, loop.index + 1);
        reconverge(warp, outer);
        mask_future(warp, value[CAUSAL] && is_last);
        softmax(value, warp);
        multiply(warp, output_sums(value, 0), WEIGHTS, tile_of(value, VALUES), true);
    } while (loop_again(warp, &loop));
    write_output(value, warp);
}

const struct kind kind_attention = {
    "fused half-precision attention on Ampere's tensor cores",
    {
        [SEQUENCE] = {"sequence", PARAMETER_COUNT, "1024", "queries, and keys",
                      .range = {1, MAX_DIMENSION}},
        [HEADS] = {"heads", PARAMETER_COUNT, "8", "heads, of all batches", .range = {1, 65535}},
        [HEAD_DIM] = {"head_dim", PARAMETER_NUMBERS, "64", "elements of a head",
                      .choices = "64|128"},
        [CAUSAL] = {"causal", PARAMETER_FLAG, "no", .meaning = "a query sees no later key"},
    },
    plan,
    run,
};
