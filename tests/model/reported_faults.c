/* What has gone wrong for users of other GPU simulators. A comment names the report, as an issue of
 * A = accel-sim/accel-sim-framework, G = gpgpu-sim/gpgpu-sim_distribution,
 * D = accel-sim/gpgpu-sim_distribution or M = sarchlab/mgpusim.
 *
 * Every run here is also checked by assert_conserved(), which makes sure that it issued all of its
 * trace. A3, A60 and M45 need whole processes, and are in e2e/test_run.py. */
#include "support/model_run.h"
#include "support/suite.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define LINE(address) LOAD("LDG.E", R1, R1, address, 4)
#define FENCE BARE("MEMBAR.SC.GPU", 0)

struct assignment {
    char text[64];
};

static struct assignment setting(const char *key, unsigned value)
{
    struct assignment assignment;
    snprintf(assignment.text, sizeof assignment.text, "%s=%u", key, value);
    return assignment;
}

/* G214, A531 */
CASE(any_number_of_l2_sets_holds_as_much_as_asked)
{
    static const unsigned counts[] = {3, 96, 128, 129, 512};
    for (const unsigned *sets = counts; sets < counts + COUNT_OF(counts); sets++) {
        struct assignment change = setting("l2.sets", *sets);
        /* The hash may start the ring part of the way into a round of the sets. */
        for (unsigned ways_needed = 3; ways_needed <= 6; ways_needed += 3) {
            unsigned lines = ways_needed * *sets;
            char *trace =
                format_text("gen:chase:skip_l1=yes,footprint=%u,steps=%u", 128 * lines, 2 * lines);
            struct totals totals =
                totals_of(trace, ASSIGNING(change.text, "l2.ways=4", "l2.hash=mix"));
            assert_int_equal(totals.l2[L2_READ_HITS], ways_needed < 4 ? lines : 0);
            free(trace);
        }
    }
}

/* A184 */
CASE(a_stream_loads_any_number_of_channels_evenly)
{
    static const unsigned counts[] = {3, 24, 80, 144};
    for (const unsigned *count = counts; count < counts + COUNT_OF(counts); count++) {
        struct assignment change = setting("dram.channels", *count);
        struct results *results =
            run_plain("gen:stream:op=read,width=16,bytes=2MiB", ASSIGNING(change.text));
        uint64_t *channels = read_sheet(results, SHEET_DRAM, 0);
        uint64_t share = (2 << 20) / SECTOR_BYTES / *count;
        for (size_t channel = 0; channel < *count; channel++)
            assert_in_range(channels[channel * DRAM_COLUMNS + DRAM_READ_SECTORS], share * 97 / 100,
                            share * 103 / 100);
        free(channels);
        results_free(results);
    }
}

/* G165 */
CASE(any_number_of_sms_issues_the_same_instructions)
{
    static const unsigned counts[] = {1, 7, 132, 1024};
    const char *trace = KERNEL({LINE(0x0) CHAIN}, .blocks = 1100);
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        struct assignment change = setting("sm.count", counts[i]);
        struct totals totals = totals_of(trace, ASSIGNING(change.text));
        assert_int_equal(totals.sm[SM_WARP_INSTRUCTIONS], 2 * 1100);
        assert_int_equal(totals.sm[SM_THREAD_INSTRUCTIONS], 2 * 1100 * 32);
    }
}

static void assert_two_writes_and_a_read(const char *change, uint64_t reads, uint64_t writes)
{
    const char *trace = KERNEL({STORE("STG.E", R0, 0x0, 4) STORE("STG.E", R0, 0x0, 4)
                                    FENCE LOAD("LDG.E.STRONG.GPU", R1, R0, 0x0, 4)});
    struct totals totals = totals_of(trace, ASSIGNING(change));
    assert_int_equal(totals.dram[DRAM_READ_SECTORS], reads);
    assert_int_equal(totals.dram[DRAM_WRITE_SECTORS], writes);
}

/* A304, G90 */
CASE(dram_traffic_follows_the_l2s_write_policy_and_its_absence)
{
    assert_two_writes_and_a_read("l2.write_policy=back", 0, 0);
    assert_two_writes_and_a_read("l2.write_policy=through", 0, 8);
    assert_two_writes_and_a_read("l2.write_policy=evict", 4, 8);
    assert_two_writes_and_a_read("l2.write_allocate=none", 4, 8);
    assert_two_writes_and_a_read("l2.enabled=no", 4, 8);
}

