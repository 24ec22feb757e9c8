/* Evicts the line that was used longest ago. */
#include "cache/age_list.h"

const struct replacement_policy replacement_lru = {
    .set_bytes = sizeof(struct age_list),
    .way_bytes = sizeof(struct age_link),
    .hit = age_list_renew,
    .fill = age_list_renew,
    .victim = age_list_oldest,
};
