#include "stats/figures.h"

#include "config/derived.h"
#include "stats/limiter.h"

#include <math.h>

static struct traffic of_sectors(uint64_t requests, uint64_t sectors)
{
    return (struct traffic){
        .requests = requests, .sectors = sectors, .bytes = sectors * SECTOR_BYTES};
}

static struct traffic of_bytes(uint64_t requests, uint64_t bytes)
{
    return (struct traffic){.requests = requests, .bytes = bytes};
}

static void count_flows(const struct totals *totals, struct traffic *flows)
{
    const uint64_t *sm = totals->sm, *l2 = totals->l2, *dram = totals->dram;
    flows[FLOW_GLOBAL_READ] = of_sectors(sm[SM_GLOBAL_LOADS], sm[SM_GLOBAL_READ_SECTORS]);
    flows[FLOW_GLOBAL_WRITE] = of_sectors(sm[SM_GLOBAL_STORES], sm[SM_GLOBAL_WRITE_SECTORS]);
    flows[FLOW_GLOBAL_ATOMIC] = of_sectors(sm[SM_GLOBAL_ATOMICS], sm[SM_GLOBAL_ATOMIC_SECTORS]);
    flows[FLOW_LOCAL_READ] = of_sectors(sm[SM_LOCAL_LOADS], sm[SM_LOCAL_READ_SECTORS]);
    flows[FLOW_LOCAL_WRITE] = of_sectors(sm[SM_LOCAL_STORES], sm[SM_LOCAL_WRITE_SECTORS]);
    flows[FLOW_TEXTURE_READ] = of_sectors(sm[SM_TEXTURE_LOADS], sm[SM_TEXTURE_READ_SECTORS]);
    flows[FLOW_CONSTANT_READ] = of_sectors(sm[SM_CONSTANT_LOADS], 0);
    flows[FLOW_L1_READ] = of_sectors(sm[SM_L1_READ_REQUESTS], sm[SM_L1_READ_SECTORS]);
    flows[FLOW_L1_WRITE] = of_sectors(sm[SM_L1_WRITE_REQUESTS], sm[SM_L1_WRITE_SECTORS]);
    flows[FLOW_SHARED_READ] = of_bytes(sm[SM_SHARED_LOADS], sm[SM_SHARED_LOAD_BYTES]);
    flows[FLOW_SHARED_WRITE] = of_bytes(sm[SM_SHARED_STORES], sm[SM_SHARED_STORE_BYTES]);
    flows[FLOW_SHARED_ATOMIC] = of_bytes(sm[SM_SHARED_ATOMICS], sm[SM_SHARED_ATOMIC_BYTES]);
    /* A packet's kind is counted where the network delivers it. */
    flows[FLOW_NETWORK_READ] = of_sectors(l2[L2_READ_REQUESTS], sm[SM_SENT_READ_SECTORS]);
    flows[FLOW_NETWORK_WRITE] = of_sectors(l2[L2_WRITE_REQUESTS], sm[SM_SENT_WRITE_SECTORS]);
    flows[FLOW_NETWORK_ATOMIC] = of_sectors(l2[L2_ATOMIC_REQUESTS], sm[SM_SENT_ATOMIC_SECTORS]);
    flows[FLOW_L2_READ] = of_sectors(l2[L2_READ_REQUESTS], l2[L2_READ_SECTORS]);
    flows[FLOW_L2_WRITE] = of_sectors(l2[L2_WRITE_REQUESTS], l2[L2_WRITE_SECTORS]);
    flows[FLOW_L2_ATOMIC] = of_sectors(l2[L2_ATOMIC_REQUESTS], l2[L2_ATOMIC_SECTORS]);
    flows[FLOW_DRAM_READ] = of_sectors(dram[DRAM_READ_REQUESTS], dram[DRAM_READ_SECTORS]);
    flows[FLOW_DRAM_WRITE] = of_sectors(dram[DRAM_WRITE_REQUESTS], dram[DRAM_WRITE_SECTORS]);
}

static void set_rates(struct traffic *traffic, double seconds, double peak)
{
    traffic->requests_per_second = ratio_of(traffic->requests, seconds);
    traffic->sectors_per_second = ratio_of(traffic->sectors, seconds);
    traffic->bytes_per_second = ratio_of(traffic->bytes, seconds);
    traffic->share_of_peak = ratio_of(traffic->bytes_per_second, peak);
}

