/* What the network and the DRAM can carry. */
#include "support/model_run.h"
#include "support/suite.h"

static void assert_flits(const char *code, uint64_t out, uint64_t back)
{
    struct totals totals = totals_of(KERNEL({code}), ASSIGNING("noc.flit=32"));
    assert_int_equal(totals.sm[SM_REQUEST_FLITS_SENT], out);
    assert_int_equal(totals.sm[SM_REPLY_FLITS_RECEIVED], back);
}

CASE(a_packet_is_its_header_and_data_in_whole_flits)
{
    assert_flits(LOAD("LDG.E", R1, R0, 0x0, 0), 1, 2);
    assert_flits(LOAD("LDG.E", R1, R0, 0x0, 4), 1, 5);
    assert_flits(STORE("STG.E", R0, 0x0, 4), 5, 1);
    assert_flits(LOAD("ATOMG.E.ADD", R1, R0, 0x0, 4), 5, 5);
    assert_flits(STORE("RED.E.ADD", R0, 0x0, 4), 5, 1);
}

/* A line is 17 flits, and 0x0 and 0x100 are in different slices. */
static uint64_t cycles_of_one_more(const char *first, const char *second, const char *change)
{
    const char *const *changes = ASSIGNING("noc.flit=8", "sm.count=2", "dram.channels=2",
                                           "dram.channel_hash=linear", change);
    return cycles_of(KERNEL({first, second}, .blocks = 2, .repeats = 9, .copy_bytes = 512),
                     changes) -
           cycles_of(KERNEL({first, second}, .blocks = 2, .repeats = 8, .copy_bytes = 512),
                     changes);
}

#define READ(address) LOAD("LDG.E.STRONG.GPU", R255, R0, address, 4)
#define WRITE(address) STORE("STG.E", R0, address, 4)

CASE(a_slices_port_moves_a_flit_a_cycle_each_way)
{
    assert_int_equal(cycles_of_one_more(WRITE(0x0), WRITE(0x100), "sm.per_cluster=1"), 17);
    assert_int_equal(cycles_of_one_more(WRITE(0x0), WRITE(0x0), "sm.per_cluster=1"), 2 * 17);
    assert_int_equal(cycles_of_one_more(READ(0x0), READ(0x100), "sm.per_cluster=1"), 17);
    assert_int_equal(cycles_of_one_more(READ(0x0), READ(0x0), "sm.per_cluster=1"), 2 * 17);
}

CASE(the_sms_of_a_cluster_share_a_port)
{
    assert_int_equal(cycles_of_one_more(WRITE(0x0), WRITE(0x100), "sm.per_cluster=2"), 2 * 17);
    assert_int_equal(cycles_of_one_more(READ(0x0), READ(0x100), "sm.per_cluster=2"), 2 * 17);
}

CASE(ports_go_by_the_networks_clock)
{
    assert_int_equal(cycles_of_one_more(WRITE(0x0), WRITE(0x100), "clock.noc=500MHz"), 2 * 17);
}

static uint64_t window_with(const char *const *changes)
{
    struct results *results = run_plain(KERNEL({CHAIN}), changes);
    uint64_t window = results->outcome.window_cycles;
    results_free(results);
    return window;
}

CASE(the_window_is_the_least_latency_between_units_in_whole_core_cycles)
{
#define SLOW_DISPATCH "dispatch.latency=500 cycles"
    assert_int_equal(window_with(nullptr), PLAIN_DISPATCH);
    assert_int_equal(window_with(ASSIGNING(SLOW_DISPATCH, "chip.latency=9 cycles")), PLAIN_NOC);
    assert_int_equal(window_with(ASSIGNING(SLOW_DISPATCH, "clock.noc=3GHz")), PLAIN_NOC / 3);
    assert_int_equal(window_with(ASSIGNING("clock.noc=3GHz", "noc.latency=1 cycle")), 1);
    assert_int_equal(
        window_with(ASSIGNING("dram.channels=2", "chip.count=2", "chip.latency=9 cycles")), 9);
}

CASE(a_stream_comes_close_to_the_dram_peak_and_never_passes_it)
{
    struct totals totals =
        totals_of("gen:stream:op=read,width=16,bytes=2MiB",
                  ASSIGNING("sm.count=4", "dram.channels=2", "l2.slices_per_channel=2",
                            "l2.sets=64", "dram.bank_interleave=256", "dram.interleaved_banks=2"));
    uint64_t at_peak = (2 << 20) / (2 * 32);
    assert_int_equal(totals.dram[DRAM_READ_SECTORS], (2 << 20) / SECTOR_BYTES);
    assert_in_range(totals.cycles, at_peak, at_peak * 10 / 9);
}

#define EVEN_CROSSBAR "sm.count=8", "dram.channels=8", "l2.slices_per_channel=1", "noc.flit=16"

static double slowdown_by_blocking(const char *workload)
{
    return (double)cycles_of(workload, ASSIGNING(EVEN_CROSSBAR, "noc.blocking=100")) /
           (double)cycles_of(workload, ASSIGNING(EVEN_CROSSBAR));
}

/* With as many senders as receivers, it saturates at half load: each flit may cost up to two. */
CASE(head_of_line_blocking_slows_only_a_busy_crossbar)
{
    double busy = slowdown_by_blocking("gen:reuse:footprint=16KiB,passes=256");
    assert_true(busy > 1.5 && busy <= 2);
    assert_true(slowdown_by_blocking("gen:chase:footprint=4KiB,skip_l1=yes,steps=64") == 1);
}
