/* The delays that DRAM commands impose on later ones, as a table. */
#pragma once

#include "config/config.h"

enum dram_command { DRAM_READ, DRAM_WRITE, DRAM_ACTIVATE, DRAM_PRECHARGE, DRAM_COMMANDS };
enum dram_scope { SCOPE_BANK, SCOPE_GROUP, SCOPE_CHANNEL, DRAM_SCOPES };

struct dram_timing {
    /* After the first command, the second must wait this long within the scope. */
    uint32_t delay[DRAM_COMMANDS][DRAM_SCOPES][DRAM_COMMANDS];
    uint32_t burst_cycles;
    uint32_t column_spacing[DRAM_SCOPES];      /* between the columns of one request */
    uint32_t data_delay[DRAM_WRITE + 1];       /* from a column command to the end of its data */
    uint32_t refresh_interval, refresh_cycles; /* the precharge before a refresh included */
};

struct dram_timing dram_timing_of(const struct config *config);
