/* Hands requests to their banks in the order of arrival. */
#include "dram/scheduler.h"

static uint32_t *pick(const struct pool *, uint32_t *first, uint64_t)
{
    return first;
}

const struct dram_scheduler dram_scheduler_fifo = {.keeps_order = true, .pick = pick};
