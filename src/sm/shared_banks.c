#include "sm/shared_banks.h"

enum { MAX_BANKS = 64, MAX_WORDS = WARP_LANES * (MAX_ACCESS_WIDTH / WORD_BYTES + 1) };

/* The stride of a memo entry whose addresses are a list. */
constexpr int64_t LISTED = INT64_MIN;

static bool lanes_pair_up(const uint64_t *addresses, uint32_t mask, unsigned distance)
{
    FOR_EACH_BIT (lane, mask)
        if ((mask & bit_at((unsigned)lane ^ distance)) &&
            addresses[lane] != addresses[lane ^ distance])
            return false;
    return true;
}

static void add_part(const uint64_t *addresses, uint32_t lanes, uint32_t width, bool is_atomic,
                     unsigned banks, struct bank_cost *cost)
{
    /* Each bank's words form a chain, numbered from 1. */
    uint64_t words[MAX_WORDS + 1];
    uint16_t earlier[MAX_WORDS + 1], latest[MAX_BANKS] = {}, depth[MAX_BANKS] = {};
    uint16_t count = 0, passes = 0;
    FOR_EACH_BIT (lane, lanes) {
        uint64_t first = addresses[lane] / WORD_BYTES;
        uint64_t last = first + (addresses[lane] % WORD_BYTES + width - 1) / WORD_BYTES;
        for (uint64_t word = first; word <= last; word++) {
            unsigned bank = (unsigned)(word % banks), same = latest[bank];
            while (same && words[same] != word)
                same = earlier[same];
            if (!same) {
                words[++count] = word;
                earlier[count] = latest[bank];
                latest[bank] = count;
            }
            depth[bank] += !same || is_atomic;
            passes = (uint16_t)max_of(passes, depth[bank]);
        }
    }
    cost->passes += passes;
    cost->conflicts += passes - (uint16_t)divide_up(count, max_of(banks, WARP_LANES));
    cost->words += count;
}

struct bank_cost shared_bank_cost(const struct warp_access *access, bool is_atomic, unsigned banks)
{
    /* Only the alignment of the base matters. This one keeps negative offsets from wrapping. */
    struct lane_addresses moved = access->addresses;
    moved.base = (UINT64_C(1) << 48) + moved.base % WORD_BYTES;
    uint64_t addresses[WARP_LANES] = {};
    unsigned active_lane = 0;
    FOR_EACH_BIT (lane, access->mask)
        addresses[lane] = lane_address(&moved, active_lane++);

    unsigned part_lanes = WARP_LANES * WORD_BYTES / (unsigned)max_of(access->width, WORD_BYTES);
    if (part_lanes < WARP_LANES && !is_atomic &&
        (lanes_pair_up(addresses, access->mask, 1) || lanes_pair_up(addresses, access->mask, 2)))
        part_lanes *= 2;
    struct bank_cost cost = {};
    for (unsigned first = 0; first < WARP_LANES; first += part_lanes)
        add_part(addresses, access->mask & (uint32_t)(low_bits(part_lanes) << first), access->width,
                 is_atomic, banks, &cost);
    return cost;
}

struct bank_cost bank_memo_look_up_list(struct bank_memo *memo, const struct warp_access *access,
                                        uint64_t shape, bool is_atomic, unsigned banks)
{
    const int64_t *offsets = access->addresses.offsets;
    size_t lanes = count_bits(access->mask);
    uint64_t key = shape;
    for (size_t lane = 1; lane <= lanes; lane *= 2)
        key = key * 31 + (uint64_t)offsets[lane - 1] + ((uint64_t)offsets[lane / 2] << 16);
    unsigned slot = bank_memo_slot(key);
    struct bank_memo_entry *entry = &memo->entries[slot];
    if (entry->shape != shape || entry->stride != LISTED ||
        memcmp(memo->offsets[slot], offsets, lanes * sizeof *offsets) != 0) {
        *entry =
            (struct bank_memo_entry){shape, LISTED, shared_bank_cost(access, is_atomic, banks)};
        memcpy(memo->offsets[slot], offsets, lanes * sizeof *offsets);
    }
    return entry->cost;
}
