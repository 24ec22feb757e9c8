/* Runs on several rank counts. Each rank works out for itself what the others must have sent. */
#include "base/numbers.h"
#include "comm/world.h"
#include "partition/scaling.h"
#include "support/testing.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { TO_ALL = 9999, WORD = sizeof(uint64_t) };

/* Often none or few; sometimes about what fills a first receive exactly, or several pieces. */
static size_t word_count(uint64_t round, unsigned from, unsigned to)
{
    uint64_t random = scramble(scramble(round) + (uint64_t)from * 10000 + to);
    switch (random % 16) {
    case 0:
        return 2040 + random / 16 % 10;
    case 1:
        return round % 8 ? 1 : 11000;
    default:
        return random % 2 ? 0 : random / 16 % 40;
    }
}

static void write_words(struct buffer *buffer, uint64_t round, unsigned from, unsigned to)
{
    for (size_t i = 0; i < word_count(round, from, to); i++)
        *BUFFER_PUSH(buffer, uint64_t) = scramble(round + to + i) << 16 | from;
}

static void assert_same_bytes(const uint8_t *data, const struct buffer *expected)
{
    assert_true(expected->size == 0 || memcmp(data, expected->data, expected->size) == 0);
}

/* Every sender's words arrive whole and once, in any order of senders. */
static void check_arrivals(const struct comm *comm, const struct buffer *arrived, uint64_t round,
                           unsigned to)
{
    uint64_t awaited = 0;
    for (unsigned from = 0; from < comm_size(comm); from++)
        if (from != to && word_count(round, from, to))
            awaited |= bit_at(from);
    struct buffer expected = {};
    for (size_t place = 0; place < arrived->size; place += expected.size) {
        unsigned from = BUFFER_ITEMS(arrived, uint64_t)[place / WORD] & 0xffff;
        assert_true(from < comm_size(comm) && (awaited & bit_at(from)));
        awaited &= ~bit_at(from);
        expected.size = 0;
        write_words(&expected, round, from, to);
        assert_true(place + expected.size <= arrived->size);
        assert_same_bytes(arrived->data + place, &expected);
    }
    assert_int_equal(awaited, 0);
    buffer_free(&expected);
}

static uint64_t minimum_of(uint64_t round, unsigned rank, unsigned index)
{
    return scramble(scramble(round) + (uint64_t)rank * COMM_MINIMA + index);
}

static struct exchange new_exchange(const struct comm *comm)
{
    return (struct exchange){.to_rank = allocate(comm_size(comm), sizeof(struct buffer))};
}

static void start_round(struct comm *comm, struct exchange *exchange, uint64_t round)
{
    unsigned me = comm_rank(comm);
    for (unsigned to = 0; to < comm_size(comm); to++)
        if (to != me)
            write_words(&exchange->to_rank[to], round, me, to);
    write_words(&exchange->to_all, round, me, TO_ALL);
    for (unsigned i = 0; i < COMM_MINIMA; i++)
        exchange->minima[i] = minimum_of(round, me, i);
    comm_exchange_start(comm, exchange);
}

static void finish_round(struct comm *comm, struct exchange *exchange, uint64_t round)
{
    comm_exchange_finish(comm, exchange);
    check_arrivals(comm, &exchange->received, round, comm_rank(comm));
    check_arrivals(comm, &exchange->received_from_all, round, TO_ALL);
    for (unsigned i = 0; i < COMM_MINIMA; i++) {
        uint64_t least = UINT64_MAX;
        for (unsigned rank = 0; rank < comm_size(comm); rank++)
            least = min_of(least, minimum_of(round, rank, i));
        assert_int_equal(exchange->minima[i], least);
    }
    for (unsigned rank = 0; rank < comm_size(comm); rank++)
        assert_int_equal(exchange->to_rank[rank].size, 0);
    assert_int_equal(exchange->to_all.size, 0);
}