/* A137 */
CASE(sectored_lines_of_any_size_fetch_only_what_is_asked)
{
    const char *trace = KERNEL({LOAD("LDG.E", R1, R1, 0x20, 8)}, .repeats = 2);
    for (unsigned l1_line = 32; l1_line <= 256; l1_line *= 2) {
        for (unsigned l2_line = 32; l2_line <= 256; l2_line *= 2) {
            struct assignment l1 = setting("l1.line", l1_line), l2 = setting("l2.line", l2_line);
            struct totals totals = totals_of(trace, ASSIGNING(l1.text, l2.text));
            assert_int_equal(totals.dram[DRAM_READ_SECTORS], 8);
            assert_int_equal(totals.sm[SM_L1_READ_HITS], 8);
        }
    }
}

/* A309 */
CASE(shared_memory_that_fits_no_carve_out_is_named_with_its_need_and_the_limit)
{
    struct error error =
        refusal_of(KERNELS({.code = {CHAIN}}, {.code = {CHAIN}, .shared_bytes = 98305}), nullptr);
    assert_contains(error.message, "kernel 2 (tiny2)");
    assert_contains(error.message, "98305 bytes of shared memory");
    assert_contains(error.message, "shared.size is 98304");
}

/* A505 */
CASE(a_latency_below_its_interval_is_refused_with_the_reason)
{
    struct error error = refusal_of(KERNEL({CHAIN}), ASSIGNING("fp32.interval=5 cycles"));
    assert_contains(error.message, "fp32.latency may not be below fp32.interval");
}

/* A134 */
CASE(units_of_different_latency_share_a_pipe)
{
    const char *trace = KERNEL({OP("DADD", R1, R0) OP("FADD", R2, R0) OP("FADD", R3, R1)});
    struct totals totals = totals_of(
        trace, ASSIGNING("fp64.pipe=fp32", "fp64.latency=40 cycles", "fp64.interval=9 cycles"));
    assert_int_equal(totals.sm[SM_STALL_PIPE], 8);
    assert_int_equal(totals.cycles, 40 + PLAIN_ALU);
}

/* D78, G298 */
CASE(bandwidth_is_over_simulated_time_and_below_the_peak_whatever_the_clocks)
{
    static const char *const cores[] = {"clock.core=700MHz", "clock.core=3GHz"};
    for (size_t core = 0; core < COUNT_OF(cores); core++) {
        for (unsigned megahertz = 100; megahertz <= 400; megahertz *= 2) {
            char *dram = format_text("clock.dram=%uMHz", megahertz);
            struct analysis analysis =
                analysis_of("gen:stream:op=read,width=16,bytes=256KiB",
                            ASSIGNING(cores[core], dram, "dram.bank_interleave=256",
                                      "dram.interleaved_banks=2"));
            uint64_t peak = 32 * UINT64_C(1000000) * megahertz;
            assert_in_range(analysis.levels[LEVEL_DRAM].bytes_per_second, peak * 9 / 10, peak);
            free(dram);
        }
    }
}

/* A139 */
CASE(a_set_full_of_dirty_lines_gives_way)
{
    const char *trace = KERNEL({STORE("STG.E", R0, 0x0, 128) FENCE LINE(0x10000)});
    struct totals in_l2 = totals_of(trace, ASSIGNING("l2.sets=1", "l2.ways=2"));
    assert_int_equal(in_l2.dram[DRAM_WRITE_SECTORS], 31);

    trace = KERNEL({STORE("STL", R0, 0x0, 0) STORE("STL", R0, 0x4, 0) LINE(0x0) LINE(0x80)});
    struct totals in_l1 = totals_of(trace, ASSIGNING("l1.local_write_back=yes", "l1.sets=1",
                                                     "shared.carveouts=none", "l1.size=256"));
    assert_int_equal(in_l1.l2[L2_WRITE_SECTORS], 8);
}

