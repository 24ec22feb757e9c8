/* The L2 slices, and the traffic between the parts of a GPU. */
#include "support/model_run.h"
#include "support/suite.h"

/* All go past the L1. A load waits for the load before it, and a fence for the stores. */
#define READ(address) LOAD("LDG.E.STRONG.GPU", R1, R1, address, 0)
#define READ_LINE(address) LOAD("LDG.E.STRONG.GPU", R1, R1, address, 4)
#define WRITE_WORD(address) STORE("STG.E", R1, address, 0) BARE("MEMBAR.SC.GPU", 0)
#define WRITE_LINE(address) STORE("STG.E", R1, address, 4) BARE("MEMBAR.SC.GPU", 0)
#define ADD(address) LOAD("ATOMG.E.ADD", R1, R1, address, 0)
#define ONE_LINE "l2.sets=1", "l2.ways=1"

static void assert_dram_traffic(const char *code, const char *const *changes, uint64_t reads,
                                uint64_t writes)
{
    struct totals totals = totals_of(KERNEL({code}), changes);
    assert_int_equal(totals.dram[DRAM_READ_SECTORS], reads);
    assert_int_equal(totals.dram[DRAM_WRITE_SECTORS], writes);
}

CASE(sms_that_miss_on_one_sector_share_its_fetch)
{
    struct totals totals = totals_of(KERNEL({READ(0x0)}, .blocks = 3), ASSIGNING("sm.count=3"));
    assert_int_equal(totals.l2[L2_READ_MISSES], 1);
    assert_int_equal(totals.l2[L2_READ_MERGED], 2);
    assert_int_equal(totals.dram[DRAM_READ_SECTORS], 1);
}

CASE(an_unsectored_miss_fetches_the_whole_line)
{
    assert_dram_traffic(READ(0x0), ASSIGNING("l2.sectored=yes"), 1, 0);
    assert_dram_traffic(READ(0x0) READ(0x60), ASSIGNING("l2.sectored=no"), 4, 0);
}

CASE(written_sectors_go_to_dram_once_when_their_line_is_evicted)
{
    assert_dram_traffic(WRITE_LINE(0x0) WRITE_WORD(0x0), ASSIGNING(ONE_LINE), 0, 0);
    assert_dram_traffic(WRITE_LINE(0x0) WRITE_WORD(0x0) READ(0x80), ASSIGNING(ONE_LINE), 1, 4);
}

CASE(a_partly_written_sector_is_fetched_when_it_is_written_or_when_it_is_read)
{
    assert_dram_traffic(WRITE_WORD(0x0), ASSIGNING("l2.write_allocate=fetch"), 1, 0);
    assert_dram_traffic(WRITE_WORD(0x0), ASSIGNING("l2.write_allocate=lazy"), 0, 0);
    assert_dram_traffic(WRITE_WORD(0x0) READ(0x0), ASSIGNING("l2.write_allocate=lazy"), 1, 0);
}

CASE(an_atomic_fetches_its_sector_and_leaves_it_dirty)
{
    assert_dram_traffic(ADD(0x0) READ(0x80), ASSIGNING(ONE_LINE), 2, 1);
}

/* Of ten more accesses that all hit in the one slice. */
static uint64_t cycles_of_ten_more(const char *code, const char *change)
{
    const char *const *changes = ASSIGNING("noc.flit=256", change);
    return cycles_of(KERNEL({code}, .repeats = 20, .copy_bytes = 128), changes) -
           cycles_of(KERNEL({code}, .repeats = 10, .copy_bytes = 128), changes);
}

CASE(a_slice_serves_so_many_sectors_a_cycle)
{
    const char *read = LOAD("LDG.E.STRONG.GPU", R255, R0, 0x0, 4);
    assert_int_equal(cycles_of_ten_more(read, "l2.sectors_per_cycle=1"), 10 * 4);
    assert_int_equal(cycles_of_ten_more(read, "l2.sectors_per_cycle=2"), 10 * 2);
}

