/* Memory instructions, through whole runs on the plain GPU. */
#include "config/derived.h"
#include "support/model_run.h"
#include "support/suite.h"

/* Lets the block's start pass, so that what needs R1 issues at AFTER_SETTLING. */
#define SETTLE OP("FADD", R1, R0) OP("FADD", R1, R1)
#define AFTER_SETTLING (2 * PLAIN_ALU)
#define USE OP("FADD", R1, R1)
#define CHASE(address) LOAD("LDG.E", R1, R1, address, 0)
#define LINE(address) LOAD("LDG.E", R1, R1, address, 4)
#define COPY(address) STORE("LDGSTS.E", R1, address, 0)
#define COMMIT BARE("LDGDEPBAR", 0)
#define FENCE BARE("MEMBAR.SC.GPU", 0)

CASE(a_pointer_chase_gives_each_configured_latency)
{
    assert_int_equal(cost_of(SETTLE, LOAD("LDS", R1, R1, 0x0, 0), nullptr), PLAIN_SHARED);
    assert_int_equal(cost_of(SETTLE, CHASE(0x0), nullptr), PLAIN_CLOSED_ROW);
    assert_int_equal(cost_of(CHASE(0x0), CHASE(0x80), nullptr), PLAIN_OPEN_ROW);
    assert_int_equal(cost_of(CHASE(0x0), LOAD("LDG.E.STRONG.GPU", R1, R1, 0x0, 0), nullptr),
                     PLAIN_L2_HIT);
    assert_int_equal(cost_of(CHASE(0x0), CHASE(0x0), nullptr), PLAIN_L1);
}

CASE(the_unloaded_latencies_that_a_config_shows_are_those_of_a_run)
{
    const char *const *changes =
        ASSIGNING("dram.channels=2", "dram.channel_hash=linear", "chip.count=2", "noc.flit=16",
                  "noc.header=20", "dram.bytes_per_cycle=8", "l1.fill_latency=9 cycles");
    struct config config = plain_config(changes);
    struct unloaded_latencies shown = derive_figures(&config).latency;
    assert_int_equal(cost_of(SETTLE, CHASE(0x0), changes), shown.dram_closed_row);
    assert_int_equal(cost_of(CHASE(0x0), CHASE(0x80), changes), shown.dram_open_row);
    assert_int_equal(cost_of(SETTLE, CHASE(0x100), changes),
                     shown.dram_closed_row + shown.remote_extra);
}

CASE(a_latency_in_ns_keeps_its_time_and_one_in_cycles_follows_its_clock)
{
    uint64_t rest = PLAIN_CLOSED_ROW - PLAIN_L2 - PLAIN_DRAM_PATH;
    assert_int_equal(
        cost_of(SETTLE, CHASE(0x0),
                ASSIGNING("clock.l2=2GHz", "l2.latency=10 cycles", "dram.latency=100 ns")),
        rest + 5 + 100);
    assert_int_equal(
        cost_of(SETTLE, CHASE(0x0),
                ASSIGNING("clock.l2=2GHz", "l2.latency=10 ns", "dram.latency=100 cycles")),
        rest + 10 + 50);
}

CASE(an_unloaded_read_spends_the_configured_time_in_each_stage)
{
    struct totals totals = totals_of(KERNEL({SETTLE CHASE(0x0)}), nullptr);
    const uint64_t expected[STAGE_COUNT] = {
        [STAGE_L1] = PLAIN_L1,
        [STAGE_NETWORK_OUT] = PLAIN_NOC,
        [STAGE_L2] = PLAIN_L2,
        [STAGE_DRAM_QUEUE] = PLAIN_RCD,
        [STAGE_DRAM] = PLAIN_DRAM_PATH + PLAIN_CL + 1,
        [STAGE_NETWORK_BACK] = PLAIN_NOC + PLAIN_FILL,
        [STAGE_TOTAL] = PLAIN_CLOSED_ROW,
    };
    assert_memory_equal(totals.stage_cycles, expected, sizeof expected);
}

CASE(each_bank_conflict_costs_a_cycle)
{
    assert_int_equal(cost_of(SETTLE, LOAD("LDS", R1, R1, 0x0, 128), nullptr), PLAIN_SHARED + 31);
    assert_int_equal(cost_of(SETTLE, LOAD("LDS.128", R1, R1, 0x0, 16), nullptr), PLAIN_SHARED + 3);
}

CASE(shared_accesses_of_all_sub_cores_go_through_one_unit)
{
    const char *trace = KERNEL({LOAD("LDS", R1, R0, 0x0, 128)}, .warps = 2);
    assert_int_equal(cycles_of(trace, ASSIGNING("sm.sub_cores=2")), 63 + PLAIN_SHARED);
}

CASE(a_full_load_store_queue_stalls_the_warp)
{
    const char *trace = KERNEL({STORE("STS", R1, 0x0, 128)}, .repeats = 4);
    assert_int_equal(totals_of(trace, ASSIGNING("lsu.queue=4")).sm[SM_STALL_LSU], 0);
    assert_int_equal(totals_of(trace, ASSIGNING("lsu.queue=1")).sm[SM_STALL_LSU], 2 * 31);
}

