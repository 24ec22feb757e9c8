/* Counts the opcodes that no table has, for one warning at the end of the run. */
#pragma once

#include "base/memory.h"
#include "stats/record.h"

/* Starts as zeros. */
struct unknown_opcodes {
    struct buffer counts;
};

void unknown_opcodes_add(struct unknown_opcodes *unknown, const struct kernel_record *record);
/* nullptr if there were none. The caller frees it. */
char *unknown_opcodes_warning(const struct unknown_opcodes *unknown);