/* A475 */
CASE(a_gemm_gets_through_queues_of_one)
{
    const char *trace = "gen:gemm:m=128,n=128,k=32,tile=32";
#define SMALL_GPU "sm.count=4", "sm.per_cluster=2", "dram.channels=2", "chip.count=2", "l2.sets=1"
#define SHORT_QUEUES                                                                               \
    "lsu.queue=1", "l1.miss_queue=1", "l2.mshrs=1", "l2.mshr_merges=1", "l2.reply_queue=1",        \
        "l2.ways=1", "dram.queue=1", "dram.outstanding=1"
    uint64_t roomy = cycles_of(trace, ASSIGNING(SMALL_GPU));
    assert_true(cycles_of(trace, ASSIGNING(SMALL_GPU, SHORT_QUEUES)) > roomy);
    assert_true(cycles_of(trace, ASSIGNING(SMALL_GPU, SHORT_QUEUES, "l1.mshrs=1",
                                           "l1.mshr_merges=1", "noc.outstanding=1")) > roomy);
}

/* A561 */
CASE(a_real_hang_is_named_with_its_kernel_block_warp_and_cause)
{
    const char *fine = BARE("BAR.SYNC", 0 0);
    const char *trace = KERNELS(
        {.code = {CHAIN}},
        {.code = {fine, fine, fine, CHAIN, BARE("BAR.SYNC", 3 64), ""}, .blocks = 2, .warps = 3});
    struct error error = refusal_of(trace, nullptr);
    assert_contains(error.message, "kernel 2 (tiny2): block (1,0,0) warp 1 waits for ever");
    assert_contains(error.message, "barrier 3");
}

/* A542 */
CASE(kernels_beyond_128_at_once_queue)
{
    struct results *results = run_plain("gen:alu:count=16,kernels=200,streams=200",
                                        ASSIGNING("kernel.concurrent=128", "sm.count=4"));
    assert_int_equal(results->kernel_count, 200);
    for (unsigned i = 0; i < 200; i++)
        assert_int_equal(results->kernels[i].facts.start > 0, i >= 128);
    results_free(results);
}

/* A136 */
CASE(an_unknown_opcode_runs_as_integer_work_with_one_warning)
{
    struct settings *settings = plain_settings(ASSIGNING("int.latency=9 cycles"));
    struct run_request request = {.trace_name =
                                      KERNELS({.code = {OP("NOVEL.X", R1, R1)}, .repeats = 3},
                                              {.code = {OP("NOVEL.Y", R1, R1)}}),
                                  .settings = settings,
                                  .gpu_name = "plain",
                                  .output = DEFAULT_OUTPUT};
    struct comm *comm = comm_alone();
    struct run_result result;
    struct error error;
    assert_true(run_simulation(&request, comm, &result, &error));
    assert_string_equal(result.warning,
                        "unknown opcodes ran on the integer unit: NOVEL (4 issued)");
    struct results *results = open_results(DEFAULT_OUTPUT);
    assert_int_equal(results->kernels->facts.cycles, 3 * 9);
    results_free(results);
    free(result.warning);
    comm_leave(comm);
    settings_free(settings);
}

/* A144, A380 */
CASE(code_of_any_generation_runs_on_any_gpu)
{
    static const unsigned versions[] = {35, 61, 70, 75, 86, 89, 90, 100, 120};
    const char *code = CHAIN OP("XMAD", R1, R1) OP("UMOV", R1, R1) OP("HMMA.16816.F32", R1, R1)
        LINE(0x0) BARE("EXIT", 0);
    for (size_t i = 0; i < COUNT_OF(versions); i++) {
        struct totals totals = totals_of(KERNEL({code}, .binary_version = versions[i]), nullptr);
        assert_int_equal(totals.sm[SM_WARP_INSTRUCTIONS], 6);
        assert_int_equal(totals.gpu[GPU_UNKNOWN_INSTRUCTIONS], 0);
    }
}

/* A152 */
CASE(a_load_with_an_empty_mask_is_an_instruction_and_no_access)
{
    struct totals totals =
        totals_of(KERNEL({"00000000 1 R1 LDG.E 1 R0 4 1 0x0 0 0\n" CHAIN}), nullptr);
    assert_int_equal(totals.sm[SM_WARP_INSTRUCTIONS], 2);
    assert_int_equal(totals.sm[SM_THREAD_INSTRUCTIONS], 32);
    assert_int_equal(totals.sm[SM_GLOBAL_LOADS], 0);
    assert_int_equal(totals.sm[SM_L1_READ_SECTORS], 0);
}

