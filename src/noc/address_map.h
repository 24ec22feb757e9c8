/* Where an address lives: its channel, L2 slice, bank and row. No count need be a power of two. */
#pragma once

#include "cache/hash.h"
#include "config/config.h"

struct address_map {
    struct divisor channels, slices_per_channel, slices_per_chip, banks, interleaved_banks;
    uint8_t channel_shift, bank_shift, row_shift;
    address_hash *channel_hash, *bank_hash;
};

struct home {
    uint32_t channel, slice;  /* the slice among all of the GPU's */
    uint64_t channel_address; /* counting only the channel's own bytes */
    uint64_t slice_address;   /* and only the slice's */
};

struct dram_location {
    uint64_t row;
    uint32_t bank;
};

struct address_map address_map_of(const struct config *config);

static inline struct home address_home(const struct address_map *map, uint64_t address)
{
    struct division channel = deal(address >> map->channel_shift, map->channels, map->channel_hash);
    uint64_t in_channel =
        channel.quotient << map->channel_shift | (address & (bit_at(map->channel_shift) - 1));
    struct division slice =
        deal(in_channel >> map->bank_shift, map->slices_per_channel, map->channel_hash);
    return (struct home){
        .channel = channel.remainder,
        .slice = channel.remainder * map->slices_per_channel.value + slice.remainder,
        .channel_address = in_channel,
        .slice_address =
            slice.quotient << map->bank_shift | (in_channel & (bit_at(map->bank_shift) - 1)),
    };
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
