/* Times, impossible GPUs, and derived figures. */
#include "base/numbers.h"
#include "config/derived.h"
#include "support/config_files.h"
#include "support/suite.h"

/* Round clocks, so that expected values can be worked out by hand. */
#define PLAIN_GPU                                                                                  \
    "[clock]\ncore = 1 GHz\nnoc = 2 GHz\nl2 = 500 MHz\ndram = 250 MHz\n"                           \
    "[sm]\ncount = 10\nper_cluster = 3\nsub_cores = 4\nissue_width = 1\n"                          \
    "[fp32]\ninterval = 2\n[fp16]\ninterval = 2\n[fp64]\ninterval = 8\nlatency = 8\n"              \
    "[tensor]\nmacs_per_cycle = 512\n[shared]\nbanks = 32\n"                                       \
    "[l1]\nbanks = 2\nlatency = 30\nfill_latency = 2\n"                                            \
    "[noc]\nlatency = 100\nflit = 16\nheader = 8\n"                                                \
    "[l2]\nslices_per_channel = 2\nsets = 10\nways = 3\nline = 128\nlatency = 5\n"                 \
    "sectors_per_cycle = 1\n"                                                                      \
    "[dram]\nchannels = 6\nbytes_per_cycle = 8\nburst = 32\nlatency = 50\ncl = 6\nrcd = 7\n"

static struct config plain_with(const char *const *assignments)
{
    write_config_file("plain.ini", PLAIN_GPU);
    return accepted_config("plain.ini", assignments);
}

static void assert_impossible(const char *const *assignments, const char *part)
{
    write_config_file("plain.ini", PLAIN_GPU);
    assert_config_refused("plain.ini", assignments, part);
}

CASE(a_time_becomes_whole_cycles_of_its_own_clock_rounded_up)
{
    assert_int_equal(plain_with(ASSIGNING("dram.rcd=12 cycles")).dram_rcd, 12);
    assert_int_equal(plain_with(ASSIGNING("dram.rcd=12 ns")).dram_rcd, 3);
    assert_int_equal(plain_with(ASSIGNING("dram.rcd=12.001 ns")).dram_rcd, 4);
    assert_int_equal(plain_with(ASSIGNING("dram.rcd=0.1 us")).dram_rcd, 25);
    assert_int_equal(plain_with(ASSIGNING("dram.rcd=9 core cycles")).dram_rcd, 3);
    assert_int_equal(plain_with(ASSIGNING("dram.rcd=9 noc cycles")).dram_rcd, 2);
    assert_int_equal(plain_with(ASSIGNING("dram.rcd=9 L2 cycles")).dram_rcd, 5);
    assert_int_equal(plain_with(ASSIGNING("noc.latency=1 dram cycle")).noc_latency, 8);
}

CASE(a_time_in_ns_keeps_its_length_when_the_clock_changes)
{
    assert_int_equal(plain_with(ASSIGNING("l1.latency=35 ns", "clock.core=2.2GHz")).l1_latency, 77);
}

CASE(a_zero_time_stays_zero_only_where_it_may)
{
    struct config config = plain_with(ASSIGNING("noc.latency=0", "kernel.launch_latency=0 ns"));
    assert_int_equal(config.noc_latency, 1);
    assert_int_equal(config.kernel_launch_latency, 0);
}

CASE(doubling_all_clocks_changes_nothing_else)
{
#define ACROSS_CLOCKS "dram.latency=101 core cycles", "noc.latency=33 dram cycles"
    struct config slow =
        plain_with(ASSIGNING(ACROSS_CLOCKS, "clock.core=1132 MHz", "clock.dram=3500.5 MHz"));
    struct config fast =
        plain_with(ASSIGNING(ACROSS_CLOCKS, "clock.core=2264 MHz", "clock.noc=4 GHz",
                             "clock.l2=1 GHz", "clock.dram=7001 MHz"));
    fast.clock_core /= 2;
    fast.clock_noc /= 2;
    fast.clock_l2 /= 2;
    fast.clock_dram /= 2;
    assert_memory_equal(&fast, &slow, sizeof slow);
}

CASE(times_and_clock_ratios_are_bounded)
{
    assert_int_equal(plain_with(ASSIGNING("l1.latency=1048576")).l1_latency, 1 << 20);
    assert_impossible(ASSIGNING("l1.latency=1048577"), "at most 1048576 core cycles");
    assert_impossible(ASSIGNING("noc.latency=9223372036854775808 core cycles"), "at most 1048576");
    assert_int_equal(plain_with(ASSIGNING("kernel.launch_latency=50 ms")).kernel_launch_latency,
                     50000000);
    assert_impossible(ASSIGNING("kernel.launch_latency=70 ms"), "at most 67108864");
    assert_int_equal(plain_with(ASSIGNING("clock.noc=16 GHz")).clock_noc, 16000000000);
    assert_impossible(ASSIGNING("clock.noc=16.001 GHz"), "at most 64 times");
}

