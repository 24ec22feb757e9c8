#include "partition/scaling.h"
#include "support/suite.h"

#include <math.h>

enum { CLUSTERS = 16, PARTITIONS = 4, WINDOWS = 100000 };

static const struct link_costs FREE_LINKS = {
    .in_host.bytes_per_second = INFINITY,
    .between_hosts.bytes_per_second = INFINITY,
    .ranks_per_host = 4,
};
static const struct run_seconds ONLY_WINDOWS = {.windows = 30};

struct prediction {
    double on[SCALING_POINTS];
};

typedef void window_work(struct window_sample *sample, unsigned window);

static struct prediction predict(window_work *work, struct run_seconds run,
                                 const struct link_costs *links)
{
    struct scaling *scaling = scaling_new(CLUSTERS, PARTITIONS);
    for (unsigned window = 0; window < WINDOWS; window++) {
        struct window_sample *sample = scaling_begin_window(scaling);
        if (sample)
            work(sample, window);
        scaling_end_window(scaling);
    }
    struct prediction prediction;
    scaling_predict(scaling, run, links, prediction.on);
    scaling_free(scaling);
    return prediction;
}

static void all_clusters(struct window_sample *sample, unsigned)
{
    for (unsigned unit = 0; unit < CLUSTERS; unit++)
        sample->unit_seconds[unit] = 1;
}

static void one_cluster_at_a_time(struct window_sample *sample, unsigned window)
{
    sample->unit_seconds[window % CLUSTERS] = 1;
}

static void with_repeated_work(struct window_sample *sample, unsigned window)
{
    all_clusters(sample, window);
    sample->serial_seconds = 4;
}

static void serial_in_the_second_half(struct window_sample *sample, unsigned window)
{
    if (window < WINDOWS / 2)
        all_clusters(sample, window);
    else
        sample->unit_seconds[0] = CLUSTERS;
}

static void with_traffic(struct window_sample *sample, unsigned window)
{
    all_clusters(sample, window);
    sample->bytes = 4000;
}

CASE(even_work_scales_until_each_rank_has_one_unit)
{
    struct prediction speedup = predict(all_clusters, ONLY_WINDOWS, &FREE_LINKS);
    const double expected[] = {1, 2, 4, 8, 16, 16, 16, 16, 16};
    for (unsigned i = 0; i < SCALING_POINTS; i++)
        assert_float_equal(speedup.on[i], expected[i], 1e-5);
}

CASE(units_that_take_turns_do_not_scale_though_their_totals_are_even)
{
    assert_float_equal(predict(one_cluster_at_a_time, ONLY_WINDOWS, &FREE_LINKS).on[3], 1, 1e-5);
}

CASE(work_that_every_rank_repeats_is_not_shared)
{
    assert_float_equal(predict(with_repeated_work, ONLY_WINDOWS, &FREE_LINKS).on[2], (20.0 / 8),
                       1e-5);
}

CASE(conversion_is_shared_and_the_serial_part_is_not)
{
    struct run_seconds run = {.serial = 2, .preparation = 64, .windows = 16};
    assert_float_equal(predict(all_clusters, run, &FREE_LINKS).on[6], (82.0 / 4), 1e-4);
}

CASE(the_sample_covers_the_whole_run_evenly)
{
    struct prediction speedup = predict(serial_in_the_second_half, ONLY_WINDOWS, &FREE_LINKS);
    assert_float_equal(speedup.on[4], (32.0 / 17), 0.2);
}

CASE(every_window_pays_for_its_exchange_and_the_job_for_its_start)
{
    struct link_costs links = FREE_LINKS;
    links.in_host = (struct link_cost){1e-5, 2e-5, 1e8};
    links.start_seconds = 1;
    /* 1,000 bytes go each way, so an exchange takes 40 us, and all of them 4 s. */
    assert_float_equal(predict(with_traffic, ONLY_WINDOWS, &links).on[1], (30.0 / (15 + 4 + 1)),
                       1e-5);
}

CASE(many_ranks_exchange_along_a_row_and_then_a_column)
{
    const struct link_costs links = {{1, 10, 100}, {2, 20, 800}, .ranks_per_host = 8};
    /* 8 by 8, with a host for each row. Each message has 800 bytes, and 50 or 8 x 50 for all. */
    double row = 1 + 7 * (10 + 850.0 / 100);
    double column = 2 + 7 * (20 + 1200.0 / (800.0 / 8));
    assert_float_equal(exchange_seconds(&links, 64, 6400, 50), (row + column), 1e-3);
}