static void analyse_traffic(const struct config *config, const struct peak_rates *peak,
                            const struct totals *totals, struct analysis *analysis)
{
    double *peaks = analysis->peak_bytes_per_second;
    /* Instructions hand their sectors over at the pace of the L1's banks, cached or not. */
    peaks[LEVEL_INSTRUCTIONS] =
        (double)config->sm_count * config->l1_banks * SECTOR_BYTES * config->clock_core;
    peaks[LEVEL_L1] = peak->l1_bytes;
    peaks[LEVEL_SHARED] = peak->shared_bytes;
    peaks[LEVEL_NETWORK] = 2 * peak->noc_bytes;
    peaks[LEVEL_L2] = peak->l2_bytes;
    peaks[LEVEL_DRAM] = peak->dram_bytes;

    count_flows(totals, analysis->flows);
    double dram_seconds = ratio_of(totals->dram_cycles, config->clock_core);
    for (enum flow index = 0; index < FLOW_COUNT; index++) {
        enum level place = flow_levels[index];
        struct traffic *flow = &analysis->flows[index], *level = &analysis->levels[place];
        level->requests += flow->requests;
        level->sectors += flow->sectors;
        level->bytes += flow->bytes;
        double seconds = place == LEVEL_DRAM ? dram_seconds : analysis->seconds;
        set_rates(flow, seconds, peaks[place]);
        set_rates(level, seconds, peaks[place]);
    }
}

static void analyse_schedulers(const struct config *config, const struct totals *totals,
                               struct analysis *analysis)
{
    uint64_t schedulers = config->sm_count * config->sm_sub_cores;
    double cycles = (double)totals->cycles * schedulers, *shares = analysis->slot_shares;
    double used = totals->sm[SM_WARP_INSTRUCTIONS] - totals->sm[SM_DUAL_ISSUES];
    shares[SLOT_ISSUED] = ratio_of(used, cycles);
    for (enum stall stall = 0; stall < STALL_COUNT; stall++) {
        used += totals->sm[SM_FIRST_STALL + stall];
        shares[stall] = ratio_of(totals->sm[SM_FIRST_STALL + stall], cycles);
    }
    /* Not the sum of stall.idle, in which overlapping kernels count each other's cycles. */
    shares[SLOT_IDLE] = ratio_of(fmax(cycles - used, 0), cycles);

    uint64_t slots = config->sm_threads / WARP_LANES, active = totals->sm[SM_ACTIVE_CYCLES];
    analysis->active_share = fmin(ratio_of(active, (double)totals->cycles * config->sm_count), 1);
    analysis->achieved_occupancy = ratio_of(totals->sm[SM_WARP_CYCLES], (double)active * slots);
    analysis->theoretical_occupancy = ratio_of(totals->warp_slot_cycles, (double)active * slots);
}

