/* Changes to a config that must change no count, on random GPUs and workloads. */
#include "config/derived.h"
#include "config/keys.h"
#include "support/model_run.h"
#include "support/random_case.h"
#include "support/suite.h"

#include <inttypes.h>
#include <stdlib.h>

/* Of a random case, after these changes. */
static struct results *run_case(uint64_t seed, void (*change)(struct settings *settings))
{
    struct dice dice = dice_of(seed);
    struct settings *settings = random_gpu(&dice);
    char *trace = random_workload(&dice, true);
    change(settings);
    struct results *results =
        run_alone((struct run_request){.trace_name = trace, .settings = settings});
    settings_free(settings);
    free(trace);
    return results;
}

static void assert_same_digests(void (*one)(struct settings *), void (*other)(struct settings *))
{
    for (uint64_t seed = 0; seed < 10; seed++) {
        struct results *a = run_case(seed, one);
        uint64_t digest = a->digest;
        results_free(a);
        struct results *b = run_case(seed, other);
        assert_int_equal(b->digest, digest);
        results_free(b);
    }
}

static void assign(struct settings *settings, const char *assignment)
{
    struct error error;
    assert_true(settings_assign(settings, assignment, &error));
}

static void without_statistics(struct settings *settings)
{
    assign(settings, "stats.curve_sampling=0");
    assign(settings, "stats.request_sampling=0");
}

static void with_all_statistics(struct settings *settings)
{
    assign(settings, "stats.curve_sampling=1");
    assign(settings, "stats.request_sampling=1");
}

CASE(optional_statistics_never_change_the_results)
{
    assert_same_digests(without_statistics, with_all_statistics);
}

static struct config fix_in_cycles(struct settings *settings)
{
    struct config config;
    struct error error;
    assert_true(settings_resolve(settings, &config, &error));
    settings_fix_in_cycles(settings, &config);
    return config;
}

static void with_times_in_cycles(struct settings *settings)
{
    fix_in_cycles(settings);
}

static void with_doubled_clocks(struct settings *settings)
{
    struct config config = fix_in_cycles(settings);
    for (enum clock clock = 0; clock < CLOCK_COUNT; clock++) {
        char *assignment = format_text("clock.%s=%" PRIu64 " Hz", clock_names[clock],
                                       2 * clock_hertz(&config, clock));
        assign(settings, assignment);
        free(assignment);
    }
}

CASE(doubling_all_four_clocks_changes_no_count)
{
    assert_same_digests(with_times_in_cycles, with_doubled_clocks);
}

CASE(doubled_clocks_give_the_same_cycles_in_half_the_time)
{
    const char *trace = "gen:stream:op=triad,bytes=16KiB";
    struct analysis slow = analysis_of(trace, ASSIGNING("clock.core=1132MHz", "clock.noc=1400MHz",
                                                        "clock.l2=999MHz", "clock.dram=850MHz"));
    struct analysis fast = analysis_of(trace, ASSIGNING("clock.core=2264MHz", "clock.noc=2800MHz",
                                                        "clock.l2=1998MHz", "clock.dram=1700MHz"));
    assert_true(slow.ipc > 0 && fast.ipc == slow.ipc);
    assert_true(2 * fast.seconds == slow.seconds);
}
