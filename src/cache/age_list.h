/* A set's ways in a circle from newest to oldest, for policies that evict the oldest. */
#pragma once

#include "cache/replacement.h"

struct age_link {
    uint16_t older, newer;
};

struct age_list {
    uint16_t newest, count;
    struct age_link links[];
};

/* Makes a way the newest, whether or not it is in the list yet. */
void age_list_renew(const struct replacement_set *set, uint32_t way, uint32_t pc);
int age_list_oldest(const struct replacement_set *set, uint32_t pc);