static void an_exchange_delivers_everything_once(void **state)
{
    struct comm *comm = *state;
    struct exchange exchange = new_exchange(comm);
    for (uint64_t round = 1; round <= 24; round++) {
        start_round(comm, &exchange, round);
        finish_round(comm, &exchange, round);
    }
    comm_exchange_free(comm, &exchange);
}

static void overlapping_exchanges_and_collectives_stay_apart(void **state)
{
    struct comm *comm = *state;
    struct exchange exchanges[2] = {new_exchange(comm), new_exchange(comm)};
    start_round(comm, &exchanges[0], 100);
    for (uint64_t round = 101; round <= 110; round++) {
        start_round(comm, &exchanges[round % 2], round);
        assert_true(comm_agree(comm, true, 0, &(struct error){}));
        finish_round(comm, &exchanges[(round - 1) % 2], round - 1);
    }
    finish_round(comm, &exchanges[0], 110);
    comm_exchange_free(comm, &exchanges[0]);
    comm_exchange_free(comm, &exchanges[1]);
}

static void waiting_for_a_slow_rank_counts_as_waiting(void **state)
{
    struct comm *comm = *state;
    struct exchange exchange = new_exchange(comm);
    /* Rank 0 sleeps only once it has heard that the others are in the exchange. */
    unsigned last = comm_size(comm) - 1;
    if (comm_rank(comm) == 0 && last != 0) {
        comm_gather(comm, &(struct buffer){}, &exchange.received, nullptr);
        usleep(200000);
    }
    comm_exchange_start(comm, &exchange);
    if (comm_rank(comm) != 0)
        comm_gather(comm, &(struct buffer){}, &exchange.received, nullptr);
    comm_exchange_finish(comm, &exchange);
    if (comm_rank(comm) == last)
        assert_true(last == 0 ? exchange.wait_seconds == 0 : exchange.wait_seconds > 0.02);
    comm_exchange_free(comm, &exchange);
}

static void a_broadcast_from_any_root_replaces_the_buffer(void **state)
{
    struct comm *comm = *state;
    for (unsigned root = 0; root < comm_size(comm); root++) {
        struct buffer buffer = {};
        struct buffer expected = {};
        write_words(&buffer, 8, comm_rank(comm), root);
        write_words(&expected, 8, root, root);
        comm_broadcast(comm, root, &buffer);
        assert_int_equal(buffer.size, expected.size);
        assert_same_bytes(buffer.data, &expected);
        buffer_free(&buffer);
        buffer_free(&expected);
    }
}

static void check_gather(struct comm *comm, typeof(comm_gather) *gather, bool is_receiver)
{
    struct buffer mine = {};
    struct buffer all = {};
    size_t sizes[64];
    for (unsigned i = 0; i < comm_rank(comm) * 7001; i++)
        *BUFFER_PUSH(&mine, uint8_t) = (uint8_t)comm_rank(comm);
    buffer_append(&all, "!", 1);
    gather(comm, &mine, &all, sizes);
    size_t place = 1;
    for (unsigned rank = 0; is_receiver && rank < comm_size(comm); rank++) {
        assert_int_equal(sizes[rank], rank * 7001);
        for (unsigned i = 0; i < rank * 7001; i++)
            assert_int_equal(all.data[place++], rank);
    }
    assert_int_equal(all.size, place);
    assert_int_equal(all.data[0], '!');
    buffer_free(&mine);
    buffer_free(&all);
}

static void gathering_appends_in_rank_order(void **state)
{
    check_gather(*state, comm_gather, comm_rank(*state) == 0);
    check_gather(*state, comm_gather_all, true);
}

