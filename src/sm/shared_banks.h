/* How many passes through the shared-memory banks an access takes, as Nsight Compute counts them.
 *
 * A pass serves one word of each bank, to any number of lanes. A warp of 8-byte accesses is served
 * a half at a time, and one of 16-byte accesses a quarter; these parts double where neighbouring
 * lanes pair up on one address. A conflict is a pass beyond the first of a part. */
#pragma once

#include "sm/coalescer.h"

struct bank_cost {
    uint16_t passes, conflicts;
    uint16_t words; /* distinct in each part */
};

/* Atomics are never broadcast: each lane takes a pass of its own at its bank. */
struct bank_cost shared_bank_cost(const struct warp_access *access, bool is_atomic, unsigned banks);

/* Kernels repeat a few patterns, and moving one by whole words does not change its cost. */
enum { BANK_MEMO_SIZE = 128 };
struct bank_memo {
    struct bank_memo_entry {
        uint64_t shape; /* mask, width, kind and alignment; zero in an empty entry */
        int64_t stride;
        struct bank_cost cost;
    } entries[BANK_MEMO_SIZE];
    int64_t offsets[BANK_MEMO_SIZE][WARP_LANES];
};

struct bank_cost bank_memo_look_up_list(struct bank_memo *memo, const struct warp_access *access,
                                        uint64_t shape, bool is_atomic, unsigned banks);

static inline unsigned bank_memo_slot(uint64_t key)
{
    return (unsigned)(key * UINT64_C(0x9e3779b97f4a7c15) >> 32) * (uint64_t)BANK_MEMO_SIZE >> 32;
}

static inline struct bank_cost bank_memo_look_up(struct bank_memo *memo,
                                                 const struct warp_access *access, bool is_atomic,
                                                 unsigned banks)
{
    uint64_t shape = (uint64_t)access->mask << 16 | access->width << 8 | (unsigned)is_atomic << 2 |
                     access->addresses.base % WORD_BYTES;
    if (access->addresses.offsets)
        return bank_memo_look_up_list(memo, access, shape, is_atomic, banks);
    int64_t stride = access->addresses.stride;
    struct bank_memo_entry *entry =
        &memo->entries[bank_memo_slot(shape + ((uint64_t)stride << 24))];
    if (UNLIKELY(entry->shape != shape || entry->stride != stride))
        *entry =
            (struct bank_memo_entry){shape, stride, shared_bank_cost(access, is_atomic, banks)};
    return entry->cost;
}
