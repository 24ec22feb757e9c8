/* First ready, first come, first served: the oldest request for the open row, or else the oldest.
 */
#include "dram/scheduler.h"

static uint32_t *pick(const struct pool *requests, uint32_t *first, uint64_t open_row)
{
    for (uint32_t *link = first; *link != NO_ITEM;) {
        struct dram_request *request = POOL_AT(requests, struct dram_request, *link);
        if (request->row == open_row)
            return link;
        link = &request->next;
    }
    return first;
}

const struct dram_scheduler dram_scheduler_frfcfs = {.pick = pick};
