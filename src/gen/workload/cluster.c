/* The blocks of a cluster pass a tile around a ring, through distributed shared memory. In each
 * round a thread moves one word to or from the next block, and then the cluster meets. */
#include "gen/hopper.h"
#include "gen/kind.h"

enum { OPERATION, CLUSTERS, SIZE, ROUNDS, BLOCK };
enum { LOAD, STORE, ASYNC, MEET };
enum { INPUT, OUTPUT };
enum { WORD = 4, MBARRIER = 1024, FIRST_TILE = MBARRIER + 128, REMOTE_POINTER = FIRST_FREE };

static uint64_t tile_bytes(const uint64_t *value)
{
    return value[BLOCK] * WORD;
}

static bool plan(const uint64_t *value, struct launch *launch, struct error *)
{
    uint64_t blocks = value[CLUSTERS] * value[SIZE];
    *launch = (struct launch){
        "cluster",
        HOPPER,
        .grid = {blocks},
        .block = {value[BLOCK]},
        .cluster = (uint32_t)value[SIZE],
        .shared_bytes = FIRST_TILE + 2 * tile_bytes(value),
        .arrays = {{blocks * tile_bytes(value), true}, {blocks * tile_bytes(value), false}},
    };
    return true;
}

/* Rounds alternate between two tiles, so that one barrier a round is enough. */
static uint64_t words_of(const uint64_t *value, const struct warp *warp, uint64_t rank,
                         uint64_t round)
{
    return cluster_address(rank, FIRST_TILE + round % 2 * tile_bytes(value) +
                                     warp->index * WARP_LANES * WORD);
}

static void exchange(const uint64_t *value, struct warp *warp, uint64_t round)
{
    if (value[OPERATION] == MEET) {
        relaxed_cluster_barrier(warp);
        return;
    }
    uint64_t rank = warp->block[0] % value[SIZE];
    uint64_t next = (rank + 1) % value[SIZE];
    uint64_t own = words_of(value, warp, rank, round);
    uint64_t remote = words_of(value, warp, next, round);
    if (value[OPERATION] == LOAD) {
        access_strided(warp, OP("STS", NONE, SHARED_POINTER, TOTAL), own, WORD);
        cluster_barrier(warp);
        access_strided(warp, OP("LD.E", TOTAL, REMOTE_POINTER), SHARED_WINDOW + remote, WORD);
        return;
    }
    if (value[OPERATION] == STORE) {
        access_strided(warp, OP("ST.E", NONE, REMOTE_POINTER, TOTAL), SHARED_WINDOW + remote, WORD);
    } else {
        warp->predicate = lanes_if(warp->index == 0);
        mbarrier_arrive_and_expect(warp, cluster_address(rank, MBARRIER),
                                   (uint32_t)tile_bytes(value));
        warp->predicate = ALL_LANES;
        /* The address's high half names the mbarrier that counts the bytes. */
        access_strided(warp, OP("STAS", NONE, REMOTE_POINTER, TOTAL),
                       cluster_address(next, MBARRIER) << 32 | remote, WORD);
        mbarrier_wait(warp, cluster_address(rank, MBARRIER), round % 2);
    }
    cluster_barrier(warp);
    access_strided(warp, OP("LDS", TOTAL, SHARED_POINTER), own, WORD);
}

static void run(const uint64_t *value, struct warp *warp)
{
    uint64_t offset = warp->first_thread * WORD;
    prologue(warp, 2);
    access_strided(warp, OP("LDG.E", TOTAL, pointer_to(INPUT)), warp->array[INPUT] + offset, WORD);
    compute(warp, OP("LEA", SHARED_POINTER, THREAD));
    compute(warp, OP("PRMT", REMOTE_POINTER, SHARED_POINTER));
    if (value[OPERATION] == ASYNC) {
        uint32_t outer = branch(warp, lanes_if(warp->index == 0));
        mbarrier_init(warp, cluster_address(warp->block[0] % value[SIZE], MBARRIER), 1);
        reconverge(warp, outer);
    }
    /* A block's memory may be touched only while that block runs. */
    cluster_barrier(warp);
    struct loop loop = loop_begin(warp, value[ROUNDS], COUNTER);
    do {
        exchange(value, warp, loop.index);
        compute(warp, OP("FADD", TOTAL, TOTAL));
    } while (loop_again(warp, &loop));
    access_strided(warp, OP("STG.E", NONE, pointer_to(OUTPUT), TOTAL), warp->array[OUTPUT] + offset,
                   WORD);
    cluster_barrier(warp);
}

const struct kind kind_cluster = {
    "a ring exchange through distributed shared memory",
    {
        [OPERATION] = {"op", PARAMETER_WORDS, "load",
                       "the remote access; async is STAS, and meet is none",
                       .choices = "load|store|async|meet"},
        [CLUSTERS] = {"clusters", PARAMETER_COUNT, "16", "clusters", .range = {1, 1000000}},
        [SIZE] = {"size", PARAMETER_COUNT, "4", "blocks in a cluster", .range = {2, 16}},
        [ROUNDS] = {"rounds", PARAMETER_COUNT, "16", "exchanges", .range = {1, 1000000}},
        [BLOCK] = {BLOCK_PARAMETER("256")},
    },
    plan,
    run,
};
