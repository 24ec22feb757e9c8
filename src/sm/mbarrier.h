/* Barriers in shared memory, which count arrivals and transactions. A phase is complete when all
 * expected arrivals have come and no transaction is outstanding. */
#pragma once

#include "sm/operands.h"
#include "sm/peer_link.h"

struct mbarrier {
    uint32_t offset;
    uint32_t expected;
    int64_t pending, transactions;
    uint64_t known_at; /* stamp of the last signal, which may lie a little ahead */
    uint64_t sleepers; /* warps */
    bool parity;       /* of the phase under way */
};

struct mbarrier_signal {
    uint32_t offset;
    int32_t arrivals;
    int32_t transactions; /* more to expect, or, if negative, completed */
    bool drops;           /* later phases expect that many arrivals fewer */
};

/* One that is sent when the copies that a warp has begun so far have finished. */
struct copy_signal {
    struct mbarrier_signal signal;
    uint64_t issued;
    uint32_t warp, unfinished;
};

/* nullptr if the trace has not shown its initialisation. */
struct mbarrier *mbarrier_find(const struct sm *sm, unsigned slot, uint32_t offset);

/* The block and offset of an mbarrier that the block in `slot` names. */
struct shared_address mbarrier_place(struct sm *sm, unsigned slot, uint64_t address);

/* For SYNCS and ARRIVES. It leaves the warp held or at its next instruction. */
void mbarrier_execute(struct sm *sm, unsigned warp, const struct trace_instruction *instruction,
                      const struct operands *operands);

/* For an mbarrier of the block in `slot`. Its effect can be seen from core cycle `time`. */
void mbarrier_signal(struct sm *sm, unsigned slot, struct mbarrier_signal signal, uint64_t time);
/* For those of the blocks with these ranks in its cluster, behind `bytes` of data. */
void mbarrier_send(struct sm *sm, unsigned slot, uint64_t ranks, struct mbarrier_signal signal,
                   uint16_t bytes);

/* One of the warp's copies, begun at cycle `issued`, has finished. */
void mbarrier_note_copy(struct sm *sm, unsigned warp, uint64_t issued);

/* How many active lanes in a row, from `first`, have the same address above bit `shift`. */
static inline unsigned lanes_alike(const struct warp_access *access, unsigned first, unsigned shift)
{
    uint64_t address = lane_address(&access->addresses, first) >> shift;
    unsigned end = first + 1;
    while (end < count_bits(access->mask) &&
           lane_address(&access->addresses, end) >> shift == address)
        end++;
    return end - first;
}
