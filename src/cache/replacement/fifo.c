/* Evicts the line that was filled longest ago. */
#include "cache/age_list.h"

static void keep_age(const struct replacement_set *, uint32_t, uint32_t)
{
}

const struct replacement_policy replacement_fifo = {
    .set_bytes = sizeof(struct age_list),
    .way_bytes = sizeof(struct age_link),
    .hit = keep_age,
    .fill = age_list_renew,
    .victim = age_list_oldest,
};