CASE(a_refusal_names_where_each_key_was_set)
{
    assert_impossible(ASSIGNING("chip.count=4"),
                      "equally many channels: dram.channels = 6 (plain.ini:38), "
                      "chip.count = 4 (command line)");
    assert_impossible(ASSIGNING("int.interval=5"), "int.latency = 4 core cycles (default)");
}

CASE(each_rule_refuses)
{
    static const char *const cases[][3] = {
        {"power of two", "l1.line=96"},
        {"power of two", "dram.row_size=3 KiB"},
        {"dram.channel_interleave may not be below l2.line", "dram.channel_interleave=64"},
        {"dram.bank_interleave may not be below l2.line", "dram.bank_interleave=64"},
        {"dram.row_size may not be below", "dram.row_size=128"},
        {"fp64.latency may not be below fp64.interval", "fp64.latency=7"},
        {"whole warps", "sm.threads=1000"},
        {"hold all of shared memory", "shared.size=97 KiB"},
        {"needs one way (512 B)", "l1.size=98815"},
        {"at most 4096 ways", "l1.size=2049 KiB"},
        {"at most 65534", "dram.channels=4096", "l2.slices_per_channel=16"},
        {"in a slice", "l2.sets=1048576", "l2.ways=9"},
        {"in all", "l2.sets=1048576", "dram.channels=32"},
        {"L1s may hold", "sm.count=16384", "l1.size=2 MiB"},
        {"refresh must end", "dram.refi=100", "dram.rfc=100"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_impossible(ASSIGNING(cases[i][1], cases[i][2]), cases[i][0]);
}

CASE(odd_counts_and_tight_fits_are_accepted)
{
    struct config config = plain_with(
        ASSIGNING("sm.count=7", "dram.channels=3", "l2.sets=129", "dram.banks=3", "l1.size=98816"));
    assert_int_equal(config.l2_sets, 129);
    config = plain_with(ASSIGNING("shared.carveouts=none", "shared.size=1 MiB", "l1.size=512"));
    assert_int_equal(config.shared_carveouts.count, 0);
}

CASE(sizes_and_peak_rates_follow_from_the_counts_and_clocks)
{
    struct config config = plain_with(nullptr);
    struct derived_figures figures = derive_figures(&config);
    assert_int_equal(figures.clusters, 4);
    assert_int_equal(figures.l2_slices, 12);
    assert_int_equal(figures.l2_size, 46080);
    assert_int_equal(figures.peak.warp_instructions, 40e9);
    assert_int_equal(figures.peak.shared_bytes, 1280e9);
    assert_int_equal(figures.peak.l1_bytes, 640e9);
    assert_int_equal(figures.peak.noc_bytes, 128e9);
    assert_int_equal(figures.peak.chip_bytes, 0);
    assert_int_equal(figures.peak.l2_bytes, 192e9);
    assert_int_equal(figures.peak.dram_bytes, 12e9);
    assert_int_equal(figures.peak.fp32_flops, 1280e9);
    assert_int_equal(figures.peak.fp16_flops, 2560e9);
    assert_int_equal(figures.peak.fp64_flops, 320e9);
    assert_int_equal(figures.peak.tensor_flops, 10240e9);
}

CASE(unloaded_latencies_add_up_across_clocks)
{
    struct config config = plain_with(ASSIGNING("chip.count=2", "chip.latency=60"));
    struct unloaded_latencies latency = derive_figures(&config).latency;
    assert_int_equal(latency.l1_hit, 30);
    /* Two flights and two more flits of the reply at 2 GHz, the slice at 500 MHz, the fill. */
    assert_int_equal(latency.l2_hit, 30 + 101 + 10 + 2);
    /* The path at 500 MHz, then CL and a burst of 4 at 250 MHz. */
    assert_int_equal(latency.dram_open_row, 143 + 100 + 40);
    assert_int_equal(latency.dram_closed_row, 283 + 28);
    assert_int_equal(latency.remote_extra, 60 + 10);
}

CASE(presets_have_the_published_sizes_and_bandwidths)
{
    static const struct {
        const char *name;
        uint64_t sms, parts, l2_mebibytes, dram_gigabytes;
    } chips[] = {
        {"qv100", 80, 1, 6, 870},      {"rtx2060", 30, 1, 3, 336}, {"rtx3070", 46, 1, 4, 448},
        {"a100", 108, 2, 40, 1555},    {"h100", 132, 2, 50, 3352}, {"h100-pcie", 114, 2, 50, 2039},
        {"rtx4090", 128, 1, 72, 1008},
    };
    for (size_t i = 0; i < COUNT_OF(chips); i++) {
        struct config config = accepted_config(chips[i].name, nullptr);
        struct derived_figures figures = derive_figures(&config);
        assert_int_equal(config.sm_count, chips[i].sms);
        assert_int_equal(config.chip_count, chips[i].parts);
        assert_int_equal(figures.l2_size, chips[i].l2_mebibytes << 20);
        assert_int_equal(figures.peak.dram_bytes / 1e9, chips[i].dram_gigabytes);
    }
}
