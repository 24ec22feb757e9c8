/* Bulk transfers. The data at 0x1000 is in the L2. */
#include "support/hopper_lines.h"
#include "support/suite.h"

#define BARRIER "0x400"
#define EXPECTING(bytes) INIT(BARRIER, COUNT_1) ARRIVE_AND_EXPECT(BARRIER, bytes)
#define AWAIT WAIT(BARRIER, EVEN)
#define ONE_SECTOR "0 32 0 3 1 0x1000"
#define FOUR_LINES "0 128 0 4 0x1000 4 128 128 128"
#define STORE_AND_WAIT(opcode)                                                                     \
    BULK(opcode, "0x0 " ONE_SECTOR) SIMPLE("UTMACMDFLUSH", 0) SIMPLE("DEPBAR.LE", 0)
#define WARM .copy_address = 0x1000, .copy_bytes = 1024

/* The transfer is a warp's third instruction. */
enum { FIRST_REQUEST = 2 + HOPPER_TMA, ONE_LOAD = FIRST_REQUEST + PLAIN_L2_HIT + PLAIN_SHARED };

static const char *one_warp(const char *code)
{
    return KERNEL({code}, .cluster = 1, WARM);
}

CASE(a_load_completes_its_bytes_when_the_l2_has_answered)
{
    struct totals totals =
        totals_of(one_warp(EXPECTING("00000020") BULK("UTMALDG.2D", BARRIER " " ONE_SECTOR) AWAIT),
                  PLAIN_HOPPER);
    assert_int_equal(totals.cycles, ONE_LOAD);
    assert_int_equal(totals.sm[SM_TMA_READ_SECTORS], 1);
    assert_int_equal(totals.sm[SM_L1_READ_SECTORS], 0);
}

CASE(a_plain_bulk_copy_is_timed_as_a_tensor_one)
{
    assert_int_equal(
        cycles_of(one_warp(EXPECTING("00000020") BULK("UBLKCP.S.G", BARRIER " " ONE_SECTOR) AWAIT),
                  PLAIN_HOPPER),
        ONE_LOAD);
}

CASE(lines_are_requested_an_interval_apart)
{
    const char *trace =
        one_warp(EXPECTING("00000080") BULK("UTMALDG.2D", BARRIER " " FOUR_LINES) AWAIT);
    assert_int_equal(cycles_of(trace, HOPPER("tma.interval=10 cycles")), ONE_LOAD + 3 * 10);
}

CASE(a_request_beyond_the_limit_waits_for_a_reply)
{
    const char *trace =
        one_warp(EXPECTING("00000080") BULK("UTMALDG.2D", BARRIER " " FOUR_LINES) AWAIT);
    assert_int_equal(cycles_of(trace, HOPPER("tma.outstanding=1")),
                     ONE_LOAD + 3 * (PLAIN_L2_HIT - PLAIN_FILL));
}

CASE(the_elements_of_one_line_share_a_request)
{
    struct totals totals = totals_of(
        one_warp(BULK("UTMALDG.2D", BARRIER " 0 128 0 4 0x1010 4 32 48 32")), PLAIN_HOPPER);
    assert_int_equal(totals.sm[SM_REQUESTS_SENT], 2);
    assert_int_equal(totals.sm[SM_TMA_READ_SECTORS], 5);
}

CASE(bytes_out_of_bounds_are_completed_but_not_read_however_the_trace_counts_them)
{
    static const char *const codes[] = {
        EXPECTING("00000060") BULK("UTMALDG.2D", BARRIER " 0 96 64 3 1 0x1000") AWAIT,
        EXPECTING("00000060") BULK("UTMALDG.2D", BARRIER " 0 32 64 3 1 0x1000") AWAIT};
    for (size_t i = 0; i < COUNT_OF(codes); i++) {
        struct totals totals = totals_of(one_warp(codes[i]), PLAIN_HOPPER);
        assert_int_equal(totals.cycles, ONE_LOAD);
        assert_int_equal(totals.sm[SM_TMA_READ_SECTORS], 1);
    }
}

CASE(a_box_wholly_out_of_bounds_still_completes)
{
    struct totals totals = totals_of(
        one_warp(EXPECTING("00000040") BULK("UTMALDG.2D", BARRIER " 0 64 64 4 0x0 0") AWAIT),
        PLAIN_HOPPER);
    assert_int_equal(totals.cycles, FIRST_REQUEST + 1 + PLAIN_SHARED);
    assert_int_equal(totals.sm[SM_REQUESTS_SENT], 0);
}

CASE(a_transfer_that_no_lane_takes_does_nothing)
{
    struct totals totals = totals_of(
        one_warp("00000000 0 UTMALDG.2D 0 0 0x0 0 0 0 4 0x0 0 0 0 NoVal \n"), PLAIN_HOPPER);
    assert_int_equal(totals.cycles, 1);
    assert_int_equal(totals.sm[SM_TMA_TRANSFERS], 0);
}

CASE(a_warp_goes_on_while_its_transfer_runs)
{
    const char *trace = one_warp(BULK("UTMALDG.2D", BARRIER " " ONE_SECTOR) PAUSE);
    assert_int_equal(cycles_of(trace, HOPPER("sfu.latency=1000 cycles")), 1 + 1000 + PLAIN_ALU);
}

CASE(a_warp_does_not_end_before_its_transfer)
{
    assert_int_equal(cycles_of(one_warp(BULK("UTMASTG.2D", "0x0 " ONE_SECTOR)), PLAIN_HOPPER),
                     HOPPER_TMA + PLAIN_L2_HIT);
}

