/* Imports how an address finds its channel, bank and row. */
#include "config/gpgpusim/import.h"

#include "base/numbers.h"

#include <ctype.h>
#include <string.h>

enum { ADDRESS_BITS = 64 };

/* The masks are of the address with the channel taken out. */
struct address_map {
    uint64_t channel_shift;
    uint64_t bank, column;
    bool has_scattered_channel;
};

/* What -gpgpu_mem_address_mask picks. */
static struct address_map numbered_map(uint64_t number)
{
    switch (number) {
    case 0:
    case 160:
        return (struct address_map){number ? 6 : 10, 0x300, 0x1cff, false};
    case 100:
    case 103:
        return (struct address_map){number == 100 ? 1 : 3, 0x3, 0x1ffc, false};
    case 1:
        return (struct address_map){13, 0x1800, 0x7ff, false};
    case 2:
    case 3:
        return (struct address_map){11, 0x1800, 0x7ff, false};
    default: /* The others are named for their shift. */
        return (struct address_map){number % 100, 0x1800, 0x7ff, false};
    }
}

static bool is_one_run(uint64_t mask)
{
    return !mask || mask >> lowest_bit(mask) == low_bits(count_bits(mask));
}

static bool scan_symbols(const char *symbols, struct address_map *map)
{
    uint64_t channel = 0;
    size_t count = 0;
    for (; *symbols; symbols++) {
        int symbol = toupper((unsigned char)*symbols);
        if (strchr(".| ", symbol))
            continue;
        if (!strchr("RBCSD0", symbol))
            return false;
        count++;
        channel = channel << 1 | (symbol == 'D');
        if (symbol != 'D') {
            map->bank = map->bank << 1 | (symbol == 'B');
            map->column = map->column << 1 | (symbol == 'C' || symbol == 'S');
        }
    }
    if (channel)
        map->channel_shift = lowest_bit(channel);
    map->has_scattered_channel = !is_one_run(channel);
    return count == ADDRESS_BITS && map->column;
}

/* "dramid@8;0000...RBBBCCCB.CCCSSSSS", or symbols alone with D for the channel. */
static bool scan_map(const char *text, struct address_map *map)
{
    static const char prefix[] = "dramid@";
    *map = (struct address_map){};
    if (strncmp(text, prefix, strlen(prefix)) == 0) {
        text += strlen(prefix);
        if (!scan_numbers(&text, ';', &map->channel_shift, 1) || *text++ != ';')
            return false;
    }
    return scan_symbols(text, map);
}

static uint64_t bytes_below(uint64_t shift)
{
    return bit_at(min_of(shift, ADDRESS_BITS - 1));
}

/* Ours is, from the bottom: columns, the banks that take turns, columns, the other banks, rows. */
static void import_layout(struct import *import, enum option_id source, struct address_map map)
{
    uint64_t line = imported(import, KEY_l2_line);
    uint64_t turn_bits = map.bank & low_bits(highest_bit(map.column));
    uint64_t row = bytes_below(count_bits(map.column));
    uint64_t turn = turn_bits ? bytes_below(lowest_bit(turn_bits)) : row;
    uint64_t channel = bytes_below(map.channel_shift);
    import_set_number(import, KEY_dram_channel_interleave, source, max_of(channel, line));
    import_set_number(import, KEY_dram_bank_interleave, source, max_of(min_of(turn, row), line));
    import_set_number(import, KEY_dram_row_size, source, max_of(row, line));
    import_set_number(import, KEY_dram_interleaved_banks, source,
                      min_of(bytes_below(count_bits(turn_bits)), imported(import, KEY_dram_banks)));

    uint64_t below_rows = map.bank | map.column;
    if (map.has_scattered_channel || !is_one_run(turn_bits) || (below_rows & (below_rows + 1)) ||
        min_of(channel, min_of(turn, row)) < line ||
        bytes_below(count_bits(map.bank)) != imported(import, KEY_dram_banks))
        import_note(import, source,
                    "the nearest regular map is used, over all banks and with L2 lines kept whole");
}

static void import_hashes(struct import *import)
{
    static const char *const channel_hashes[] = {"linear", "xor",    "poly", "linear",
                                                 "mix",    "linear", "poly"};
    static const char *const bank_hashes[] = {"linear", "xor", "mix", "linear"};
    const char *channel_hash = channel_hashes[import_number_up_to(
        import, GPGPUSIM_MEMORY_PARTITION_INDEXING, COUNT_OF(channel_hashes) - 1)];
    const char *bank_hash = bank_hashes[import_number_up_to(
        import, GPGPUSIM_DRAM_BNK_INDEXING_POLICY, COUNT_OF(bank_hashes) - 1)];
    import_set(import, KEY_dram_channel_hash, GPGPUSIM_MEMORY_PARTITION_INDEXING, "%s",
               channel_hash);
    import_set(import, KEY_dram_bank_hash, GPGPUSIM_DRAM_BNK_INDEXING_POLICY, "%s", bank_hash);
    if (strcmp(channel_hash, "mix") == 0)
        import_note(import, GPGPUSIM_MEMORY_PARTITION_INDEXING,
                    "channels are chosen by the mix hash");
    if (strcmp(channel_hash, "poly") == 0)
        import_note(import, GPGPUSIM_MEMORY_PARTITION_INDEXING,
                    "channels are chosen by the poly hash, whose polynomial may be another");
    if (strcmp(bank_hash, "mix") == 0)
        import_note(import, GPGPUSIM_DRAM_BNK_INDEXING_POLICY, "banks are chosen by the mix hash");
    if (!import_number(import, GPGPUSIM_DRAM_BNKGRP_INDEXING_POLICY) &&
        imported(import, KEY_dram_bank_groups) > 1)
        import_note(import, GPGPUSIM_DRAM_BNKGRP_INDEXING_POLICY,
                    "a bank's group comes from the low bits of its number");
}

void import_address_map(struct import *import)
{
    const char *text = import_text(import, GPGPUSIM_MEM_ADDR_MAPPING);
    struct address_map map;
    if (!*text)
        import_layout(import, GPGPUSIM_MEM_ADDRESS_MASK,
                      numbered_map(import_number(import, GPGPUSIM_MEM_ADDRESS_MASK)));
    else if (scan_map(text, &map))
        import_layout(import, GPGPUSIM_MEM_ADDR_MAPPING, map);
    else
        import_refuse(import, GPGPUSIM_MEM_ADDR_MAPPING,
                      "dramid@N; and 64 of the symbols R, B, C, S and 0");
    import_hashes(import);
}