static void messages_at_the_edges_of_a_piece_arrive_whole_and_in_order(void **state)
{
    static const size_t sizes[] = {0, 1, 16383, 16384, 16385, 16384 + 65536, 3000000};
    struct comm *comm = *state;
    unsigned last = comm_size(comm) - 1;
    struct buffer sent = {};
    struct buffer received = {};
    for (size_t i = 0; last != 0 && i < COUNT_OF(sizes); i++) {
        for (sent.size = 0; sent.size < sizes[i];) {
            uint64_t word = scramble(sent.size + i);
            buffer_append(&sent, &word, min_of(WORD, sizes[i] - sent.size));
        }
        received.size = 0;
        if (comm_rank(comm) == last)
            buffer_append(&received, sent.data, sent.size);
        comm_broadcast(comm, last, &received);
        assert_int_equal(received.size, sizes[i]);
        assert_same_bytes(received.data, &sent);
    }
    buffer_free(&sent);
    buffer_free(&received);
}

static void all_ranks_get_the_earliest_error_and_of_equals_the_lowest_ranks(void **state)
{
    struct comm *comm = *state;
    unsigned me = comm_rank(comm);
    unsigned first_failed = comm_size(comm) > 1;
    unsigned first_early = comm_size(comm) / 2;
    struct error error = {};
    bool ok = me < first_failed || bad_input(&error, "%c", 'a' + me);
    assert_false(comm_agree(comm, ok, me >= first_early ? 5 : 9, &error));
    assert_int_equal(error.status, STATUS_BAD_INPUT);
    assert_int_equal(error.message[0], 'a' + first_early);
}

/* Twelve units of 1 to 12 s, spread over the ranks: 78 s in all, and the largest takes 12. */
static void scaling_samples_add_up_across_ranks(void **state)
{
    struct comm *comm = *state;
    struct scaling *scaling = scaling_new(8, 4);
    for (unsigned window = 0; window < 20000; window++) {
        struct window_sample *sample = scaling_begin_window(scaling);
        for (unsigned unit = comm_rank(comm); sample && unit < 12; unit += comm_size(comm))
            sample->unit_seconds[unit] = (float)unit + 1;
        scaling_end_window(scaling);
    }
    scaling_gather(scaling, comm);
    double speedups[SCALING_POINTS];
    scaling_predict(scaling, (struct run_seconds){.windows = 1e9}, &TYPICAL_CLUSTER, speedups);
    if (comm_rank(comm) == 0)
        assert_float_equal(speedups[4], (78.0 / 12), 1e-4);
    scaling_free(scaling);
}

static void route_with_direct_limit(struct comm *comm, unsigned direct_limit)
{
    comm_free_lanes(comm);
    comm->grid = grid_of(comm_size(comm), direct_limit);
}

static int route_directly(void **state)
{
    route_with_direct_limit(*state, GRID_DIRECT_LIMIT);
    return 0;
}

static int route_through_a_grid(void **state)
{
    route_with_direct_limit(*state, 1);
    return 0;
}

#define WITH(test, route) {#test ", " #route, test, route, nullptr, comm}

int main(void)
{
    struct error error;
    struct comm *comm = comm_join(&error);
    assert_non_null(comm);
    const struct CMUnitTest tests[] = {
        WITH(an_exchange_delivers_everything_once, route_directly),
        WITH(an_exchange_delivers_everything_once, route_through_a_grid),
        WITH(overlapping_exchanges_and_collectives_stay_apart, route_directly),
        WITH(overlapping_exchanges_and_collectives_stay_apart, route_through_a_grid),
        WITH(waiting_for_a_slow_rank_counts_as_waiting, route_directly),
        cmocka_unit_test_prestate(a_broadcast_from_any_root_replaces_the_buffer, comm),
        cmocka_unit_test_prestate(gathering_appends_in_rank_order, comm),
        cmocka_unit_test_prestate(messages_at_the_edges_of_a_piece_arrive_whole_and_in_order, comm),
        cmocka_unit_test_prestate(all_ranks_get_the_earliest_error_and_of_equals_the_lowest_ranks,
                                  comm),
        cmocka_unit_test_prestate(scaling_samples_add_up_across_ranks, comm),
    };
    int failures = cmocka_run_group_tests(tests, nullptr, nullptr);
    comm_leave(comm);
    return failures;
}
