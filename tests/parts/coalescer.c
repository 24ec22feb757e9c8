#include "sm/coalescer.h"
#include "support/dice.h"
#include "support/suite.h"

enum { GRANULE = 128, BASE = 0x10000 };

static struct warp_access strided(uint64_t base, int64_t stride, uint32_t width, uint32_t mask)
{
    return (struct warp_access){{.base = base, .stride = stride}, .mask = mask, .width = width};
}

static unsigned count_sectors(const struct granules *granules)
{
    unsigned sectors = 0;
    for (uint32_t i = 0; i < granules->count; i++)
        sectors += count_bits(granule_sectors(&granules->items[i]));
    return sectors;
}

static void assert_coalesces(struct warp_access access, unsigned count, unsigned sectors)
{
    struct granules granules;
    coalesce(&access, GRANULE, &granules);
    assert_int_equal(granules.count, count);
    assert_int_equal(count_sectors(&granules), sectors);
}

static void assert_local_coalesces(struct warp_access access, unsigned count, unsigned sectors)
{
    struct granules granules;
    coalesce_local(&access, 3, GRANULE, &granules);
    assert_int_equal(granules.count, count);
    assert_int_equal(count_sectors(&granules), sectors);
}

CASE(consecutive_words_are_one_line_or_two_if_unaligned)
{
    assert_coalesces(strided(BASE, 4, 4, UINT32_MAX), 1, 4);
    assert_coalesces(strided(BASE + 4, 4, 4, UINT32_MAX), 2, 5);
    assert_coalesces(strided(BASE + 124, -4, 4, UINT32_MAX), 1, 4);
}

CASE(lanes_on_one_address_are_one_sector)
{
    assert_coalesces(strided(BASE, 0, 4, UINT32_MAX), 1, 1);
}

CASE(lanes_a_line_apart_share_nothing)
{
    assert_coalesces(strided(BASE, 128, 4, UINT32_MAX), 32, 32);
    assert_coalesces(strided(BASE + 120, 256, 16, UINT32_MAX), 64, 64);
}

CASE(a_stride_steps_over_the_active_lanes_and_not_the_holes)
{
    assert_coalesces(strided(BASE, 4, 4, 0x11111111), 1, 1);
}

CASE(a_local_word_of_all_lanes_is_one_line)
{
    assert_local_coalesces(strided(40, 0, 4, UINT32_MAX), 1, 4);
    assert_local_coalesces(strided(48, 0, 16, UINT32_MAX), 4, 16);
}

CASE(a_local_access_keeps_each_lanes_place_under_a_mask_with_holes)
{
    assert_local_coalesces(strided(40, 0, 4, 0x80000001), 1, 2);
}

CASE(an_unaligned_local_access_is_split_at_the_word)
{
    struct granules granules;
    struct warp_access access = strided(42, 0, 4, 0x2);
    coalesce_local(&access, 0, GRANULE, &granules);
    assert_int_equal(granules.count, 2);
    assert_int_equal(granules.items[1].address - granules.items[0].address, GRANULE);
    assert_int_equal(granule_sector_bytes(&granules.items[0], 0), 0xc0);
    assert_int_equal(granule_sector_bytes(&granules.items[1], 0), 0x30);
}

CASE(the_widest_and_most_scattered_local_access_fits)
{
    assert_local_coalesces(strided(1, 64, MAX_ACCESS_WIDTH, UINT32_MAX), 32 * 9, 32 * 9);
}

CASE(warps_have_local_memory_of_their_own)
{
    struct granules last_word, next_warp;
    struct warp_access high = strided((1 << 24) - 4, 0, 4, 1), low = strided(0, 0, 4, 1);
    coalesce_local(&high, 0, GRANULE, &last_word);
    coalesce_local(&low, 1, GRANULE, &next_warp);
    assert_true(last_word.items[0].address < next_warp.items[0].address);
}

CASE(a_generic_address_goes_by_its_window)
{
    const struct trace_instruction generic = {.space = SPACE_GENERIC};
    const struct trace_kernel kernel = {
        .cluster = {1, 1, 1}, .shared_base = 0x70000000, .local_base = 0x90000000};
    assert_int_equal(space_of_access(&generic, &kernel, 0x6fffffff), SPACE_GLOBAL);
    assert_int_equal(space_of_access(&generic, &kernel, 0x70000000), SPACE_SHARED);
    assert_int_equal(space_of_access(&generic, &kernel, 0x90ffffff), SPACE_LOCAL);
    assert_int_equal(space_of_access(&generic, &kernel, 0x91000000), SPACE_GLOBAL);
}

static void add_byte(struct granules *granules, uint64_t address, uint32_t granule_bytes)
{
    uint64_t start = address / granule_bytes * granule_bytes;
    uint32_t i = 0;
    while (i < granules->count && granules->items[i].address != start)
        i++;
    if (i == granules->count)
        granules->items[granules->count++] = (struct granule){.address = start};
    granules->items[i].bytes |= (unsigned __int128)1 << (address - start);
}

CASE(any_access_has_the_granules_that_its_bytes_do_one_by_one)
{
    static const uint32_t widths[] = {1, 2, 4, 8, 16, 32}, sizes[] = {32, 64, 128};
    static const uint64_t spans[] = {8, 40, 300, 5000};
    struct dice dice = dice_of(0);
    for (unsigned trial = 0; trial < 20000; trial++) {
        uint64_t span = ONE_OF(&dice, spans), base = (UINT64_C(1) << 40) + roll(&dice, 256);
        int64_t stride = (int64_t)roll(&dice, span) - (int64_t)span / 4, offsets[WARP_LANES];
        uint32_t size = ONE_OF(&dice, sizes), mask = roll_lanes(&dice);
        struct warp_access access = strided(base, stride, ONE_OF(&dice, widths), mask);
        if (trial % 2)
            access.addresses = (struct lane_addresses){.base = base, .offsets = offsets};

        struct granules found, expected;
        expected.count = 0;
        for (unsigned lane = 0; lane < count_bits(mask); lane++) {
            offsets[lane] = trial % 2 && lane ? (int64_t)roll(&dice, span) - 4 : lane * stride;
            for (unsigned byte = 0; byte < access.width; byte++)
                add_byte(&expected, base + (uint64_t)offsets[lane] + byte, size);
        }
        coalesce(&access, size, &found);
        assert_int_equal(found.count, expected.count);
        for (uint32_t i = 0; i < expected.count; i++) {
            assert_int_equal(found.items[i].address, expected.items[i].address);
            assert_true(found.items[i].bytes == expected.items[i].bytes);
        }
    }
}
