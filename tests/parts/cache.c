#include "support/cache_rig.h"
#include "support/suite.h"

enum { A = 0, B = RIG_LINE, C = 2 * RIG_LINE };

static void assert_outcome(const struct cache_rig *rig, uint8_t hits, uint8_t merged,
                           uint8_t misses, uint8_t fetch)
{
    assert_int_equal(rig->outcome.hits, hits);
    assert_int_equal(rig->outcome.merged, merged);
    assert_int_equal(rig->outcome.misses, misses);
    assert_int_equal(rig->outcome.fetch, fetch);
}

static void load(struct cache_rig *rig, uint64_t address, uint8_t sectors)
{
    assert_int_equal(rig_read(rig, address, sectors), CACHE_SERVED);
    rig_fill(rig);
}

/* Writes these bytes of the line's first sector. */
static enum cache_verdict store(struct cache_rig *rig, uint64_t address, uint32_t bytes,
                                enum write_policy policy, enum write_allocation allocation)
{
    struct cache_access access = rig_access(rig, address, 1);
    return cache_write(&rig->cache, &access, (const uint32_t[GRANULE_SECTORS]){bytes}, policy,
                       allocation, &rig->outcome);
}

static bool holds(struct cache_rig *rig, uint64_t address)
{
    load(rig, address, 1);
    return rig->outcome.hits;
}

CASE(each_sector_hits_merges_or_misses_on_its_own)
{
    struct cache_rig *rig = cache_rig_new((struct cache_spec){});
    load(rig, A, 0x1);
    rig_read(rig, A, 0x2);
    assert_outcome(rig, 0, 0, 0x2, 0x2);
    rig_read(rig, A, 0x7);
    assert_outcome(rig, 0x1, 0x2, 0x4, 0x4);
    cache_rig_free(rig);
}

CASE(an_unsectored_miss_fetches_the_whole_line_but_counts_what_was_asked)
{
    struct cache_rig *rig = cache_rig_new((struct cache_spec){.fetch_bytes = RIG_LINE});
    rig_read(rig, A, 0x2);
    assert_outcome(rig, 0, 0, 0x2, 0xf);
    cache_rig_free(rig);
}

CASE(sectors_count_from_the_start_of_a_long_line)
{
    struct cache_rig *rig = cache_rig_new((struct cache_spec){.line_bytes = 256});
    load(rig, 128, 0x3);
    assert_outcome(rig, 0, 0, 0x30, 0x30);
    rig_read(rig, 0, 0x3);
    assert_outcome(rig, 0, 0, 0x03, 0x03);
    cache_rig_free(rig);
}

CASE(addresses_that_differ_only_in_a_high_bit_are_different_lines)
{
    struct cache_rig *rig = cache_rig_new((struct cache_spec){.ways = 64});
    load(rig, A, 1);
    for (unsigned bit = 32; bit < 64; bit++)
        assert_false(holds(rig, bit_at(bit)));
    assert_true(holds(rig, A));
    cache_rig_free(rig);
}

CASE(waiters_are_served_oldest_first_once_all_their_sectors_are_in)
{
    struct cache_rig *rig = cache_rig_new((struct cache_spec){});
    rig_read(rig, A, 0x3);
    uint32_t line = rig->outcome.line;
    cache_wait(&rig->cache, line, 0x3, 11);
    cache_wait(&rig->cache, line, 0x1, 12);
    cache_wait(&rig->cache, line, 0x1, 13);
    uint32_t served = cache_fill(&rig->cache, line, 0x1);
    assert_int_equal(cache_next_served(&rig->cache, &served), 12);
    assert_int_equal(cache_next_served(&rig->cache, &served), 13);
    assert_int_equal(cache_next_served(&rig->cache, &served), NO_ITEM);
    served = cache_fill(&rig->cache, line, 0x2);
    assert_int_equal(cache_next_served(&rig->cache, &served), 11);
    cache_rig_free(rig);
}

CASE(a_miss_waits_for_an_mshr_while_hits_go_on)
{
    struct cache_rig *rig = cache_rig_new((struct cache_spec){.mshrs = 2});
    load(rig, B, 0x1);
    rig_read(rig, A, 0x3);
    uint32_t line = rig->outcome.line;
    assert_int_equal(rig_read(rig, A, 0x4), CACHE_STALLED);
    assert_true(holds(rig, B));
    cache_fill(&rig->cache, line, 0x1);
    assert_int_equal(rig_read(rig, A, 0x4), CACHE_SERVED);
    cache_rig_free(rig);
}

CASE(an_idle_cache_takes_a_miss_of_more_sectors_than_it_has_mshrs)
{
    struct cache_rig *rig = cache_rig_new((struct cache_spec){.mshrs = 1});
    assert_int_equal(rig_read(rig, A, 0xf), CACHE_SERVED);
    cache_rig_free(rig);
}

