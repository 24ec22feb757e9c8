#include "noc/address_map.h"

struct address_map address_map_of(const struct config *config)
{
    uint64_t slices = config->dram_channels * config->l2_slices_per_channel;
    return (struct address_map){
        .channels = divisor_of(config->dram_channels),
        .slices_per_channel = divisor_of(config->l2_slices_per_channel),
        .slices_per_chip = divisor_of(slices / config->chip_count),
        .banks = divisor_of(config->dram_banks),
        .interleaved_banks = divisor_of(config->dram_interleaved_banks),
        .channel_shift = (uint8_t)lowest_bit(config->dram_channel_interleave),
        .bank_shift = (uint8_t)lowest_bit(config->dram_bank_interleave),
        .row_shift = (uint8_t)lowest_bit(config->dram_row_size),
        .channel_hash = address_hash_at(config->dram_channel_hash),
        .bank_hash = address_hash_at(config->dram_bank_hash),
    };
}