/* A306 */
CASE(a_warp_runs_on_past_an_exit_and_frees_those_at_a_barrier_when_it_ends)
{
    struct totals totals = totals_of(
        KERNEL({BARE("BAR.SYNC", 0 0) CHAIN, BARE("EXIT", 0) LINE(0x0) CHAIN}, .warps = 2),
        nullptr);
    assert_int_equal(totals.sm[SM_WARP_INSTRUCTIONS], 5);
    assert_true(totals.cycles > PLAIN_CLOSED_ROW);
}

/* Of a grid of six blocks of two warps. */
static const char *write_blocks(const char *blocks)
{
    char *text = format_text("-kernel name = gaps\n-kernel id = 1\n-grid dim = (6,1,1)\n"
                             "-block dim = (64,1,1)\n-shmem = 0\n-nregs = 8\n"
                             "-binary version = 80\n-accelsim tracer version = 5\n\n%s",
                             blocks);
    write_config_file("gaps.traceg", text);
    free(text);
    return "gaps.traceg";
}

#define BLOCK(x)                                                                                   \
    "#BEGIN_TB\nthread block = " #x ",0,0\nwarp = 0\ninsts = 0\nwarp = 1\ninsts = 1\n0000 " CHAIN  \
    "#END_TB\n"

/* A171 */
CASE(empty_warps_and_gaps_among_the_blocks_run)
{
    assert_int_equal(
        totals_of(write_blocks(BLOCK(1) BLOCK(2) BLOCK(5)), nullptr).sm[SM_WARP_INSTRUCTIONS], 3);
}

/* A171 */
CASE(a_file_that_ends_before_the_last_block_is_refused_with_both_counts)
{
    assert_contains(refusal_of(write_blocks(BLOCK(0) BLOCK(1) BLOCK(2) BLOCK(3)), nullptr).message,
                    "after 4 thread blocks, and the grid has 6");
}

/* A129 */
CASE(asynchronous_copies_run_and_so_does_a_wait_with_nothing_pending)
{
#define WAIT BARE("LDGDEPBAR", 0) BARE("DEPBAR.LE", 0)
    assert_int_equal(totals_of(KERNEL({WAIT CHAIN}), nullptr).sm[SM_STALL_MEMORY], 0);
    struct totals totals =
        totals_of(KERNEL({WAIT STORE("LDGSTS.E", R0, 0x0, 4) WAIT CHAIN}), nullptr);
    assert_int_equal(totals.sm[SM_GLOBAL_READ_SECTORS], 4);
    assert_true(totals.sm[SM_STALL_MEMORY] > PLAIN_L2_HIT);
}

/* A59 */
CASE(an_unaligned_local_access_is_split_at_the_word)
{
    assert_int_equal(
        totals_of(KERNEL({LOAD("LDL", R1, R0, 0x10, 0)}), nullptr).sm[SM_LOCAL_READ_SECTORS], 4);
    assert_int_equal(
        totals_of(KERNEL({LOAD("LDL", R1, R0, 0x12, 0)}), nullptr).sm[SM_LOCAL_READ_SECTORS], 8);
}

/* A75 */
CASE(shared_atomics_and_a_constant_load_over_several_lines_run)
{
    struct totals totals = totals_of(
        KERNEL({LOAD("ATOMS.ADD", R1, R0, 0x0, 4) LOAD("LDC", R2, R0, 0x0, 64)}), nullptr);
    assert_int_equal(totals.sm[SM_SHARED_ATOMICS], 1);
    assert_int_equal(totals.sm[SM_CONSTANT_LOADS], 1);
    assert_int_equal(totals.l2[L2_ATOMIC_SECTORS], 0);
}

/* A469 */
CASE(each_delta_leads_to_the_next_active_lane_under_a_mask_with_holes)
{
    static const uint64_t addresses[] = {0x8000, 0x8000 + 512, 0x8000 - 128, 0x8000 + 4096 - 128};
    struct results *results =
        run_plain(KERNEL({"80010014 0 STG.E 1 R0 4 2 0x8000 512 -640 4096 0\n"}),
                  ASSIGNING("stats.request_sampling=1"));
    assert_int_equal(results->request_count, COUNT_OF(addresses));
    struct logged_request *log = read_requests(results);
    for (size_t i = 0; i < COUNT_OF(addresses); i++)
        assert_int_equal(log[i].address, addresses[i]);
    free(log);
    results_free(results);
}

