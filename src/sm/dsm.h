/* Distributed shared memory: accesses to the shared memory of other blocks of a cluster. */
#pragma once

#include "sm/sm.h"

/* An instruction that waits for replies from other SMs. */
struct remote_access {
    uint32_t unanswered;
    uint16_t result; /* row of the scoreboard */
    uint8_t warp;
};

/* For a load, store or atomic. False if it does not reach another block. */
bool dsm_issue(struct sm *sm, unsigned warp, const struct trace_instruction *instruction,
               const struct warp_access *access);
/* STAS and REDAS, which tell an mbarrier of the target how many bytes they brought. It leaves the
 * warp at its next instruction. */
void dsm_store_async(struct sm *sm, unsigned warp, const struct warp_access *access);

void dsm_serve(struct sm *sm, const struct packet *request);
void dsm_take_reply(struct sm *sm, const struct packet *reply);