CASE(sectors_in_one_l1_bank_conflict)
{
    assert_int_equal(
        totals_of(KERNEL({LOAD("LDG.E", R1, R0, 0x0, 32)}), nullptr).sm[SM_L1_BANK_CONFLICTS], 0);
    struct totals totals = totals_of(KERNEL({LOAD("LDG.E", R1, R0, 0x0, 128)}), nullptr);
    assert_int_equal(totals.sm[SM_L1_BANK_CONFLICTS], 32 - 32 / 4);
}

CASE(a_constant_load_takes_a_turn_for_each_address)
{
    const char *const *constant =
        ASSIGNING("constant.latency=26 cycles", "constant.interval=2 cycles");
    assert_int_equal(cost_of(SETTLE, LOAD("LDC", R1, R1, 0x0, 0), constant), 26);
    assert_int_equal(cost_of(SETTLE, LOAD("LDC", R1, R1, 0x0, 64), constant), 26 + 31 * 2);
}

CASE(generic_accesses_are_counted_in_the_space_of_their_address)
{
    struct totals totals =
        totals_of(KERNEL({LOAD("LD.E", R1, R0, 0x7f9000000010, 4) LOAD("LD.E", R2, R0, 0x1000, 4)
                              STORE("ST.E", R0, 0x7f8000000010, 0)}),
                  nullptr);
    assert_int_equal(totals.sm[SM_SHARED_LOADS], 1);
    assert_int_equal(totals.sm[SM_GLOBAL_READ_SECTORS], 4);
    assert_int_equal(totals.sm[SM_LOCAL_WRITE_SECTORS], 4);
    assert_int_equal(totals.l2[L2_LOCAL_SECTORS], 4);
}

CASE(warps_that_miss_on_one_line_send_one_request)
{
    struct totals totals = totals_of(KERNEL({LINE(0x0)}, .warps = 3), nullptr);
    assert_int_equal(totals.sm[SM_L1_READ_MISSES], 4);
    assert_int_equal(totals.sm[SM_L1_READ_MERGED], 8);
    assert_int_equal(totals.sm[SM_REQUESTS_SENT], 1);
}

CASE(serial_fills_hand_the_waiting_warps_a_sector_a_cycle)
{
    const char *trace = KERNEL({LINE(0x0)}, .warps = 3);
    assert_int_equal(cycles_of(trace, ASSIGNING("l1.serial_fills=yes")),
                     cycles_of(trace, nullptr) + 2 * 4);
}

CASE(a_volatile_load_goes_past_the_l1_unless_that_caches_it)
{
    const char *load = LOAD("LDG.E.STRONG.SYS", R1, R1, 0x0, 0);
    assert_int_equal(cost_of(CHASE(0x0), load, nullptr), PLAIN_L2_HIT);
    assert_int_equal(cost_of(CHASE(0x0), load, ASSIGNING("l1.caches_volatile=yes")), PLAIN_L1);
}

CASE(a_header_for_each_sector_takes_more_flits)
{
    const char *trace = KERNEL({LINE(0x0)});
    struct totals shared = totals_of(trace, ASSIGNING("noc.flit=32", "noc.header=8"));
    struct totals apart =
        totals_of(trace, ASSIGNING("noc.flit=32", "noc.header=8", "noc.packet_per_sector=yes"));
    assert_int_equal(shared.sm[SM_REQUEST_FLITS_SENT], 1);
    assert_int_equal(shared.sm[SM_REPLY_FLITS_RECEIVED], 5);
    assert_int_equal(apart.sm[SM_REQUEST_FLITS_SENT], 4);
    assert_int_equal(apart.sm[SM_REPLY_FLITS_RECEIVED], 4 * 2);
}

CASE(an_sm_has_only_so_many_requests_under_way)
{
    const char *second = LOAD("LDG.E", R2, R0, 0x80, 0);
    assert_int_equal(cost_of(CHASE(0x0), second, nullptr), 2);
    assert_int_equal(cost_of(CHASE(0x0), second, ASSIGNING("noc.outstanding=1")),
                     PLAIN_OPEN_ROW - PLAIN_FILL);
}

static uint64_t l1_hits_of(const char *trace, const char *const *changes)
{
    return totals_of(trace, changes).sm[SM_L1_READ_HITS];
}

CASE(a_store_updates_or_evicts_the_l1s_line)
{
    const char *trace = KERNEL({LINE(0x0) STORE("STG.E", R1, 0x0, 4) LINE(0x0)});
    assert_int_equal(l1_hits_of(trace, ASSIGNING("l1.write_policy=through")), 4);
    assert_int_equal(l1_hits_of(trace, ASSIGNING("l1.write_policy=evict")), 0);
}

