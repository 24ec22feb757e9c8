#include "noc/address_map.h"
#include "base/memory.h"
#include "support/plain_gpu.h"
#include "support/random_case.h"
#include "support/suite.h"

#include <stdlib.h>

enum { MOST_PLACES = 200 };

CASE(every_hash_gives_each_place_once_a_round_for_any_count)
{
#define X(name) hash_##name,
    address_hash *const hashes[] = {ADDRESS_HASHES(X)};
#undef X
    struct dice dice = dice_of(0);
    for (size_t hash = 0; hash < COUNT_OF(hashes); hash++) {
        for (uint64_t count = 1; count <= MOST_PLACES; count++) {
            uint64_t round = roll(&dice, UINT64_C(1) << 48);
            unsigned uses[MOST_PLACES] = {};
            for (uint64_t i = 0; i < count; i++) {
                struct division dealt = deal(round * count + i, divisor_of(count), hashes[hash]);
                assert_int_equal(dealt.quotient, round);
                assert_in_range(dealt.remainder, 0, count - 1);
                assert_int_equal(uses[dealt.remainder]++, 0);
            }
        }
    }
}

CASE(the_mixing_hash_spreads_any_stride_over_any_count)
{
    enum { EACH = 1000 };
    static const uint64_t counts[] = {3, 24, 32, 80, 128, 144};
    for (const uint64_t *count = counts; count < counts + COUNT_OF(counts); count++) {
        const uint64_t strides[] = {2, 64, *count, *count * *count, 1 << 20, UINT64_C(1) << 28};
        for (size_t stride = 0; stride < COUNT_OF(strides); stride++) {
            unsigned uses[MOST_PLACES] = {};
            for (uint64_t i = 0; i < EACH * *count; i++)
                uses[deal(i * strides[stride], divisor_of(*count), hash_mix).remainder]++;
            /* Five standard deviations of a fair draw. */
            for (size_t place = 0; place < *count; place++)
                assert_in_range(uses[place], EACH - 160, EACH + 160);
        }
    }
}

CASE(channels_and_then_their_slices_take_turns)
{
    struct config config =
        plain_config(ASSIGNING("dram.channels=3", "l2.slices_per_channel=2",
                               "dram.channel_hash=linear", "dram.bank_interleave=512"));
    struct address_map map = address_map_of(&config);
    /* Piece 23 of 256 bytes is piece 7 of channel 2, which lies in that channel's run 3 of 512. */
    struct home home = address_home(&map, 23 * 256 + 40);
    assert_int_equal(home.channel, 2);
    assert_int_equal(home.address.in_channel, 7 * 256 + 40);
    assert_int_equal(home.slice, 2 * 2 + 1);
    assert_int_equal(home.address.in_slice, 512 + 256 + 40);
}

CASE(interleaved_banks_take_turns_until_their_rows_are_used_up)
{
    struct config config = plain_config(
        ASSIGNING("dram.banks=4", "dram.interleaved_banks=2", "dram.bank_interleave=1KiB"));
    struct address_map map = address_map_of(&config);
    static const uint32_t banks[] = {0, 1, 0, 1, 2, 3, 2, 3, 0, 1};
    for (uint64_t i = 0; i < COUNT_OF(banks); i++) {
        assert_int_equal(address_in_dram(&map, 1024 * i + 1023).bank, banks[i]);
        assert_int_equal(address_in_dram(&map, 1024 * i).row, i / 8);
    }
}

CASE(a_part_of_the_gpu_has_a_stand_in_for_each_slice)
{
    struct config config = plain_config(ASSIGNING("dram.channels=6", "chip.count=2"));
    struct address_map map = address_map_of(&config);
    assert_int_equal(slice_in_chip(&map, 4, 0), 1);
    assert_int_equal(slice_in_chip(&map, 4, 1), 4);
    assert_int_equal(slice_in_chip(&map, 2, 1), 5);
}

/* A span that is a whole number of every kind of round must use each place exactly once. */
static void assert_bijective(const struct config *config)
{
    struct address_map map = address_map_of(config);
    uint64_t slices = config->dram_channels * config->l2_slices_per_channel;
    uint64_t line = config->l2_line, per_slice = 3 * (UINT64_C(4096) / line);
    uint8_t *uses = allocate(slices, per_slice);
    for (uint64_t i = 0; i < slices * per_slice; i++) {
        struct home home = address_home(&map, i * line);
        assert_int_equal(home.slice / config->l2_slices_per_channel, home.channel);
        assert_true(home.slice < slices && home.address.in_slice / line < per_slice);
        assert_int_equal(uses[home.slice * per_slice + home.address.in_slice / line]++, 0);
    }
    free(uses);

    uint64_t rows = config->dram_interleaved_banks, per_row = config->dram_row_size / line;
    uses = allocate(config->dram_banks, rows);
    for (uint64_t i = 0; i < config->dram_banks * rows * per_row; i++) {
        struct dram_location location = address_in_dram(&map, i * line);
        assert_true(location.bank < config->dram_banks && location.row < rows);
        assert_in_range(++uses[location.bank * rows + location.row], 1, per_row);
    }
    free(uses);
}

CASE(no_two_lines_share_a_place_and_none_is_left_unused_on_any_gpu)
{
    struct dice dice = dice_of(0);
    for (unsigned trial = 0; trial < 40; trial++) {
        struct settings *settings = random_gpu(&dice);
        struct config config;
        struct error error;
        assert_true(settings_resolve(settings, &config, &error));
        assert_bijective(&config);
        settings_free(settings);
    }
}
