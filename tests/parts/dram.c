/* One channel behind a scripted slice. The plain GPU has tRCD 12, tRAS 28, tRP 11, tRC 39, tRRD 3,
 * tCCD 1 and 2, CL 14, WL 2, tWTR 6, tWR 10 and tRTP 4. Banks 0 and 4 are in one group. */
#include "dram/channel.h"
#include "support/dice.h"
#include "support/lone_tally.h"
#include "support/plain_gpu.h"
#include "support/suite.h"

enum { MOST_REQUESTS = 512 };

struct step {
    uint64_t arrival;
    uint8_t bank;
    uint64_t row;
    uint64_t started; /* expected of its first column command */
    bool is_write;
    uint8_t sectors; /* 0 stands for 1 */
};

struct served {
    struct dram_reply replies[MOST_REQUESTS]; /* in the order of the requests */
    uint64_t counters[DRAM_COLUMNS];
};

/* A cycle at a time, so that each command is seen to issue in its own cycle and no earlier. */
static struct served serve(const char *const *changes, const struct step *steps, size_t count)
{
    struct config config = plain_config(changes);
    struct channel_spec spec = channel_spec_of(&config);
    struct tally *tally = lone_tally_new(&config);
    struct arena arena = {};
    struct channel channel;
    channel_init(&channel, &spec, 0, &arena);
    for (uint32_t i = 0; i < count; i++)
        *RING_PUSH(&channel.paths->requests, struct dram_request) =
            (struct dram_request){.time = steps[i].arrival,
                                  .row = steps[i].row,
                                  .token = i,
                                  .bank = steps[i].bank,
                                  .sectors = (uint8_t)max_of(steps[i].sectors, 1),
                                  .is_write = steps[i].is_write};
    struct served served = {};
    struct ring *replies = &channel.paths->replies;
    for (uint64_t now = 0; count; now++) {
        assert_true(now < 30000);
        channel_run(&channel, now + 1, tally);
        for (; !ring_is_empty(replies); ring_pop(replies), count--) {
            const struct dram_reply *reply = RING_FRONT(replies, struct dram_reply);
            assert_int_equal(reply->started, now);
            served.replies[reply->token] = *reply;
        }
    }
    assert_true(channel_run(&channel, NEVER, tally) == NEVER);
    memcpy(served.counters, TALLY_ROW(tally, 0, DRAM, 0), sizeof served.counters);
    channel_free(&channel);
    arena_free(&arena);
    lone_tally_free(tally);
    return served;
}

static struct served check(const char *const *changes, const struct step *steps, size_t count)
{
    struct served served = serve(changes, steps, count);
    for (size_t i = 0; i < count; i++)
        assert_int_equal(served.replies[i].started, steps[i].started);
    return served;
}

#define CHECK(changes, ...)                                                                        \
    check(changes, (const struct step[]){__VA_ARGS__},                                             \
          sizeof((const struct step[]){__VA_ARGS__}) / sizeof(struct step))
#define READ(arrival, bank, row, started) {arrival, bank, row, started, false, 1}
#define WRITE(arrival, bank, row, started) {arrival, bank, row, started, true, 1}
#define READ_LINE(arrival, bank, row, started) {arrival, bank, row, started, false, 4}

CASE(a_read_waits_trcd_for_its_row_and_its_data_takes_cl_and_a_burst)
{
    struct served served = CHECK(nullptr, READ(5, 0, 0, 5 + 12));
    assert_int_equal(served.replies[0].time, 17 + 14 + 1 + PLAIN_DRAM_PATH / 2);
}

CASE(a_read_of_the_open_row_starts_at_once)
{
    struct served served = CHECK(nullptr, READ(0, 0, 0, 12), READ(100, 0, 0, 100));
    assert_int_equal(served.counters[DRAM_ACTIVATES], 1);
    assert_int_equal(served.counters[DRAM_ROW_HITS], 1);
}

CASE(another_row_waits_for_trp_and_trcd)
{
    CHECK(nullptr, READ(0, 0, 0, 12), READ(100, 0, 1, 100 + 11 + 12));
}

CASE(a_row_stays_open_for_tras)
{
    CHECK(ASSIGNING("dram.ras=50 cycles"), READ(0, 0, 0, 12), READ(0, 0, 1, 50 + 11 + 12));
}

CASE(activates_of_one_bank_are_trc_apart)
{
    CHECK(ASSIGNING("dram.rc=70 cycles"), READ(0, 0, 0, 12), READ(0, 0, 1, 70 + 12));
}

CASE(activates_of_different_banks_are_trrd_apart)
{
    CHECK(nullptr, READ(0, 1, 0, 12), READ(1, 2, 0, 3 + 12));
}

CASE(a_precharge_waits_trtp_after_a_read)
{
    CHECK(nullptr, READ(0, 0, 0, 12), READ(100, 0, 0, 100), READ(101, 0, 1, 100 + 4 + 11 + 12));
}

CASE(a_precharge_waits_twr_after_write_data)
{
    CHECK(nullptr, READ(0, 0, 0, 12), WRITE(100, 0, 0, 100),
          READ(101, 0, 1, 100 + 2 + 1 + 10 + 11 + 12));
}

