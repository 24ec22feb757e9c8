/* A small GPU whose times are easy to add up by hand, and are apart from the presets' tuning. */
#pragma once

#include "support/config_files.h"

/* What plain_gpu.c sets, in cycles of its one clock. */
enum {
    PLAIN_DISPATCH = 10,
    PLAIN_ALU = 4,
    PLAIN_SHARED = 20,
    PLAIN_L1 = 30,
    PLAIN_FILL = 1,
    PLAIN_NOC = 50,
    PLAIN_L2 = 5,
    PLAIN_DRAM_PATH = 100,
    PLAIN_RCD = 12,
    PLAIN_CL = 14,
    /* From the issue of a load of one sector to its use. */
    PLAIN_L2_HIT = PLAIN_L1 + 2 * PLAIN_NOC + PLAIN_L2 + PLAIN_FILL,
    PLAIN_OPEN_ROW = PLAIN_L2_HIT + PLAIN_DRAM_PATH + PLAIN_CL + 1,
    PLAIN_CLOSED_ROW = PLAIN_OPEN_ROW + PLAIN_RCD,
};

/* `changes` is nullptr, or from ASSIGNING(). */
struct settings *plain_settings(const char *const *changes);
struct config plain_config(const char *const *changes);
