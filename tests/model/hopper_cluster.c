/* Thread-block clusters and distributed shared memory. A packet of 8 + 32 bytes is one flit. */
#include "gpu/gang.h"
#include "support/hopper_lines.h"
#include "support/suite.h"

#define SHARED_OF_0 "0x7f9000000400"
#define SHARED_OF_1 "0x7f9001000400"
#define BARRIER_OF_0 "0x400"
#define BARRIER_OF_1 "0x1000400"
#define SYNC CLUSTER_ARRIVE CLUSTER_WAIT
#define ADD OP("FADD", R5, R4)

enum { REMOTE_LOAD = 2 * HOPPER_DSM + PLAIN_SHARED };

static const char *two_blocks(const char *first, const char *second)
{
    return KERNEL({first, second}, .blocks = 2, .cluster = 2);
}

static struct totals run_blocks(const char *first, const char *second)
{
    return totals_of(two_blocks(first, second), PLAIN_HOPPER);
}

CASE(the_cluster_barrier_waits_for_word_of_the_last_block)
{
    assert_int_equal(run_blocks(SYNC ADD, PAUSE SYNC).cycles,
                     AFTER_PAUSE + HOPPER_DSM + 1 + PLAIN_ALU);
}

CASE(a_block_arrives_when_all_its_warps_have)
{
    const char *trace =
        KERNEL({SYNC ADD, SYNC, SYNC, PAUSE SYNC}, .blocks = 2, .warps = 2, .cluster = 2);
    assert_int_equal(cycles_of(trace, PLAIN_HOPPER), AFTER_PAUSE + HOPPER_DSM + 1 + PLAIN_ALU);
}

CASE(work_between_the_arrival_and_the_wait_hides_the_barrier)
{
    assert_int_equal(run_blocks(CLUSTER_ARRIVE PAUSE CLUSTER_WAIT ADD, SYNC).cycles,
                     1 + AFTER_PAUSE + 1 + PLAIN_ALU);
}

CASE(a_block_that_ends_is_excused_from_the_cluster_barrier)
{
    assert_int_equal(run_blocks(SYNC SYNC ADD, PAUSE).cycles,
                     HOPPER_SLOW + HOPPER_DSM + 1 + 2 + PLAIN_ALU);
}

CASE(a_block_that_never_reaches_the_cluster_barrier_is_named)
{
    struct error error = refusal_of(
        two_blocks(SYNC, INIT(BARRIER_OF_1, COUNT_1) WAIT(BARRIER_OF_1, EVEN) SYNC), PLAIN_HOPPER);
    assert_contains(error.message, "block (0,0,0) warp 0");
    assert_contains(error.message,
                    "the cluster barrier, which the block of rank 1 has not reached");
}

CASE(a_remote_load_crosses_the_link_twice)
{
    struct totals totals = run_blocks(ACCESS(LANE_0, R4, "LD.E", "2 " SHARED_OF_1) ADD, "");
    assert_int_equal(totals.cycles, REMOTE_LOAD + PLAIN_ALU);
    assert_int_equal(totals.sm[SM_DSM_LOADS], 1);
}

CASE(a_load_from_the_blocks_own_window_stays_in_its_sm)
{
    struct totals totals = run_blocks("", ACCESS(LANE_0, R4, "LD.E", "2 " SHARED_OF_1));
    assert_int_equal(totals.cycles, PLAIN_SHARED);
    assert_int_equal(totals.sm[SM_DSM_LOADS], 0);
}

CASE(a_replys_data_takes_its_flits)
{
    assert_int_equal(run_blocks(ACCESS(ALL, R4, "LD.E", "1 " SHARED_OF_1 " 4") ADD, "").cycles,
                     REMOTE_LOAD + 3 + PLAIN_ALU);
}

CASE(a_remote_access_conflicts_in_the_targets_banks)
{
    assert_int_equal(
        run_blocks(ACCESS("000000ff", R4, "LD.E", "1 " SHARED_OF_1 " 128") ADD, "").cycles,
        REMOTE_LOAD + 7 + PLAIN_ALU);
}

CASE(a_fence_waits_for_a_remote_stores_acknowledgement)
{
    struct totals totals = run_blocks(
        ACCESS(LANE_0, R255, "ST.E", "2 " SHARED_OF_1) SIMPLE("MEMBAR.ALL.GPU", 0) ADD, PAUSE);
    assert_int_equal(totals.cycles, REMOTE_LOAD + PLAIN_ALU);
    assert_int_equal(totals.sm[SM_DSM_BYTES_RECEIVED], 4);
}