/* A286 */
CASE(a_list_that_ends_in_a_copy_reports_all_its_kernels)
{
    const char *trace = KERNELS({.code = {CHAIN}}, {.code = {CHAIN}});
    write_config_file(trace, "kernel-1.traceg\nkernel-2.traceg\nMemcpyHtoD,0x1000,64\n");
    struct results *results = run_plain(trace, nullptr);
    assert_int_equal(results->kernel_count, 2);
    assert_true(results->outcome.is_complete);
    results_free(results);
}

/* A24 */
CASE(addresses_a_multiple_of_4_gib_apart_are_different_lines)
{
    struct totals totals = totals_of(
        KERNEL({LINE(0x0) LINE(0x100000000) LINE(0x800000000000) LINE(0x8000000000000000)},
               .repeats = 2),
        nullptr);
    assert_int_equal(totals.sm[SM_L1_READ_HITS], 16);
    assert_int_equal(totals.dram[DRAM_READ_SECTORS], 16);
    assert_int_equal(totals.dram[DRAM_ACTIVATES], 4);
}

/* A156, D141 */
CASE(hits_misses_and_merges_add_up_and_a_retry_is_no_access)
{
    const char *trace = KERNEL({LINE(0x0), LINE(0x80)}, .blocks = 2, .warps = 8);
    struct totals totals =
        totals_of(trace, ASSIGNING("sm.count=2", "l1.mshrs=4", "l1.mshr_merges=2", "l2.mshrs=4",
                                   "l2.mshr_merges=1"));
    const uint64_t *sm = totals.sm, *l2 = totals.l2;
    assert_int_equal(sm[SM_L1_READ_HITS] + sm[SM_L1_READ_MERGED] + sm[SM_L1_READ_MISSES], 16 * 4);
    assert_int_equal(sm[SM_L1_READ_MISSES], 2 * 8);
    assert_int_equal(l2[L2_READ_HITS] + l2[L2_READ_MERGED] + l2[L2_READ_MISSES], 2 * 8);
    assert_int_equal(l2[L2_READ_MISSES], 8);
}

/* A226 */
CASE(bank_conflicts_are_extra_passes)
{
    struct totals totals =
        totals_of(KERNEL({LOAD("LDS", R1, R0, 0x0, 16) STORE("STS", R0, 0x0, 8)}), nullptr);
    assert_int_equal(totals.sm[SM_SHARED_LOAD_CONFLICTS], 3);
    assert_int_equal(totals.sm[SM_SHARED_STORE_CONFLICTS], 1);
    assert_int_equal(totals.sm[SM_SHARED_PASSES], 4 + 2);
}

/* G323 */
CASE(the_banks_counts_sum_to_the_total)
{
    struct results *results =
        run_plain("gen:stream:op=copy,bytes=64KiB", ASSIGNING("l2.write_policy=through"));
    uint64_t *banks = read_sheet(results, SHEET_BANK, 0);
    for (size_t bank = 0; bank < 8; bank++) {
        assert_int_equal(banks[bank * BANK_COLUMNS + BANK_READ_SECTORS], 2048 / 8);
        assert_int_equal(banks[bank * BANK_COLUMNS + BANK_WRITE_SECTORS], 2048 / 8);
    }
    assert_int_equal(results->kernels->totals.dram[DRAM_READ_SECTORS], 2048);
    assert_int_equal(results->kernels->totals.dram[DRAM_WRITE_SECTORS], 2048);
    free(banks);
    results_free(results);
}

/* D33 */
CASE(lanes_that_add_to_one_address_are_combined_before_the_l2)
{
    enum { WARPS = 163840 / 32 };
    struct totals totals = totals_of("gen:atomics:threads=163840", ASSIGNING("sm.count=80"));
    assert_int_equal(totals.l2[L2_ATOMIC_REQUESTS], WARPS);
    assert_int_equal(totals.l2[L2_ATOMIC_SECTORS], WARPS);
    assert_in_range(totals.cycles, WARPS, 2 * WARPS);
}
