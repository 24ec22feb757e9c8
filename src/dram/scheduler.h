/* Which waiting request a bank takes next. A scheduler is one file in dram/scheduler/. */
#pragma once

#include "base/pool.h"
#include "registry.h"

/* Some sectors of one L2 line. */
struct dram_request {
    uint64_t time; /* the DRAM cycle at which it reaches the controller */
    uint64_t row;
    uint32_t next;  /* in its bank's queue, oldest first */
    uint32_t token; /* the slice's */
    uint16_t launch;
    uint8_t bank, slice, sectors;
    bool is_write;
};

constexpr uint64_t NO_ROW = UINT64_MAX;

struct dram_scheduler {
    /* Whether a request for a busy bank holds up all those behind it. */
    bool keeps_order;
    /* Given the link to the first of a bank's requests, returns the link to the chosen one. */
    uint32_t *(*pick)(const struct pool *requests, uint32_t *first, uint64_t open_row);
};

#define X(name) extern const struct dram_scheduler dram_scheduler_##name;
DRAM_SCHEDULERS(X)
#undef X