CASE(an_arrival_reaches_the_mbarrier_of_another_block)
{
    assert_int_equal(run_blocks(INIT(BARRIER_OF_0, COUNT_1) WAIT(BARRIER_OF_0, EVEN),
                                INIT(BARRIER_OF_1, COUNT_1) PAUSE REMOTE_ARRIVE(BARRIER_OF_0))
                         .cycles,
                     1 + AFTER_PAUSE + HOPPER_DSM + PLAIN_SHARED);
}

CASE(each_lane_can_arrive_in_another_block)
{
    const char *trace =
        KERNEL({INIT(BARRIER_OF_0, COUNT_1) SIGNAL_BY("0000000f", ".RED.A1T0", "1 0x400 16777216",
                                                      "00000000") WAIT(BARRIER_OF_0, EVEN),
                INIT(BARRIER_OF_1, COUNT_1) WAIT(BARRIER_OF_1, EVEN),
                INIT("0x2000400", COUNT_1) WAIT("0x2000400", EVEN),
                INIT("0x3000400", COUNT_1) WAIT("0x3000400", EVEN)},
               .blocks = 4, .cluster = 4);
    struct totals totals = totals_of(trace, PLAIN_HOPPER);
    assert_int_equal(totals.sm[SM_MBARRIER_PHASES], 4);
    assert_int_equal(totals.cycles, 1 + 2 + HOPPER_DSM + PLAIN_SHARED);
}

CASE(an_asynchronous_store_completes_its_bytes_in_the_target)
{
    assert_int_equal(run_blocks(PAUSE ACCESS(ALL, R255, "STAS", "1 0x0100040001000800 4"),
                                INIT(BARRIER_OF_1, COUNT_1) ARRIVE_AND_EXPECT(
                                    BARRIER_OF_1, "00000080") WAIT(BARRIER_OF_1, EVEN))
                         .cycles,
                     AFTER_PAUSE + HOPPER_DSM + 3 + PLAIN_SHARED);
}

CASE(a_cluster_starts_only_when_all_its_blocks_have_room)
{
    enum { BLOCK = HOPPER_SLOW + PLAIN_ALU };
    const char *trace = KERNEL({PAUSE}, .blocks = 6, .cluster = 2);
    assert_int_equal(cycles_of(trace, HOPPER("sm.count=3", "sm.blocks=1")),
                     3 * BLOCK + 2 * PLAIN_DISPATCH);
}

CASE(blocks_of_a_cluster_share_an_sm_if_the_gpu_has_too_few)
{
    struct totals totals = totals_of(two_blocks(SYNC ADD, PAUSE SYNC), HOPPER("sm.count=1"));
    assert_int_equal(totals.cycles, AFTER_PAUSE + HOPPER_DSM + 1 + PLAIN_ALU);
}

CASE(a_cluster_that_cannot_be_resident_is_refused)
{
    struct error error =
        refusal_of(KERNEL({PAUSE}, .blocks = 8, .cluster = 8), HOPPER("sm.blocks=1"));
    assert_contains(error.message, "needs the 8 blocks of a cluster resident together");
    assert_contains(error.message, "sm.blocks");
}

CASE(a_cluster_is_a_box_of_the_grid)
{
    struct config config = plain_config(PLAIN_HOPPER);
    struct trace_kernel kernel = {.grid = {4, 4, 1},
                                  .block = {32, 1, 1},
                                  .cluster = {2, 2, 1},
                                  .block_count = 16,
                                  .warps_per_block = 1};
    struct occupancy occupancy;
    struct error error;
    assert_true(occupancy_of(&config, &kernel, &occupancy, &error));
    struct sm_load loads[4] = {};
    struct gangs gangs = {};
    gangs_init(&gangs, &config);
    const struct gang *last = gang_place(
        &gangs, loads, &config, &(struct gang_request){&kernel, &occupancy, .first_block = 12}, 0);
    static const uint64_t blocks[] = {10, 11, 14, 15};
    for (unsigned rank = 0; rank < COUNT_OF(blocks); rank++)
        assert_int_equal(last->starts[rank].block, blocks[rank]);
    gangs_free(&gangs);
}