CASE(local_stores_can_stay_in_the_l1_until_they_are_evicted)
{
    const char *const *one_line =
        ASSIGNING("l1.local_write_back=yes", "shared.carveouts=none", "l1.sets=1", "l1.size=128");
    const char *trace = KERNEL({STORE("STL", R1, 0x10, 0)}, .repeats = 3);
    assert_int_equal(totals_of(trace, one_line).sm[SM_SENT_WRITE_SECTORS], 0);
    struct totals evicted = totals_of(KERNEL({STORE("STL", R1, 0x10, 0) CHASE(0x0)}), one_line);
    assert_int_equal(evicted.sm[SM_SENT_WRITE_SECTORS], 4);
    assert_int_equal(evicted.l2[L2_LOCAL_SECTORS], 4);
}

CASE(shared_memory_takes_its_carve_out_from_the_l1)
{
    /* 288 lines, which fit in 96 KiB and thrash 32 KiB. */
#define LINES(base) LOAD("LDG.E", R1, R1, base, 128)
#define SWEEP                                                                                      \
    {LINES(0x0) LINES(0x1000) LINES(0x2000) LINES(0x3000) LINES(0x4000) LINES(0x5000)              \
         LINES(0x6000) LINES(0x7000) LINES(0x8000)},                                               \
        .repeats = 2
    assert_int_equal(l1_hits_of(KERNEL(SWEEP, .shared_bytes = 32768), nullptr), 288);
    assert_int_equal(l1_hits_of(KERNEL(SWEEP, .shared_bytes = 32769), nullptr), 0);
}

CASE(the_l1_is_emptied_between_kernels_if_so_configured)
{
    const char *trace = KERNELS({.code = {LINE(0x0)}}, {.code = {LINE(0x0)}});
    assert_int_equal(l1_hits_of(trace, ASSIGNING("kernel.flush_l1=yes")), 0);
    assert_int_equal(l1_hits_of(trace, ASSIGNING("kernel.flush_l1=no")), 4);
}

CASE(a_store_holds_up_only_a_fence_and_the_end)
{
    const char *store = SETTLE STORE("STG.E", R1, 0x0, 0);
    assert_int_equal(cycles_of(KERNEL({store}), nullptr), AFTER_SETTLING + PLAIN_L2_HIT);
    assert_int_equal(cost_of(store, USE, nullptr), 0);
    assert_int_equal(cost_of(store, FENCE USE, nullptr), PLAIN_ALU);
    struct totals totals =
        totals_of(KERNEL({SETTLE STORE("STG.E", R1, 0x0, 0) FENCE USE}), nullptr);
    assert_int_equal(totals.sm[SM_STALL_FENCE], PLAIN_L2_HIT - 2);
}

CASE(a_fence_empties_the_l1_if_so_configured)
{
    const char *trace = KERNEL({LINE(0x0) FENCE LINE(0x0)});
    assert_int_equal(l1_hits_of(trace, ASSIGNING("sm.fence_empties_l1=yes")), 0);
    assert_int_equal(l1_hits_of(trace, ASSIGNING("sm.fence_empties_l1=no")), 4);
}

CASE(only_an_atomic_that_returns_a_value_holds_up_its_user)
{
    assert_int_equal(cost_of(SETTLE LOAD("ATOMG.E.ADD", R1, R1, 0x0, 0), USE, nullptr), PLAIN_ALU);
    assert_int_equal(cost_of(SETTLE STORE("RED.E.ADD", R1, 0x0, 0), USE, nullptr), 0);
}

/* The first copy hits in the L1, and the second goes to DRAM. They issue two cycles apart. */
#define TWO_GROUPS CHASE(0x0) COPY(0x0) COMMIT COPY(0x80) COMMIT

static uint64_t wait_for_copies(const char *code)
{
    uint64_t for_first_load = totals_of(KERNEL({CHASE(0x0) USE}), nullptr).sm[SM_STALL_MEMORY];
    return totals_of(KERNEL({code}), nullptr).sm[SM_STALL_MEMORY] - for_first_load;
}

CASE(a_wait_leaves_as_many_groups_of_copies_unfinished_as_it_names)
{
    assert_int_equal(wait_for_copies(TWO_GROUPS BARE("DEPBAR.LE", 2) USE), 0);
    assert_int_equal(wait_for_copies(TWO_GROUPS BARE("DEPBAR.LE", 1) USE), PLAIN_L1 - 5);
    assert_int_equal(wait_for_copies(TWO_GROUPS BARE("DEPBAR.LE", 0) USE), 2 + PLAIN_OPEN_ROW - 5);
}

CASE(a_wait_is_not_for_a_later_group_that_happens_to_be_known_sooner)
{
#define SPACER OP("FADD", R2, R2) OP("FADD", R2, R2) OP("FADD", R2, R2)
    /* The copies hit at cycles 0 and 11, and the wait issues at 13. */
    assert_int_equal(wait_for_copies(CHASE(0x0) COPY(0x0) COMMIT SPACER COPY(0x0)
                                         COMMIT BARE("DEPBAR.LE", 1) USE),
                     PLAIN_L1 - 14);
}

CASE(copies_that_are_in_no_group_are_not_waited_for)
{
    assert_int_equal(wait_for_copies(CHASE(0x0) COPY(0x80) BARE("DEPBAR.LE", 0) USE), 0);
}