static void analyse_use(const struct config *config, const struct derived_figures *derived,
                        const struct totals *totals, struct analysis *analysis)
{
    const uint64_t *sm = totals->sm;
    double *use = analysis->use, seconds = analysis->seconds;
    double sm_cycles = (double)totals->cycles * config->sm_count;
    double flit_slots = seconds * derived->peak.noc_bytes / config->noc_flit;
    use[RESOURCE_DRAM] = analysis->levels[LEVEL_DRAM].share_of_peak;
    use[RESOURCE_L2] =
        ratio_of(totals->l2[L2_BUSY_CYCLES], seconds * config->clock_l2 * derived->l2_slices);
    use[RESOURCE_NETWORK_OUT] = ratio_of(sm[SM_REQUEST_FLITS_SENT], flit_slots);
    use[RESOURCE_NETWORK_BACK] = ratio_of(sm[SM_REPLY_FLITS_RECEIVED], flit_slots);
    use[RESOURCE_SHARED] = ratio_of(sm[SM_SHARED_PASSES], sm_cycles);
    use[RESOURCE_L1] = analysis->levels[LEVEL_L1].share_of_peak;
    use[RESOURCE_LSU] = ratio_of(sm[SM_LSU_BUSY_CYCLES], sm_cycles);
    use[RESOURCE_ISSUE] =
        ratio_of(sm[SM_WARP_INSTRUCTIONS], seconds * derived->peak.warp_instructions);
#define X(name)                                                                                    \
    use[RESOURCE_PIPE_##name] =                                                                    \
        ratio_of(totals->gpu[GPU_BUSY_##name], sm_cycles * config->sm_sub_cores);
    PIPES(X)
#undef X
}

static struct roofline place_on_roofline(const struct peak_rates *peak, const uint64_t *gpu,
                                         const struct analysis *analysis)
{
    const struct {
        double flops, peak;
    } precisions[] = {
        {gpu[GPU_FP32_FLOPS], peak->fp32_flops},
        {gpu[GPU_FP16_FLOPS], peak->fp16_flops},
        {gpu[GPU_FP64_FLOPS], peak->fp64_flops},
        {gpu[GPU_TENSOR_FLOPS], peak->tensor_flops},
    };
    /* Pipes work side by side, so the precision that takes longest sets the peak. */
    double flops = 0, least_seconds = 0;
    for (size_t i = 0; i < COUNT_OF(precisions); i++) {
        flops += precisions[i].flops;
        least_seconds = fmax(least_seconds, ratio_of(precisions[i].flops, precisions[i].peak));
    }
    return (struct roofline){
        .flops_per_second = ratio_of(flops, analysis->seconds),
        .flops_per_dram_byte = ratio_of(flops, analysis->levels[LEVEL_DRAM].bytes),
        .peak_flops_per_second = least_seconds > 0 ? flops / least_seconds : peak->fp32_flops,
        .peak_dram_bytes_per_second = peak->dram_bytes,
    };
}

static double shadow_ratio(const struct totals *totals, unsigned row)
{
    return ratio_of(totals->curve[row][CURVE_READ_MISSES], totals->curve[row][CURVE_READ_SECTORS]);
}

/* The sampled slices give the curve's shape, and the real cache its height. */
static void estimate_curve(uint64_t l2_size, const struct totals *totals, struct miss_curve *curve)
{
    double reads = totals->l2[L2_READ_SECTORS];
    double real = ratio_of(totals->l2[L2_READ_MISSES], reads);
    double shadow = shadow_ratio(totals, CURVE_ACTUAL_ROW);
    double scale = shadow > 0 ? real / shadow : 1;
    curve->is_known = l2_size && totals->curve[CURVE_ACTUAL_ROW][CURVE_READ_SECTORS];
    curve->footprint_bytes = totals->footprint_sectors * SECTOR_BYTES;
    /* It is sampled too, and must not lift the curve off the one point that is exact. */
    curve->compulsory_ratio = fmin(ratio_of(totals->l2[L2_COMPULSORY_MISSES], reads), real);
    for (unsigned row = 0; row < CURVE_ROWS; row++) {
        curve->capacity_bytes[row] = (l2_size << row) >> CURVE_ACTUAL_ROW;
        if (curve->is_known)
            curve->miss_ratio[row] =
                fmin(fmax(scale * shadow_ratio(totals, row), curve->compulsory_ratio), 1);
    }
}

void analyse(const struct config *config, const struct totals *totals, struct analysis *analysis)
{
    struct derived_figures derived = derive_figures(config);
    const uint64_t *sm = totals->sm, *l2 = totals->l2, *dram = totals->dram;
    *analysis = (struct analysis){
        .seconds = ratio_of(totals->cycles, config->clock_core),
        .ipc = ratio_of(sm[SM_WARP_INSTRUCTIONS], totals->cycles),
        .thread_ipc = ratio_of(sm[SM_THREAD_INSTRUCTIONS], totals->cycles),
        .l1_hit_rate = ratio_of(sm[SM_L1_READ_HITS], sm[SM_L1_READ_SECTORS]),
        .l2_hit_rate = ratio_of(l2[L2_READ_HITS], l2[L2_READ_SECTORS]),
        .row_hit_rate =
            ratio_of(dram[DRAM_ROW_HITS], dram[DRAM_READ_SECTORS] + dram[DRAM_WRITE_SECTORS]),
    };
    for (enum stage stage = 0; stage < STAGE_COUNT; stage++)
        analysis->stage_means[stage] = ratio_of(totals->stage_cycles[stage], totals->timed_reads);
    analyse_traffic(config, &derived.peak, totals, analysis);
    analyse_schedulers(config, totals, analysis);
    analyse_use(config, &derived, totals, analysis);
    analysis->roofline = place_on_roofline(&derived.peak, totals->gpu, analysis);
    estimate_curve(derived.l2_size, totals, &analysis->curve);
    analysis->limiter =
        totals->limiter.text ? totals->limiter : find_limiter(config, totals, analysis);
}