CASE(columns_are_further_apart_within_a_bank_group)
{
    const char *const *slow = ASSIGNING("dram.ccd=3 cycles", "dram.ccd_long=7 cycles");
    CHECK(slow, READ(0, 0, 0, 12), READ(50, 1, 0, 62), READ(100, 0, 0, 100), READ(101, 1, 0, 103));
    CHECK(slow, READ(0, 0, 0, 12), READ(50, 4, 0, 62), READ(100, 0, 0, 100), READ(101, 4, 0, 107));
}

CASE(a_read_waits_twtr_after_write_data)
{
    CHECK(nullptr, READ(0, 0, 0, 12), WRITE(100, 0, 0, 100), READ(101, 0, 0, 100 + 2 + 1 + 6));
}

CASE(write_data_follows_read_data_after_the_bus_has_turned)
{
    CHECK(nullptr, READ(0, 0, 0, 12), WRITE(13, 0, 0, 12 + 14 + 1 + 2 - 2));
}

CASE(a_narrow_bus_spaces_the_columns_by_their_bursts)
{
    struct served served =
        CHECK(ASSIGNING("dram.bytes_per_cycle=8"), READ_LINE(0, 0, 0, 12), READ(0, 0, 0, 12 + 16));
    assert_int_equal(served.counters[DRAM_BUSY_CYCLES], 5 * 4);
}

CASE(frfcfs_takes_the_open_row_first)
{
    CHECK(nullptr, READ(0, 0, 0, 12), READ(1, 0, 1, 39 + 12), READ(2, 0, 0, 14));
}

CASE(frfcfs_chooses_only_within_its_queue)
{
    CHECK(ASSIGNING("dram.queue=1"), READ(0, 0, 0, 12), READ(1, 0, 1, 39 + 12),
          READ(2, 0, 0, 2 * 39 + 12));
}

CASE(fifo_keeps_the_order_of_arrival)
{
    CHECK(ASSIGNING("dram.scheduler=fifo"), READ(0, 0, 0, 12), READ(1, 0, 1, 39 + 12),
          READ(2, 0, 0, 2 * 39 + 12));
}

CASE(under_fifo_alone_a_busy_bank_holds_up_the_others)
{
    CHECK(nullptr, READ(0, 0, 0, 12), READ(1, 0, 1, 51), READ(5, 1, 0, 5 + 12));
    CHECK(ASSIGNING("dram.scheduler=fifo"), READ(0, 0, 0, 12), READ(1, 0, 1, 51),
          READ(5, 1, 0, 12 + 12));
}

#define REFRESHING ASSIGNING("dram.refi=1000 cycles", "dram.rfc=200 cycles")

CASE(a_refresh_is_due_at_trefi_and_holds_the_banks_for_trp_and_trfc)
{
    CHECK(REFRESHING, READ(0, 0, 0, 12), READ(999, 0, 0, 999));
    CHECK(REFRESHING, READ(0, 0, 0, 12), READ(1000, 0, 0, 1000 + 11 + 200 + 12));
}

CASE(refreshes_of_an_idle_channel_keep_their_times_and_close_its_rows)
{
    CHECK(REFRESHING, READ(0, 0, 0, 12), READ(5500, 0, 0, 5500 + 12),
          READ(7100, 0, 0, 7000 + 11 + 200 + 12));
}

CASE(a_refresh_that_fills_its_interval_still_lets_requests_through)
{
    const struct step steps[] = {READ(0, 0, 0, 0), READ(0, 0, 1, 0), READ(0, 1, 0, 0)};
    struct served served =
        serve(ASSIGNING("dram.refi=10 cycles", "dram.rfc=9 cycles"), steps, COUNT_OF(steps));
    assert_int_equal(served.counters[DRAM_READ_SECTORS], 3);
}

CASE(random_requests_are_all_served_and_never_share_the_bus)
{
    struct dice dice = dice_of(0);
    for (unsigned trial = 0; trial < 20; trial++) {
        struct step steps[MOST_REQUESTS];
        for (size_t i = 0; i < MOST_REQUESTS; i++) {
            steps[i] = (struct step){.arrival = i, .bank = (uint8_t)roll(&dice, 8)};
            steps[i].row = roll(&dice, 2);
            steps[i].is_write = one_in(&dice, 3);
            steps[i].sectors = (uint8_t)(1 + roll(&dice, 4));
        }
        struct served served = serve(ASSIGNING(trial % 2 ? "dram.scheduler=fifo" : "dram.queue=99",
                                               "dram.bytes_per_cycle=16"),
                                     steps, MOST_REQUESTS);
        bool is_taken[32768] = {};
        for (size_t i = 0; i < MOST_REQUESTS; i++) {
            uint64_t data = served.replies[i].started + (steps[i].is_write ? 2 : 14);
            for (unsigned cycle = 0; cycle < 2U * steps[i].sectors; cycle++) {
                assert_false(is_taken[data + cycle]);
                is_taken[data + cycle] = true;
            }
        }
    }
}
