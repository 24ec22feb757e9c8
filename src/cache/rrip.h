/* Re-reference interval prediction (Jaleel et al., ISCA 2010), for the policies built on it. */
#pragma once

#include "cache/replacement.h"

enum { RRIP_SOON = 0, RRIP_LATE = 2, RRIP_DISTANT = 3 };

/* The set's state must start with a byte for each way: its prediction. */
int rrip_victim(const struct replacement_set *set, uint32_t pc);
