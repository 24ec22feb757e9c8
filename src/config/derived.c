#include "config/derived.h"

#include "base/numbers.h"

enum { SHARED_BANK_BYTES = 4, FLOPS_PER_MULTIPLY_ADD = 2, HALVES_PER_LANE = 2 };

uint64_t clock_hertz(const struct config *config, enum clock clock)
{
    const uint64_t hertz[CLOCK_COUNT] = {
        [CLOCK_CORE] = config->clock_core,
        [CLOCK_NOC] = config->clock_noc,
        [CLOCK_L2] = config->clock_l2,
        [CLOCK_DRAM] = config->clock_dram,
    };
    return hertz[clock];
}

static double per_second(const struct config *config, uint64_t per_cycle, enum clock clock)
{
    return (double)per_cycle * (double)clock_hertz(config, clock);
}

static double on_all_sms(const struct config *config, uint64_t per_cycle)
{
    return per_second(config, config->sm_count * per_cycle, CLOCK_CORE);
}

static double lane_flops(const struct config *config, uint64_t interval)
{
    return on_all_sms(config, config->sm_sub_cores * WARP_LANES * FLOPS_PER_MULTIPLY_ADD) /
           (double)interval;
}

static struct peak_rates peak_rates(const struct config *config, uint64_t clusters, uint64_t slices)
{
    uint64_t l1_banks = config->l1_enabled ? config->l1_banks : 0;
    uint64_t linked_parts = config->chip_count > 1 ? config->chip_count : 0;
    uint64_t l2_sectors = config->l2_enabled ? slices * config->l2_sectors_per_cycle : 0;
    return (struct peak_rates){
        .warp_instructions = on_all_sms(config, config->sm_sub_cores * config->sm_issue_width),
        .shared_bytes = on_all_sms(config, config->shared_banks * SHARED_BANK_BYTES),
        .l1_bytes = on_all_sms(config, l1_banks * SECTOR_BYTES),
        .noc_bytes = per_second(config, min_of(clusters, slices) * config->noc_flit, CLOCK_NOC),
        .chip_bytes = per_second(config, linked_parts * config->chip_bytes_per_cycle, CLOCK_NOC),
        .l2_bytes = per_second(config, l2_sectors * SECTOR_BYTES, CLOCK_L2),
        .dram_bytes =
            per_second(config, config->dram_channels * config->dram_bytes_per_cycle, CLOCK_DRAM),
        .fp32_flops = lane_flops(config, config->fp32_interval),
        .fp16_flops = lane_flops(config, config->fp16_interval) * HALVES_PER_LANE,
        .fp64_flops = lane_flops(config, config->fp64_interval),
        .tensor_flops = on_all_sms(config, config->tensor_macs_per_cycle * FLOPS_PER_MULTIPLY_ADD),
    };
}

static double in_core_cycles(const struct config *config, uint64_t cycles, enum clock clock)
{
    return per_second(config, cycles, CLOCK_CORE) / (double)clock_hertz(config, clock);
}

static struct unloaded_latencies unloaded_latencies(const struct config *config)
{
    uint64_t request_flits = divide_up(config->noc_header, config->noc_flit);
    uint64_t reply_flits = divide_up(config->noc_header + SECTOR_BYTES, config->noc_flit);
    uint64_t crossings = 2 * config->noc_latency + (request_flits - 1) + (reply_flits - 1);
    uint64_t burst =
        divide_up(round_up(SECTOR_BYTES, config->dram_burst), config->dram_bytes_per_cycle);
    double slice = in_core_cycles(config, config->l2_latency, CLOCK_L2);

    struct unloaded_latencies latency = {.shared = (double)config->shared_latency,
                                         .l1_hit = (double)config->l1_latency};
    latency.l2_hit = latency.l1_hit + in_core_cycles(config, crossings, CLOCK_NOC) + slice +
                     (double)config->l1_fill_latency;
    latency.dram_open_row = latency.l2_hit +
                            in_core_cycles(config, config->dram_latency, CLOCK_L2) +
                            in_core_cycles(config, config->dram_cl + burst, CLOCK_DRAM);
    latency.dram_closed_row =
        latency.dram_open_row + in_core_cycles(config, config->dram_rcd, CLOCK_DRAM);
    if (config->chip_count > 1)
        latency.remote_extra = in_core_cycles(config, 2 * config->chip_latency, CLOCK_NOC) + slice;
    return latency;
}

struct derived_figures derive_figures(const struct config *config)
{
    uint64_t clusters = divide_up(config->sm_count, config->sm_per_cluster);
    uint64_t slices = config->dram_channels * config->l2_slices_per_channel;
    uint64_t slice_size = config->l2_sets * config->l2_ways * config->l2_line;
    return (struct derived_figures){
        .clusters = clusters,
        .l2_slices = slices,
        .l2_size = config->l2_enabled ? slices * slice_size : 0,
        .peak = peak_rates(config, clusters, slices),
        .latency = unloaded_latencies(config),
    };
}
