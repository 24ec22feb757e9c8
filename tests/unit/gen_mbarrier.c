/* Plays one cluster's synchronisation in random orders, by the rules of the PTX manual. */
#include "base/memory.h"
#include "base/numbers.h"
#include "support/generated.h"
#include "support/suite.h"

#include <stdlib.h>

enum { MAX_RANKS = 4, MAX_WARPS = 12, BARRIERS = 16, FIRST_BARRIER = 1024 };

enum effect { INIT, ARRIVE, COMPLETE_BYTES, WAIT, MEET };

struct event {
    enum effect effect;
    uint64_t address, value;
};

struct player {
    struct buffer events;
    size_t next;
    unsigned meetings;
    unsigned waits[BARRIERS]; /* that it has passed */
};

struct mbarrier {
    int64_t expected, pending, bytes;
    unsigned phases; /* completed */
};

struct game {

    struct player players[MAX_RANKS * MAX_WARPS];
    struct buffer in_flight; /* transfers, which land in any order */
    unsigned player_count, waits;
    struct mbarrier barriers[MAX_RANKS][BARRIERS];
};

static void add(struct player *player, enum effect effect, uint64_t address, uint64_t value)
{
    *BUFFER_PUSH(&player->events, struct event) = (struct event){effect, address, value};
}

static void record(const struct seen_step *step, void *context)
{
    struct game *game = context;
    const struct trace_instruction *instruction = step->instruction;
    game->player_count = step->block * step->kernel->warps_per_block + step->warp + 1;
    assert_in_range(game->player_count, 1, COUNT_OF(game->players));
    struct player *player = &game->players[game->player_count - 1];
    if (!step->mask)
        return;
    if (instruction->action == ACTION_CLUSTER_WAIT ||
        (instruction->action == ACTION_BARRIER && !instruction->immediate[1])) {
        add(player, MEET, 0, 0);
    } else if (instruction->action == ACTION_REMOTE_STORE) {
        add(player, COMPLETE_BYTES, step->addresses[0] >> 32, 4 * step->address_count);
    } else if (instruction->action == ACTION_BULK_LOAD) {
        FOR_EACH_BIT (rank,
                      step->transfer.multicast ? step->transfer.multicast : bit_at(step->block))
            add(player, COMPLETE_BYTES, rank << 24 | step->transfer.mbarrier % (1 << 24),
                step->transfer.bytes);
    } else if (instruction->action == ACTION_MBARRIER && instruction->mbarrier == MBARRIER_WAIT) {
        assert_int_equal(step->addresses[0] >> 24, step->block);
        add(player, WAIT, step->addresses[0], step->value >> 31);
    } else if (instruction->action == ACTION_MBARRIER) {
        assert_int_equal(step->address_count, 1);
        add(player, instruction->mbarrier == MBARRIER_INIT ? INIT : ARRIVE, step->addresses[0],
            instruction->mbarrier == MBARRIER_ARRIVE_ONE ? 0 : step->value);
    }
}

static unsigned place_of(uint64_t address)
{
    unsigned place = (address % (1 << 24) - FIRST_BARRIER) / 8;
    assert_in_range(place, 0, BARRIERS - 1);
    return place;
}

static struct mbarrier *barrier_at(struct game *game, uint64_t address)
{
    return &game->barriers[address >> 24][place_of(address)];
}

static void update(struct mbarrier *barrier, int64_t arrivals, int64_t bytes)
{
    assert_true(barrier->expected > 0 && barrier->pending >= arrivals);
    barrier->pending -= arrivals;
    barrier->bytes += bytes;
    if (!barrier->pending && !barrier->bytes) {
        barrier->pending = barrier->expected;
        barrier->phases++;
    }
}

