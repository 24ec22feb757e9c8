/* The L1's pipeline: it looks up the load-store unit's accesses in order, asks the L2 for what is
 * missing, and takes the replies. */
#pragma once

#include "sm/lsu.h"

/* Both do what is due at the SM's current cycle. */
void l1_look_up(struct sm *sm);
void l1_take_replies(struct sm *sm);

/* Sends an access that has its time and kind of request. Returns when the miss queue will have room
 * again, or 0 if it has now. */
uint64_t l1_send_request(struct sm *sm, const struct access *access,
                         const struct memory_instruction *instruction, uint8_t sectors,
                         uint32_t token);
/* Brings into the host's cache what its queue, and the replies before `end`, will need. */
void l1_foresee(const struct sm *sm, uint64_t end);
