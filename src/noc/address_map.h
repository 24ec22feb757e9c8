/* Where an address lives: its channel, L2 slice, bank and row. No count need be a power of two. */
#pragma once

#include "cache/hash.h"
#include "config/config.h"

struct address_map {
    struct divisor channels, slices_per_channel, slices_per_chip, banks, interleaved_banks;
    uint8_t channel_shift, bank_shift, row_shift;
    address_hash *channel_hash, *bank_hash;
};

/* Counting only the channel's own bytes, and only the slice's. */
struct local_address {
    uint64_t in_channel, in_slice;
};

struct home {
    uint32_t channel, slice; /* the slice among all of the GPU's */
    struct local_address address;
};

struct dram_location {
    uint64_t row;
    uint32_t bank;
};

struct address_map address_map_of(const struct config *config);

/* For memory that is dealt to `count` places in turns of 2^shift bytes: the address in its place.
 */
static inline uint64_t without_turns(uint64_t address, unsigned shift, struct divisor count)
{
    return divide(address >> shift, count).quotient << shift | (address & (bit_at(shift) - 1));
}

/* Where in its channel and slice an address lies, which no hash has a say in. */
static inline struct local_address address_within_home(const struct address_map *map,
                                                       uint64_t address)
{
    uint64_t in_channel = without_turns(address, map->channel_shift, map->channels);
    return (struct local_address){
        in_channel, without_turns(in_channel, map->bank_shift, map->slices_per_channel)};
}

static inline struct home address_home(const struct address_map *map, uint64_t address)
{
    struct local_address local = address_within_home(map, address);
    uint32_t channel =
        deal(address >> map->channel_shift, map->channels, map->channel_hash).remainder;
    uint32_t slice =
        deal(local.in_channel >> map->bank_shift, map->slices_per_channel, map->channel_hash)
            .remainder;
    return (struct home){channel, channel * map->slices_per_channel.value + slice, local};
}

/* The slice of one part of the GPU that stands in for `slice`, which may be in any. */
static inline uint32_t slice_in_chip(const struct address_map *map, uint32_t slice, uint32_t chip)
{
    return chip * map->slices_per_chip.value + divide(slice, map->slices_per_chip).remainder;
}

static inline struct dram_location address_in_dram(const struct address_map *map,
                                                   uint64_t channel_address)
{
    struct division turn = divide(channel_address >> map->bank_shift, map->interleaved_banks);
    uint64_t round = turn.quotient >> (map->row_shift - map->bank_shift);
    struct division bank =
        deal(round * map->interleaved_banks.value + turn.remainder, map->banks, map->bank_hash);
    return (struct dram_location){.row = bank.quotient, .bank = bank.remainder};
}
