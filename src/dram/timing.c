#include "dram/timing.h"

#include "base/numbers.h"

enum { BUS_TURNAROUND = 2 };

static uint64_t less(uint64_t cycles, uint64_t saved)
{
    return cycles > saved ? cycles - saved : 0;
}

struct dram_timing dram_timing_of(const struct config *config)
{
    uint64_t burst = divide_up(config->dram_burst, config->dram_bytes_per_cycle);
    uint64_t column = max_of(config->dram_ccd, burst);
    uint64_t group_column = max_of(config->dram_ccd_long, column);
    uint64_t read_end = config->dram_cl + burst, write_end = config->dram_wl + burst;
    const struct {
        enum dram_command earlier, later;
        enum dram_scope scope;
        uint64_t delay;
    } rules[] = {
        {DRAM_ACTIVATE, DRAM_ACTIVATE, SCOPE_CHANNEL, max_of(config->dram_rrd, 1)},
        {DRAM_ACTIVATE, DRAM_ACTIVATE, SCOPE_BANK, config->dram_rc},
        {DRAM_ACTIVATE, DRAM_READ, SCOPE_BANK, config->dram_rcd},
        {DRAM_ACTIVATE, DRAM_WRITE, SCOPE_BANK, less(config->dram_rcd, config->dram_wl + 1)},
        {DRAM_ACTIVATE, DRAM_PRECHARGE, SCOPE_BANK, config->dram_ras},
        {DRAM_PRECHARGE, DRAM_ACTIVATE, SCOPE_BANK, config->dram_rp},
        {DRAM_READ, DRAM_READ, SCOPE_CHANNEL, column},
        {DRAM_READ, DRAM_READ, SCOPE_GROUP, group_column},
        {DRAM_READ, DRAM_WRITE, SCOPE_CHANNEL,
         max_of(column, less(read_end + BUS_TURNAROUND, config->dram_wl))},
        {DRAM_READ, DRAM_WRITE, SCOPE_GROUP, group_column},
        {DRAM_READ, DRAM_PRECHARGE, SCOPE_BANK, max_of(config->dram_rtp, burst)},
        {DRAM_WRITE, DRAM_WRITE, SCOPE_CHANNEL, column},
        {DRAM_WRITE, DRAM_WRITE, SCOPE_GROUP, group_column},
        {DRAM_WRITE, DRAM_READ, SCOPE_CHANNEL, max_of(column, write_end + config->dram_wtr)},
        {DRAM_WRITE, DRAM_READ, SCOPE_GROUP, group_column},
        {DRAM_WRITE, DRAM_PRECHARGE, SCOPE_BANK, write_end + config->dram_wr},
    };
    struct dram_timing timing = {
        .burst_cycles = (uint32_t)burst,
        .column_spacing = {(uint32_t)group_column, (uint32_t)group_column, (uint32_t)column},
        .data_delay = {(uint32_t)read_end, (uint32_t)write_end},
        .refresh_interval = (uint32_t)config->dram_refi,
        .refresh_cycles = (uint32_t)(config->dram_rp + config->dram_rfc),
    };
    for (unsigned i = 0; i < COUNT_OF(rules); i++)
        timing.delay[rules[i].earlier][rules[i].scope][rules[i].later] = (uint32_t)rules[i].delay;
    return timing;
}
