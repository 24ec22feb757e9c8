/* The tensor memory accelerator. It takes an SM's bulk transfers in order, and makes a request to
 * the L2 for each line of them, with no lookup in the L1. */
#pragma once

#include "sm/sm.h"

/* All zeros is an idle engine. */
struct tma {
    struct pool transfers, requests;
    struct ring lines;   /* not yet requested */
    struct ring replies; /* packets, with times in core cycles */
    struct {
        uint64_t free_at;
        uint32_t queued_transfers, requests_under_way;
    } state;
};

void tma_free(struct tma *tma);
void tma_archive(struct tma *tma, struct archive *archive);

/* It leaves the warp held or at its next instruction. */
void tma_issue(struct sm *sm, unsigned warp, const struct trace_instruction *instruction,
               const struct bulk_transfer *traced);
/* Does what is due at the SM's current cycle. Returns when it next has work. */
uint64_t tma_run(struct sm *sm);
