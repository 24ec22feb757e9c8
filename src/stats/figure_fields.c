/* The names and meanings of the derived figures. */
#include "stats/figures.h"

#define LABEL(NAME, key, label) {key, label},
#define FLOW_LABEL(NAME, level, key, label) {key, label},
#define FLOW_LEVEL(NAME, level, key, label) LEVEL_##level,
#define PIPE_LABEL(name) {"pipe." #name, "the " #name " pipes"},

const struct label level_labels[LEVEL_COUNT] = {LEVELS(LABEL)};
const struct label flow_labels[FLOW_COUNT] = {FLOWS(FLOW_LABEL)};
const enum level flow_levels[FLOW_COUNT] = {FLOWS(FLOW_LEVEL)};
const struct label resource_labels[RESOURCE_COUNT] = {RESOURCES(LABEL) PIPES(PIPE_LABEL)};

const struct label slot_labels[SLOT_COUNT] = {
#define STALL(NAME, key, meaning) {key, key},
#include "stats/stalls.def"
#undef STALL
    [SLOT_IDLE] = {"idle", "idle"},
    [SLOT_ISSUED] = {"issued", "issued"},
};

/* clang-format off */
#define FIGURE(member, key, unit, meaning) FIELD(struct analysis, member, key, unit, meaning),
#define NSIGHT_FIGURE(...) NSIGHT_FIELD(struct analysis, __VA_ARGS__),
#define RATES(traffic, prefix) \
    FIGURE(traffic.requests_per_second, prefix "requests_per_second", "1/s", "Requests in a simulated second.") \
    FIGURE(traffic.sectors_per_second, prefix "sectors_per_second", "1/s", "Sectors in a simulated second.") \
    FIGURE(traffic.bytes_per_second, prefix "bytes_per_second", "B/s", "Bytes of data in a simulated second.") \
    FIGURE(traffic.share_of_peak, prefix "share_of_peak", "share", "That rate over the level's peak.")
#define LEVEL_RATES(NAME, key, label) RATES(levels[LEVEL_##NAME], key ".")
#define FLOW_RATES(NAME, level, key, label) RATES(flows[FLOW_##NAME], key "_")
#define STAGE_MEAN(NAME, key, meaning) FIGURE(stage_means[STAGE_##NAME], "latency." key ".mean", "core cycles", meaning)
#define USE(NAME, key, label) FIGURE(use[RESOURCE_##NAME], "use." key, "share", "How much of " label " was used.")
#define PIPE_USE(name) USE(PIPE_##name, "pipe." #name, "the " #name " pipes")
#define MISS_RATIO(row, times) FIGURE(curve.miss_ratio[row], "curve.miss_ratio_" times "x", "share", "Estimated share of L2 read sectors that would miss at " times " times the capacity.")
#define STALL(NAME, key, meaning) FIGURE(slot_shares[STALL_##NAME], "stall." key ".share", "share", meaning)

static const struct field fields[] = {
    NSIGHT_FIGURE(seconds, "seconds", "s", "gpu__time_duration.sum", "Simulated time: cycles over the core clock.")
    FIGURE(limiter.key, "limiter", "", "What limits the speed. Of several kernels, what does so for the most cycles.")
    FIGURE(ipc, "ipc", "1/cycle", "Warp instructions of the whole GPU in a core cycle.")
    FIGURE(thread_ipc, "thread_ipc", "1/cycle", "Thread instructions of the whole GPU in a core cycle.")
    FIGURE(l1_hit_rate, "l1.read_hit_rate", "share", "Read sectors that were present. A merged read is no hit.")
    FIGURE(l2_hit_rate, "l2.read_hit_rate", "share", "Read sectors that were present. A merged read is no hit.")
    FIGURE(row_hit_rate, "dram.row_hit_rate", "share", "Sectors served from a row that was already open.")
    FIGURE(active_share, "sm.active_share", "share", "SM cycles with a block resident.")
    NSIGHT_FIGURE(achieved_occupancy, "occupancy.achieved", "share", "sm__warps_active.avg.pct_of_peak_sustained_active", "Warp slots in use while an SM had a block.")
    NSIGHT_FIGURE(theoretical_occupancy, "occupancy.theoretical", "share", "sm__maximum_warps_per_active_cycle_pct", "Warp slots that the kernel's blocks can fill.")
    LEVELS(LEVEL_RATES)
    FLOWS(FLOW_RATES)
    STAGES(STAGE_MEAN)
    FIGURE(slot_shares[SLOT_ISSUED], "issued.share", "share", "Scheduler cycles that issued. With the stalls' shares it sums to 1.")
#include "stats/stalls.def"
    FIGURE(slot_shares[SLOT_IDLE], "stall.idle.share", "share", "No warp of the kernel had anything left to issue.")
    RESOURCES(USE)
    PIPES(PIPE_USE)
    FIGURE(roofline.flops_per_second, "roofline.flops_per_second", "1/s", "Floating-point operations of all precisions.")
    FIGURE(roofline.peak_flops_per_second, "roofline.peak_flops_per_second", "1/s", "The peak for this mix of precisions.")
    FIGURE(roofline.flops_per_dram_byte, "roofline.flops_per_dram_byte", "1/B", "Arithmetic intensity.")
    FIGURE(curve.is_known, "curve.is_known", "", "False if the curve is off or no read reached a sampled slice. Its miss ratios are then 0.")
    MISS_RATIO(0, "0.125") MISS_RATIO(1, "0.25") MISS_RATIO(2, "0.5") MISS_RATIO(3, "1")
    MISS_RATIO(4, "2") MISS_RATIO(5, "4") MISS_RATIO(6, "8") MISS_RATIO(7, "16")
    FIGURE(curve.compulsory_ratio, "curve.compulsory_ratio", "share", "L2 read sectors that would miss at any capacity.")
    FIGURE(curve.footprint_bytes, "curve.footprint_bytes", "bytes", "Distinct data that the kernel touched at the L2; of several kernels, the largest.")
};
/* clang-format on */

static_assert(CURVE_ROWS == 8 && CURVE_ACTUAL_ROW == 3, "the miss ratios' keys name their rows");

const struct field_list figure_fields = LIST_OF(fields);
