/* The L1's pipeline: it looks up the load-store unit's accesses in order, asks the L2 for what is
 * missing, and takes the replies. */
#pragma once

#include "sm/sm.h"

/* Both do what is due at the SM's current cycle. */
void l1_look_up(struct sm *sm);
void l1_take_replies(struct sm *sm);
