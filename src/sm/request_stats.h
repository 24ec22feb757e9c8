/* Where each request spent its time: the latency histograms and the request log. */
#pragma once

#include "sm/lsu.h"

/* `done` is the cycle at which its data can be used. */
void count_reply(struct sm *sm, const struct access *access,
                 const struct memory_instruction *instruction, const struct packet *reply,
                 uint64_t done);
/* `reply` is nullptr for an access that never left the SM. */
void log_access(struct sm *sm, const struct access *access,
                const struct memory_instruction *instruction, const struct packet *reply,
                uint64_t done);
