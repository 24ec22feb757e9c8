#include "partition/partition.h"
#include "base/numbers.h"
#include "support/suite.h"

#include <stdlib.h>

static uint32_t *map(const char *text, struct units units, unsigned ranks)
{
    struct mapping mapping;
    struct error error;
    assert_true(mapping_parse(text, &mapping, &error));
    return partition_units(units, mapping, ranks);
}

/* `expected` has a digit for each unit. */
static void assert_owners(const char *text, struct units units, unsigned ranks,
                          const char *expected)
{
    uint32_t *owners = map(text, units, ranks);
    char digits[32] = "";
    for (unsigned unit = 0; unit < units.clusters + units.partitions; unit++)
        digits[unit] = (char)('0' + owners[unit]);
    free(owners);
    assert_string_equal(digits, expected);
}

CASE(balanced_deals_in_turn_and_evens_out_with_the_partitions)
{
    assert_owners("balanced", (struct units){.clusters = 7, .partitions = 3}, 3, "0120120120");
}

CASE(balanced_gives_each_unit_its_own_rank_when_there_are_enough)
{
    assert_owners("balanced", (struct units){.clusters = 3, .partitions = 2}, 9, "01234");
}

CASE(balanced_sets_one_costly_unit_against_several_cheap_ones)
{
    const double costs[] = {1, 6, 2, 3, 1, 1};
    assert_owners("balanced", (struct units){4, 2, costs}, 2, "101101");
}

CASE(balanced_spreads_units_that_cost_nothing)
{
    const double some[] = {8, 8, 0, 0, 0, 0, 0, 0};
    const double none[8] = {};
    assert_owners("balanced", (struct units){6, 2, some}, 2, "01010101");
    assert_owners("balanced", (struct units){6, 2, none}, 2, "01010101");
}

CASE(blocks_keep_neighbours_together)
{
    assert_owners("blocks", (struct units){.clusters = 6, .partitions = 3}, 3, "001122012");
}

CASE(split_keeps_the_kinds_apart)
{
    assert_owners("Split", (struct units){.clusters = 6, .partitions = 3}, 3, "000111222");
    assert_owners("split", (struct units){.clusters = 1, .partitions = 5}, 2, "011111");
}

CASE(random_follows_its_seed)
{
    struct units units = {.clusters = 40, .partitions = 20};
    uint32_t *first = map("random:1", units, 7);
    uint32_t *again = map("random:1", units, 7);
    uint32_t *other = map("random:2", units, 7);
    assert_memory_equal(first, again, 60 * sizeof *first);
    assert_memory_not_equal(first, other, 60 * sizeof *first);
    free(first);
    free(again);
    free(other);
}

CASE(every_mapping_stays_within_the_ranks)
{
    static const char *const mappings[] = {"balanced", "blocks", "split", "random:5"};
    for (uint64_t seed = 0; seed < 400; seed++) {
        uint64_t random = scramble(seed);
        struct units units = {.clusters = 1 + random % 90, .partitions = 1 + (random >> 16) % 40};
        unsigned ranks = 1 + (random >> 32) % (seed % 3 ? 9 : 200);
        uint32_t *owners = map(mappings[seed % COUNT_OF(mappings)], units, ranks);
        for (unsigned unit = 0; unit < units.clusters + units.partitions; unit++)
            assert_true(owners[unit] < ranks);
        free(owners);
    }
}

CASE(a_bad_mapping_is_refused_with_its_cause)
{
    struct mapping mapping;
    struct error error;
    assert_false(mapping_parse("blokcs", &mapping, &error));
    assert_contains(error.message, "did you mean 'blocks'");
    assert_false(mapping_parse("random:x", &mapping, &error));
    assert_contains(error.message, "the seed of mapping 'random:x'");
    assert_int_equal(error.status, STATUS_BAD_INPUT);
}