CASE(a_sector_takes_only_so_many_waiters)
{
    struct cache_rig *rig = cache_rig_new((struct cache_spec){.merges = 2});
    for (uint32_t owner = 1; owner <= 2; owner++) {
        assert_int_equal(rig_read(rig, A, 0x1), CACHE_SERVED);
        cache_wait(&rig->cache, rig->outcome.line, 0x1, owner);
    }
    assert_int_equal(rig_read(rig, A, 0x1), CACHE_STALLED);
    assert_int_equal(rig_read(rig, A, 0x2), CACHE_SERVED);
    cache_rig_free(rig);
}

CASE(a_set_full_of_dirty_lines_gives_way_with_a_write_back)
{
    struct cache_rig *rig = cache_rig_new((struct cache_spec){});
    store(rig, B, UINT32_MAX, WRITE_BACK, ALLOCATE_LAZY);
    store(rig, A, UINT32_MAX, WRITE_BACK, ALLOCATE_LAZY);
    assert_int_equal(rig->outcome.evicted_dirty, 0);
    assert_int_equal(rig_read(rig, C, 0x1), CACHE_SERVED);
    assert_int_equal(rig->outcome.evicted_dirty, 0x1);
    assert_int_equal(rig->outcome.evicted_address, B);
    cache_rig_free(rig);
}

CASE(a_line_that_was_written_through_leaves_clean)
{
    struct cache_rig *rig = cache_rig_new((struct cache_spec){.ways = 1});
    store(rig, A, UINT32_MAX, WRITE_THROUGH, ALLOCATE_LAZY);
    assert_true(holds(rig, A));
    load(rig, B, 0x1);
    assert_int_equal(rig->outcome.evicted_dirty, 0);
    cache_rig_free(rig);
}

CASE(a_lazily_written_sector_is_readable_only_once_it_is_whole)
{
    struct cache_rig *rig = cache_rig_new((struct cache_spec){});
    store(rig, A, 0x0000ffff, WRITE_BACK, ALLOCATE_LAZY);
    assert_outcome(rig, 0, 0, 0x1, 0);
    store(rig, A, 0xffff0000, WRITE_BACK, ALLOCATE_LAZY);
    assert_true(holds(rig, A));
    store(rig, B, 0x7fffffff, WRITE_BACK, ALLOCATE_LAZY);
    assert_false(holds(rig, B));
    cache_rig_free(rig);
}

CASE(an_evicted_lines_bytes_do_not_count_toward_its_successor)
{
    struct cache_rig *rig = cache_rig_new((struct cache_spec){.ways = 1});
    store(rig, A, 0x0000ffff, WRITE_BACK, ALLOCATE_LAZY);
    store(rig, B, 0xffff0000, WRITE_BACK, ALLOCATE_LAZY);
    assert_false(holds(rig, B));
    cache_rig_free(rig);
}

CASE(fetch_on_write_fetches_only_partly_written_sectors)
{
    struct cache_rig *rig = cache_rig_new((struct cache_spec){});
    store(rig, A, UINT32_MAX, WRITE_BACK, ALLOCATE_FETCH);
    assert_outcome(rig, 0, 0, 0x1, 0);
    store(rig, B, 0xf, WRITE_BACK, ALLOCATE_FETCH);
    assert_outcome(rig, 0, 0, 0x1, 0x1);
    cache_rig_free(rig);
}

CASE(without_allocation_a_write_miss_passes_by)
{
    struct cache_rig *rig = cache_rig_new((struct cache_spec){});
    assert_int_equal(store(rig, A, UINT32_MAX, WRITE_BACK, ALLOCATE_NONE), CACHE_BYPASSED);
    assert_false(holds(rig, A));
    assert_int_equal(store(rig, A, UINT32_MAX, WRITE_BACK, ALLOCATE_NONE), CACHE_SERVED);
    cache_rig_free(rig);
}

CASE(write_evict_drops_the_line)
{
    struct cache_rig *rig = cache_rig_new((struct cache_spec){});
    load(rig, A, 0x1);
    assert_int_equal(store(rig, A, 0xf, WRITE_EVICT, ALLOCATE_LAZY), CACHE_BYPASSED);
    assert_false(holds(rig, A));
    cache_rig_free(rig);
}

CASE(emptying_can_keep_dirty_data_and_keeps_what_is_on_its_way)
{
    struct cache_rig *rig = cache_rig_new((struct cache_spec){.ways = 3});
    load(rig, A, 0x1);
    store(rig, B, UINT32_MAX, WRITE_BACK, ALLOCATE_LAZY);
    rig_read(rig, C, 0x1);
    cache_empty(&rig->cache, true);
    assert_false(holds(rig, A));
    assert_true(holds(rig, B));
    cache_empty(&rig->cache, false);
    assert_false(holds(rig, B));
    rig_read(rig, C, 0x1);
    assert_outcome(rig, 0, 0x1, 0, 0);
    cache_rig_free(rig);
}

CASE(a_resized_cache_is_empty_and_holds_only_its_new_ways)
{
    struct cache_rig *rig = cache_rig_new((struct cache_spec){.ways = 4});
    load(rig, A, 0x1);
    cache_resize(&rig->cache, 2);
    assert_false(holds(rig, A));
    load(rig, B, 0x1);
    assert_true(holds(rig, A));
    load(rig, C, 0x1);
    assert_false(holds(rig, B));
    cache_rig_free(rig);
}