CASE(a_full_queue_holds_the_warp_until_a_transfer_has_left_it)
{
    const char *trace =
        one_warp(BULK("UTMAPF.2D", "0x0 " ONE_SECTOR) BULK("UTMAPF.2D", "0x0 " ONE_SECTOR) PAUSE);
    assert_int_equal(cycles_of(trace, HOPPER("tma.queue=1", "sfu.latency=1000 cycles")),
                     HOPPER_TMA + 1 + 1000 + PLAIN_ALU);
}

CASE(a_committed_store_can_be_waited_for)
{
    struct totals totals = totals_of(one_warp(STORE_AND_WAIT("UTMASTG.2D") PAUSE), PLAIN_HOPPER);
    assert_int_equal(totals.cycles, HOPPER_TMA + PLAIN_L2_HIT + HOPPER_SLOW + PLAIN_ALU);
    assert_int_equal(totals.l2[L2_WRITE_SECTORS], 1);
}

CASE(a_reduction_is_an_atomic_at_the_l2)
{
    struct totals totals = totals_of(
        one_warp(STORE_AND_WAIT("UTMAREDG.2D.ADD") STORE_AND_WAIT("UBLKRED.G.S.ADD.F32.RN")),
        PLAIN_HOPPER);
    assert_int_equal(totals.l2[L2_ATOMIC_SECTORS], 2);
    assert_int_equal(totals.l2[L2_WRITE_SECTORS], 0);
}

CASE(a_prefetch_fills_the_l2_and_brings_no_data_back)
{
    struct totals totals =
        totals_of(one_warp(BULK("UBLKPF.L2", "0x0 0 128 0 4 0x8000 4 32 32 32")), PLAIN_HOPPER);
    assert_int_equal(totals.dram[DRAM_READ_SECTORS], 4);
    assert_int_equal(totals.sm[SM_REPLY_FLITS_RECEIVED], 1);
}

CASE(the_transfers_of_a_skipped_kernel_warm_the_l2)
{
#define LOAD_LINES {.code = {BULK("UTMALDG.2D", BARRIER " " FOUR_LINES)}, .cluster = 1}
    struct settings *settings = plain_settings(PLAIN_HOPPER);
    struct results *results = run_alone(
        (struct run_request){.trace_name = KERNELS(LOAD_LINES, LOAD_LINES),
                             .trace_options = {.kernel_ranges = "2", .keep_earlier = true},
                             .settings = settings});
    assert_int_equal(results->kernels->totals.l2[L2_READ_HITS], 4);
    results_free(results);
    settings_free(settings);
}

#define BARRIER_OF_1 "0x1000400"
#define RANK_1_AWAITS(bytes)                                                                       \
    INIT(BARRIER_OF_1, COUNT_1) ARRIVE_AND_EXPECT(BARRIER_OF_1, bytes) WAIT(BARRIER_OF_1, EVEN)

/* The data leaves for other SMs as the reply comes in, and the signal follows a flit behind. */
enum { ONE_FORWARDED_LOAD = ONE_LOAD - PLAIN_FILL + 1 + HOPPER_DSM };

CASE(a_multicast_reads_once_and_completes_in_each_target)
{
    const char *trace = KERNEL(
        {EXPECTING("00000020") BULK("UTMALDG.2D.MULTICAST", BARRIER " 1 0x0007 32 0 3 1 0x1000")
             AWAIT,
         EXPECTING("00000020") AWAIT, EXPECTING("00000020") AWAIT, EXPECTING("00000020") PAUSE},
        .blocks = 4, .cluster = 4, WARM);
    struct totals totals = totals_of(trace, PLAIN_HOPPER);
    assert_int_equal(totals.cycles, ONE_FORWARDED_LOAD);
    assert_int_equal(totals.l2[L2_READ_SECTORS], 1);
    assert_int_equal(totals.sm[SM_MBARRIER_PHASES], 3);
    assert_int_equal(totals.sm[SM_DSM_BYTES_RECEIVED], 2 * 32);
}

CASE(a_load_goes_to_the_block_that_holds_its_mbarrier)
{
    const char *trace =
        KERNEL({EXPECTING("00000020") BULK("UTMALDG.2D", BARRIER_OF_1 " " ONE_SECTOR),
                RANK_1_AWAITS("00000020")},
               .blocks = 2, .cluster = 2, WARM);
    assert_int_equal(cycles_of(trace, PLAIN_HOPPER), ONE_FORWARDED_LOAD);
}

CASE(a_block_whose_addresses_lack_its_rank_loads_for_itself)
{
    const char *trace =
        KERNEL({"", EXPECTING("00000020") BULK("UTMALDG.2D", BARRIER " " ONE_SECTOR) AWAIT},
               .blocks = 2, .cluster = 2, WARM);
    assert_int_equal(cycles_of(trace, PLAIN_HOPPER), ONE_LOAD);
}

CASE(a_copy_between_blocks_takes_the_link_and_not_the_l2)
{
    const char *trace =
        KERNEL({BULK("UBLKCP.S.S", BARRIER_OF_1 " 0 256 0 4 0x0 0"), RANK_1_AWAITS("00000100")},
               .blocks = 2, .cluster = 2);
    struct totals totals = totals_of(trace, PLAIN_HOPPER);
    enum { FLITS = 2 * 4 }; /* two packets of 8 + 128 bytes */
    assert_int_equal(totals.cycles, HOPPER_TMA + FLITS + HOPPER_DSM + PLAIN_SHARED);
    assert_int_equal(totals.sm[SM_REQUESTS_SENT], 0);
}
