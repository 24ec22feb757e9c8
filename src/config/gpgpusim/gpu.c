#include "config/gpgpusim/gpu.h"

#include "base/numbers.h"
#include "config/gpgpusim/calibration.h"
#include "config/gpgpusim/import.h"

#include <stdlib.h>

enum { NETWORK_BOOKSIM = 1, NETWORK_CROSSBAR = 2 };

static void import_clocks(struct import *import)
{
    static const enum key_id keys[] = {KEY_clock_core, KEY_clock_noc, KEY_clock_l2, KEY_clock_dram};
    const char *text = import_text(import, GPGPUSIM_CLOCK_DOMAINS);
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        char *end = nullptr;
        double megahertz = strtod(text, &end);
        if (end == text || (*end != ':' && i + 1 < COUNT_OF(keys))) {
            import_refuse(import, GPGPUSIM_CLOCK_DOMAINS, "core:network:L2:DRAM in MHz");
            return;
        }
        import_set(import, keys[i], GPGPUSIM_CLOCK_DOMAINS, "%.6f MHz", megahertz);
        text = end + 1;
    }
}

static void import_launch(struct import *import)
{
    import_copy(import, KEY_kernel_launch_latency, GPGPUSIM_KERNEL_LAUNCH_LATENCY);
    import_copy(import, KEY_kernel_launch_latency_per_block, GPGPUSIM_TB_LAUNCH_LATENCY);
    import_copy(import, KEY_kernel_copies_fill_l2, GPGPUSIM_PERF_SIM_MEMCPY);
    import_copy(import, KEY_kernel_flush_l1, GPGPUSIM_FLUSH_L1_CACHE);
    import_copy(import, KEY_sm_fence_empties_l1, GPGPUSIM_FLUSH_L1_CACHE);
    import_copy(import, KEY_kernel_flush_l2, GPGPUSIM_FLUSH_L2_CACHE);
    bool overlaps = import_number(import, GPGPUSIM_CONCURRENT_KERNEL_SM);
    import_set_nearest(import, KEY_kernel_concurrent, GPGPUSIM_MAX_CONCURRENT_KERNEL,
                       overlaps ? import_number(import, GPGPUSIM_MAX_CONCURRENT_KERNEL) : 1);
}

static void import_limit(struct import *import, enum key_id key, enum option_id source)
{
    import_set_number(import, key, source, import_number_up_to(import, source, UINT64_MAX));
}

static void import_limits(struct import *import)
{
    import_limit(import, KEY_limit_cycles, GPGPUSIM_MAX_CYCLE);
    import_limit(import, KEY_limit_thread_instructions, GPGPUSIM_MAX_INSN);
    import_limit(import, KEY_limit_blocks, GPGPUSIM_MAX_CTA);
    uint64_t started = imported(import, KEY_limit_blocks);
    uint64_t finished = import_number(import, GPGPUSIM_MAX_COMPLETED_CTA);
    if (finished && (!started || finished < started)) {
        import_set_number(import, KEY_limit_blocks, GPGPUSIM_MAX_COMPLETED_CTA, finished);
        import_note(import, GPGPUSIM_MAX_COMPLETED_CTA, "only this many blocks are started");
    }
}

/* Accel-Sim has a near-instant network, then one long delay. Half of that goes on each way. */
static void import_flight_time(struct import *import, enum option_id source, uint64_t round_trip)
{
    import_set_core_cycles(import, KEY_noc_latency, source, round_trip / 2);
    import_set_core_cycles(import, KEY_dispatch_latency, source, round_trip / 2);
    import_set_number(import, KEY_l2_latency, source, L2_LATENCY + round_trip % 2);
}

static void import_network(struct import *import)
{
    import_flight_time(import, GPGPUSIM_L2_ROP_LATENCY,
                       import_number(import, GPGPUSIM_L2_ROP_LATENCY));
    uint64_t mode = import_number(import, GPGPUSIM_NETWORK_MODE);
    import_set_number(import, KEY_noc_packet_per_sector, GPGPUSIM_NETWORK_MODE, true);
    if (mode == NETWORK_CROSSBAR) {
        import_set_number(import, KEY_noc_blocking, GPGPUSIM_NETWORK_MODE, CROSSBAR_BLOCKING);
        import_set_number(import, KEY_noc_flit, GPGPUSIM_NETWORK_MODE, CROSSBAR_FLIT_BYTES);
    } else if (mode == NETWORK_BOOKSIM) {
        import_copy(import, KEY_noc_flit, GPGPUSIM_ICNT_FLIT_SIZE);
        import_note(import, GPGPUSIM_NETWORK_MODE,
                    "the BookSim network is a crossbar with flits of -icnt_flit_size; "
                    "-inter_config_file is not read");
    } else {
        import_refuse(import, GPGPUSIM_NETWORK_MODE, "1 or 2");
    }
}

static void import_chiplets(struct import *import)
{
    import_copy(import, KEY_chip_count, GPGPUSIM_N_CHIPLET_PARTITION);
    if (imported(import, KEY_chip_count) == 1)
        return;
    import_set_core_cycles(import, KEY_chip_latency, GPGPUSIM_INTER_CHIPLET_QUEUE_LATENCY,
                           import_number(import, GPGPUSIM_INTER_CHIPLET_QUEUE_LATENCY));
    import_note(import, GPGPUSIM_N_CHIPLET_PARTITION,
                "the parts share out the channels, and are joined by chip.bytes_per_cycle");
}

static void import_perfect_memory(struct import *import)
{
    const enum option_id source = GPGPUSIM_PERFECT_MEM;
    if (!import_number(import, source))
        return;
    import_flight_time(import, source, 0);
    import_set_number(import, KEY_dram_latency, source, 0);
    import_set_number(import, KEY_l2_sectors_per_cycle, source,
                      config_keys[KEY_l2_sectors_per_cycle].most);
    import_plain_dram(import, source, config_keys[KEY_dram_bytes_per_cycle].most);
    import_note(
        import, source,
        "the network, L2 and DRAM take their least time, but their ports still limit rates");
}

bool import_gpu(const struct options *options, bool ignore_unknown, struct error *error)
{
    if (!options_review(options, ignore_unknown, error))
        return false;
    if (!options->values[GPGPUSIM_N_CLUSTERS].text)
        return bad_input(error,
                         "the GPGPU-Sim options do not set -gpgpu_n_clusters, so they are not "
                         "a whole GPU; give its gpgpusim.config too");
    struct import import = {.options = options, .error = error};
    import_clocks(&import);
    import_launch(&import);
    import_limits(&import);
    import_sm(&import);
    import_caches(&import);
    import_network(&import);
    import_chiplets(&import);
    import_dram(&import);
    import_address_map(&import);
    import_perfect_memory(&import);
    return !import.has_failed;
}

bool settings_load_accel_sim(struct settings *settings, int argc, char *const *argv, char **trace,
                             struct error *error)
{
    struct options *options = options_new(settings);
    bool ok = options_read_arguments(options, (size_t)argc - 1, argv + 1, error) &&
              import_gpu(options, false, error);
    *trace = ok ? format_text("%s", option_text(options, GPGPUSIM_TRACE)) : nullptr;
    options_free(options);
    return ok;
}
