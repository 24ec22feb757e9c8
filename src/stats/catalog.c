#include "stats/catalog.h"

#define INFO(NAME, key, unit, nsight, meaning) {key, unit, nsight, meaning},

/* clang-format off */
#define SM INFO
static const struct counter_info sm[] = {
#include "stats/counters.def"
};
#undef SM
#define L2 INFO
static const struct counter_info l2[] = {
#include "stats/counters.def"
};
#undef L2
#define DRAM INFO
static const struct counter_info dram[] = {
#include "stats/counters.def"
};
#undef DRAM
#define BANK INFO
static const struct counter_info bank[] = {
#include "stats/counters.def"
};
#undef BANK
#define GPU INFO
static const struct counter_info gpu[] = {
#include "stats/counters.def"
};
#undef GPU
#define CURVE INFO
static const struct counter_info curve[] = {
#include "stats/counters.def"
};
#undef CURVE
#define INSTRUCTION INFO
static const struct counter_info instruction[] = {
#include "stats/counters.def"
};
#undef INSTRUCTION
#define TIMELINE INFO
static const struct counter_info timeline[] = {
#include "stats/counters.def"
};
#undef TIMELINE
/* clang-format on */

const struct sheet_info sheet_infos[SHEET_COUNT] = {
    [SHEET_SM] = {"sm", "[kernel, SM, counter]", LIST_OF(sm)},
    [SHEET_L2] = {"l2", "[kernel, slice, counter], channel by channel", LIST_OF(l2)},
    [SHEET_DRAM] = {"dram", "[kernel, channel, counter]", LIST_OF(dram)},
    [SHEET_BANK] = {"bank", "[kernel, bank, counter], channel by channel", LIST_OF(bank)},
    [SHEET_GPU] = {"gpu", "[kernel, 1, counter]", LIST_OF(gpu)},
    [SHEET_LATENCY] = {"latency", "[kernel, stage, sum and histogram]", {}},
    [SHEET_CURVE] = {"curve", "[kernel, L2 capacity from 1/8 to 16 times, counter]",
                     LIST_OF(curve)},
    [SHEET_INSTRUCTION] = {"instructions", "[instruction, counter]", LIST_OF(instruction)},
};

const struct counter_list timeline_counters = LIST_OF(timeline);

const struct counter_info stage_infos[STAGE_COUNT] = {
#define X(NAME, key, meaning) {key, "core cycles", "", meaning},
    STAGES(X)
#undef X
};

#define NAME(name) #name,
static const char *const occupancy_limits[] = {OCCUPANCY_LIMITS(NAME)};
static const char *const request_kinds[] = {REQUEST_KINDS(NAME)};
static const char *const outcomes[] = {OUTCOMES(NAME)};
static const char *const spaces[] = {
    [SPACE_NONE] = "none",       [SPACE_GLOBAL] = "global", [SPACE_LOCAL] = "local",
    [SPACE_TEXTURE] = "texture", [SPACE_SHARED] = "shared", [SPACE_CONSTANT] = "constant",
    [SPACE_GENERIC] = "generic",
};

const struct name_list occupancy_limit_names = LIST_OF(occupancy_limits);
const struct name_list request_kind_names = LIST_OF(request_kinds);
const struct name_list outcome_names = LIST_OF(outcomes);
const struct name_list space_names = LIST_OF(spaces);

unsigned sheet_columns(enum sheet sheet)
{
    return sheet == SHEET_LATENCY ? LATENCY_COLUMNS : sheet_infos[sheet].counters.count;
}

unsigned sheet_rows(const struct config *config, enum sheet sheet)
{
    const uint64_t rows[SHEET_COUNT] = {
        [SHEET_SM] = config->sm_count,
        [SHEET_L2] = config->dram_channels * config->l2_slices_per_channel,
        [SHEET_DRAM] = config->dram_channels,
        [SHEET_BANK] = config->dram_channels * config->dram_banks,
        [SHEET_GPU] = 1,
        [SHEET_LATENCY] = STAGE_COUNT,
        [SHEET_CURVE] = CURVE_ROWS,
    };
    return (unsigned)rows[sheet];
}