CASE(an_atomic_holds_the_slice_for_each_sector)
{
    assert_int_equal(
        cycles_of_ten_more(STORE("RED.E.ADD", R0, 0x0, 4), "l2.atomic_interval=7 cycles"),
        10 * 4 * 7);
}

static uint64_t cost_of_second_miss(const char *change)
{
    return cost_of(READ(0x0), LOAD("LDG.E.STRONG.GPU", R2, R0, 0x80, 0), ASSIGNING(change));
}

CASE(a_miss_waits_for_an_mshr_and_for_room_on_the_way_to_dram)
{
    assert_int_equal(cost_of_second_miss("l2.mshrs=2"), 2);
    assert_int_equal(cost_of_second_miss("l2.mshrs=1"), PLAIN_OPEN_ROW - PLAIN_L2_HIT);
    assert_int_equal(cost_of_second_miss("dram.outstanding=1"), PLAIN_OPEN_ROW - PLAIN_L2_HIT);
}

CASE(the_whole_capacity_is_used_however_addresses_are_interleaved)
{
    static const char *const interleaves[] = {"dram.bank_interleave=128",
                                              "dram.bank_interleave=2KiB"};
    for (size_t i = 0; i < COUNT_OF(interleaves); i++) {
        struct totals totals =
            totals_of("gen:chase:footprint=64KiB,steps=1024,skip_l1=yes",
                      ASSIGNING("dram.channels=4", "dram.channel_hash=linear", interleaves[i]));
        assert_int_equal(totals.l2[L2_READ_MISSES], 512);
    }
}

/* The one SM is in the first part, and the home of 0x100 in the second. */
#define TWO_PARTS                                                                                  \
    "dram.channels=2", "chip.count=2", "dram.channel_hash=linear", "chip.latency=70 cycles"

static uint64_t remote_sectors_of(const char *code, const char *change)
{
    return totals_of(KERNEL({code}), ASSIGNING(TWO_PARTS, change)).l2[L2_REMOTE_SECTORS_SENT];
}

CASE(a_far_read_leaves_a_copy_if_so_configured)
{
    assert_int_equal(remote_sectors_of(READ_LINE(0x0), "chip.caches_remote=no"), 0);
    assert_int_equal(remote_sectors_of(READ_LINE(0x100) READ(0x100), "chip.caches_remote=no"), 5);
    assert_int_equal(remote_sectors_of(READ_LINE(0x100) READ(0x100), "chip.caches_remote=yes"), 4);
    assert_int_equal(cost_of(READ(0x100), READ(0x100), ASSIGNING(TWO_PARTS)), PLAIN_L2_HIT);
}

CASE(far_writes_and_atomics_always_go_home)
{
    assert_int_equal(remote_sectors_of(READ(0x100) WRITE_WORD(0x100), "chip.caches_remote=yes"), 2);
    assert_int_equal(remote_sectors_of(READ(0x100) ADD(0x100), "chip.caches_remote=yes"), 2);
}

CASE(a_far_hit_costs_the_flight_both_ways_and_a_second_slice)
{
    assert_int_equal(
        cost_of(READ(0x100), READ(0x100), ASSIGNING(TWO_PARTS, "chip.caches_remote=no")),
        PLAIN_L2_HIT + 2 * 70 + PLAIN_L2);
}

CASE(far_traffic_is_bounded_by_the_link)
{
    struct totals totals = totals_of("gen:stream:op=read,bytes=128KiB",
                                     ASSIGNING(TWO_PARTS, "chip.bytes_per_cycle=4"));
    /* Half of the lines come back over it, each with a header. */
    uint64_t at_peak = 512 * (128 + 8) / 4;
    assert_int_equal(totals.l2[L2_REMOTE_SECTORS_SENT], 512 * 4);
    assert_in_range(totals.cycles, at_peak, at_peak * 11 / 10);
}