static bool try_wait(struct game *game, struct player *player, const struct event *event)
{
    const struct mbarrier *barrier = barrier_at(game, event->address);
    unsigned *passed = &player->waits[place_of(event->address)];
    /* A warp's n-th wait is for phase n, or n - 1 if it began with parity 1. It may never find the
     * barrier a whole phase further on, as the parity could not tell. */
    unsigned wanted = *passed + ((*passed + event->value) % 2 == 0);
    assert_true(barrier->expected > 0);
    assert_true(barrier->phases == wanted || barrier->phases + 1 == wanted);
    if (barrier->phases % 2 == event->value)
        return false;
    ++*passed;
    game->waits++;
    return true;
}

static bool try_event(struct game *game, struct player *player, const struct event *event)
{
    if (event->effect == WAIT)
        return try_wait(game, player, event);
    if (event->effect == MEET) {
        player->meetings = 0;
        for (size_t i = 0; i <= player->next; i++)
            player->meetings += BUFFER_ITEMS(&player->events, struct event)[i].effect == MEET;
        for (unsigned i = 0; i < game->player_count; i++)
            if (game->players[i].meetings < player->meetings)
                return false;
    } else if (event->effect == INIT) {
        int64_t count = (1 << 20) - ((uint32_t)event->value >> 1);
        *barrier_at(game, event->address) = (struct mbarrier){count, count, 0, 0};
    } else if (event->effect == ARRIVE) {
        update(barrier_at(game, event->address), 1, (int64_t)event->value);
    } else {
        *BUFFER_PUSH(&game->in_flight, struct event) = *event;
    }
    return true;
}

static void land_transfer(struct game *game, uint64_t random)
{
    size_t count = BUFFER_COUNT(&game->in_flight, struct event);
    if (!count)
        return;
    struct event *events = BUFFER_ITEMS(&game->in_flight, struct event);
    struct event *chosen = &events[random % count];
    update(barrier_at(game, chosen->address), 0, -(int64_t)chosen->value);
    *chosen = events[count - 1];
    game->in_flight.size -= sizeof *events;
}

static void play(const char *name, uint64_t seed, unsigned expected_waits)
{
    struct game *game = allocate(1, sizeof *game);
    visit_steps(name, record, game);
    for (uint64_t turn = 0; turn < 20000; turn++) {
        uint64_t random = scramble(seed << 32 | turn);
        struct player *player = &game->players[random % max_of(game->player_count, 1)];
        if (random >> 60 == 0)
            land_transfer(game, random >> 16);
        /* In bursts, so that some warps run far ahead. */
        for (unsigned burst = (random >> 32) % 16; burst; burst--)
            if (player->next < BUFFER_COUNT(&player->events, struct event))
                player->next += try_event(
                    game, player, &BUFFER_ITEMS(&player->events, struct event)[player->next]);
    }
    for (unsigned i = 0; i < game->player_count; i++) {
        assert_int_equal(game->players[i].next,
                         BUFFER_COUNT(&game->players[i].events, struct event));
        buffer_free(&game->players[i].events);
    }
    for (unsigned rank = 0; rank < MAX_RANKS; rank++)
        for (unsigned i = 0; i < BARRIERS; i++) {
            assert_int_equal(game->barriers[rank][i].pending, game->barriers[rank][i].expected);
            assert_int_equal(game->barriers[rank][i].bytes, 0);
        }
    assert_int_equal(game->waits, expected_waits);
    buffer_free(&game->in_flight);
    free(game);
}

CASE(the_hopper_gemm_finishes_in_any_order)
{
    for (unsigned seed = 0; seed < 12; seed++) {
        unsigned cluster = 1U << seed % 3, slices = 1 + seed;
        char *name = format_text("gen:hopper_gemm:m=100,n=128,k=%u,cluster=%u,stages=%u",
                                 64 * slices, cluster, 2 + seed % 4);
        play(name, seed, cluster * (1 + 8) * slices);
        free(name);
    }
}

CASE(the_ring_of_asynchronous_stores_finishes_in_any_order)
{
    for (unsigned seed = 0; seed < 4; seed++)
        play("gen:cluster:op=async,clusters=1,size=3,rounds=5,block=64", seed, 3 * 2 * 5);
}
