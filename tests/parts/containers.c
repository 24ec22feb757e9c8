#include "base/archive.h"
#include "base/clock.h"
#include "support/suite.h"

struct item {
    uint64_t time;
};

static void push_times(struct ring *ring, uint64_t first, uint64_t end)
{
    for (uint64_t time = first; time < end; time++)
        RING_PUSH(ring, struct item)->time = time;
}

static void pop_times(struct ring *ring, uint64_t first, uint64_t end)
{
    for (uint64_t time = first; time < end; time++, ring_pop(ring))
        assert_int_equal(RING_NEXT_TIME(ring, struct item), time);
}

static uint32_t add_time(struct pool *pool, uint64_t time)
{
    uint32_t index = POOL_TAKE(pool, struct item);
    POOL_AT(pool, struct item, index)->time = time;
    return index;
}

static struct archive restoring(const struct buffer *saved)
{
    return (struct archive){.next = saved->data, .end = saved->data + saved->size};
}

CASE(a_ring_keeps_its_order_when_it_grows_while_wrapped)
{
    struct ring ring = {};
    push_times(&ring, 0, 6);
    pop_times(&ring, 0, 5);
    push_times(&ring, 6, 100);
    assert_int_equal(ring_count(&ring), 95);
    pop_times(&ring, 5, 100);
    assert_true(RING_NEXT_TIME(&ring, struct item) == NEVER);
    ring_free(&ring);
}

CASE(a_ring_outlives_its_32_bit_positions)
{
    struct ring ring = {};
    push_times(&ring, 0, 1);
    ring.head = ring.tail = UINT32_MAX - 2;
    push_times(&ring, 0, 20);
    pop_times(&ring, 0, 20);
    assert_true(ring_is_empty(&ring));
    ring_free(&ring);
}

CASE(a_pools_items_keep_their_names_as_it_grows)
{
    struct pool pool = {};
    for (uint64_t i = 1; i <= 100; i++)
        assert_int_equal(add_time(&pool, 7 * i), i);
    for (uint32_t i = 1; i <= 100; i++)
        assert_int_equal(POOL_AT(&pool, struct item, i)->time, 7 * i);
    pool_free(&pool);
}

CASE(a_pool_reuses_what_was_given_back_before_it_grows)
{
    struct pool pool = {};
    for (unsigned i = 0; i < 3; i++)
        add_time(&pool, 0);
    POOL_GIVE_BACK(&pool, struct item, 1);
    POOL_GIVE_BACK(&pool, struct item, 3);
    assert_int_equal(add_time(&pool, 0), 3);
    assert_int_equal(add_time(&pool, 0), 1);
    assert_int_equal(add_time(&pool, 0), 4);
    pool_free(&pool);
}

CASE(a_wrapped_ring_is_restored_in_order)
{
    struct ring ring = {}, restored = {};
    struct buffer saved = {};
    push_times(&ring, 0, 7);
    pop_times(&ring, 0, 6);
    push_times(&ring, 7, 12);
    archive_ring(&(struct archive){.saved = &saved}, &ring, sizeof(struct item));
    struct archive archive = restoring(&saved);
    archive_ring(&archive, &restored, sizeof(struct item));
    assert_int_equal(ring_count(&restored), 6);
    pop_times(&restored, 6, 12);
    ring_free(&ring);
    ring_free(&restored);
    buffer_free(&saved);
}

CASE(a_restored_pool_has_the_same_items_and_hands_out_the_same_names)
{
    struct pool pool = {}, restored = {};
    struct buffer saved = {};
    for (uint64_t i = 1; i <= 32; i++)
        add_time(&pool, i);
    POOL_GIVE_BACK(&pool, struct item, 9);
    archive_pool(&(struct archive){.saved = &saved}, &pool, sizeof(struct item));
    struct archive archive = restoring(&saved);
    archive_pool(&archive, &restored, sizeof(struct item));
    assert_int_equal(POOL_AT(&restored, struct item, 32)->time, 32);
    assert_int_equal(add_time(&restored, 0), 9);
    assert_int_equal(add_time(&restored, 0), 33);
    pool_free(&pool);
    pool_free(&restored);
    buffer_free(&saved);
}

CASE(a_table_of_mostly_zeros_is_saved_small_and_restored_whole)
{
    uint8_t table[100003] = {}, restored[sizeof table] = {};
    table[0] = 1;
    table[50000] = 2;
    table[100002] = 3;
    struct buffer saved = {};
    archive_table(&(struct archive){.saved = &saved}, table, sizeof table);
    assert_true(saved.size < sizeof table / 10);
    struct archive archive = restoring(&saved);
    archive_table(&archive, restored, sizeof restored);
    assert_memory_equal(restored, table, sizeof table);
    assert_ptr_equal(archive.next, archive.end);
    buffer_free(&saved);
}
