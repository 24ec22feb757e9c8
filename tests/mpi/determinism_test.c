/* On random GPUs and workloads, a run ends, conserves what it counts, and has the same results on
 * any ranks, with any mapping and window, and across a checkpoint.
 *
 * WARPLOOM_SEEDS=1000-1999 runs those seeds in place of the usual few. */
#include "base/ranges.h"
#include "support/model_run.h"
#include "support/random_case.h"
#include "support/testing.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#ifdef WARPLOOM_SANITIZE
enum { SEEDS_ON_ONE_RANK = 24 }; /* each takes several times as long */
#else
enum { SEEDS_ON_ONE_RANK = 48 };
#endif
enum { HIGHEST_SEED = 100000 };
/* Ranks that share a core pay for each exchange with a task switch. */
enum { MOST_RANK_WINDOWS = 40000 };

struct trial {
    struct comm *comm;
    struct dice dice;
    struct run_request request;
    struct results *expected; /* on the first rank, from a run alone */
    uint64_t cycles, longest_window;
};

static bool is_first(const struct trial *trial)
{
    return comm_rank(trial->comm) == 0;
}

static void assert_same_requests(const struct results *found, const struct results *expected)
{
    assert_int_equal(found->request_count, expected->request_count);
    size_t count = expected->request_count;
    if (!count)
        return;
    struct logged_request *a = read_requests(found), *b = read_requests(expected);
    for (size_t i = 0; i < count; i++)
        assert_memory_equal(&a[i], &b[i], offsetof(struct logged_request, l2_outcome) + 1);
    free(a);
    free(b);
}

static void assert_same_results(const struct trial *trial)
{
    if (!is_first(trial))
        return;
    const struct results *expected = trial->expected;
    struct results *found = open_results(DEFAULT_OUTPUT);
    assert_int_equal(found->kernel_count, expected->kernel_count);
    for (uint32_t i = 0; i < found->kernel_count; i++)
        assert_memory_equal(&found->kernels[i].totals, &expected->kernels[i].totals,
                            sizeof(struct totals));
    assert_int_equal(found->digest, expected->digest);
    assert_int_equal(found->outcome.cycles, expected->outcome.cycles);
    assert_string_equal(found->outcome.stop_reason, expected->outcome.stop_reason);
    assert_memory_equal(found->outcome.timeline, expected->outcome.timeline,
                        sizeof(struct timeline));
    assert_same_requests(found, expected);
    results_free(found);
}

static void run_first_alone(struct trial *trial)
{
    struct buffer facts = {};
    if (is_first(trial)) {
        struct run_request request = trial->request;
        request.output = "expected.h5";
        trial->expected = run_alone(request);
        assert_conserved(trial->expected);
        *BUFFER_PUSH(&facts, uint64_t) = trial->expected->outcome.cycles;
        *BUFFER_PUSH(&facts, uint64_t) = trial->expected->outcome.window_cycles;
    }
    comm_broadcast(trial->comm, 0, &facts);
    trial->cycles = BUFFER_ITEMS(&facts, uint64_t)[0];
    trial->longest_window = BUFFER_ITEMS(&facts, uint64_t)[1];
    buffer_free(&facts);
}

static bool is_affordable(const struct trial *trial, uint64_t window)
{
    unsigned ranks = comm_size(trial->comm);
    return ranks == 1 || trial->cycles / window * ranks <= MOST_RANK_WINDOWS;
}

/* With a random mapping and window. False if it stopped at its checkpoint. */
static bool run_again(struct trial *trial, bool is_alone, struct checkpoint_options checkpoint)
{
    struct run_request request = trial->request;
    request.checkpoint = checkpoint;
    request.mapping.strategy = roll(&trial->dice, MAPPING_RANDOM + 1);
    request.mapping.seed = roll(&trial->dice, UINT32_MAX);
    request.window = one_in(&trial->dice, 3) ? 1 : 1 + roll(&trial->dice, trial->longest_window);
    if (!is_affordable(trial, request.window))
        request.window = trial->longest_window;

    struct comm *alone = comm_alone();
    struct error error;
    bool ok = true;
    if (!is_alone && is_affordable(trial, request.window))
        ok = try_run(request, trial->comm, &error);
    else if (is_first(trial))
        ok = try_run(request, alone, &error);
    comm_leave(alone);
    ok = comm_agree(trial->comm, ok, 0, &error);
    if (!ok && error.status != STATUS_INTERRUPTED)
        fail_msg("%s", error.message);
    return ok;
}

/* These need more room than the other workloads. */
static char *with_block_clusters(struct dice *dice, struct settings *settings)
{
    static const char *const room[] = {"sm.count=5", "sm.threads=2048", "sm.blocks=2",
                                       "shared.carveouts=none"};
    static const char *const workloads[] = {
        "hopper_gemm:m=130,n=20,k=150,stages=2", "cluster:op=load,clusters=3,rounds=2,block=64",
        "cluster:op=store,clusters=4,size=3,rounds=2,block=64",
        "cluster:op=async,clusters=3,rounds=3,block=64,kernels=2,streams=2"};
    struct error error;
    for (size_t i = 0; i < COUNT_OF(room); i++)
        assert_true(settings_assign(settings, room[i], &error));
    return format_text("gen:%s+reduction:bytes=8KiB,first_stream=7", ONE_OF(dice, workloads));
}

/* What the checkpoint shows, on the first rank. */
struct saved {
    uint64_t cycles, kernel_count, digest;
};

static struct saved read_checkpoint(const struct trial *trial)
{
    if (!is_first(trial))
        return (struct saved){};
    struct results *results = open_results("results.checkpoint.h5");
    struct saved saved = {results->outcome.cycles, results->kernel_count, results->digest};
    results_free(results);
    return saved;
}

/* The results that it leaves come from a resumed run, unless the run ends before the cycle. */
static void stop_twice_and_resume(struct trial *trial)
{
    struct checkpoint_options stop = {.stops_run = true};
    stop.at_cycle = 1 + roll(&trial->dice, trial->cycles + 1);
    bool stops_alone = one_in(&trial->dice, 2);
    if (run_again(trial, !stops_alone, stop)) {
        assert_true(run_again(trial, stops_alone, stop));
        return;
    }
    struct saved first = read_checkpoint(trial);
    assert_false(run_again(trial, stops_alone, stop));
    struct saved second = read_checkpoint(trial);
    assert_int_equal(first.cycles, is_first(trial) ? stop.at_cycle : 0);
    assert_memory_equal(&first, &second, sizeof first);
    assert_true(run_again(trial, !stops_alone, (struct checkpoint_options){.resumes = true}));
}

static void try_seed(struct comm *comm, uint64_t seed)
{
    struct trial trial = {.comm = comm, .dice = dice_of(seed)};
    if (is_first(&trial))
        print_message("seed %" PRIu64 "\n", seed);
    struct settings *settings = random_gpu(&trial.dice);
    char *trace = seed % 4 == 3 ? with_block_clusters(&trial.dice, settings)
                                : random_workload(&trial.dice, is_first(&trial));
    trial.request = (struct run_request){.trace_name = trace, .settings = settings};
    run_first_alone(&trial);

    assert_true(run_again(&trial, false, (struct checkpoint_options){}));
    assert_same_results(&trial);

    stop_twice_and_resume(&trial);
    assert_same_results(&trial);

    results_free(trial.expected);
    settings_free(settings);
    free(trace);
}

/* Each rank count has seeds of its own. */
static bool is_chosen(uint64_t seed, unsigned ranks)
{
    const char *asked = getenv("WARPLOOM_SEEDS");
    bool is_inside = seed / 1000 == ranks && (seed % 1000 + 1) * ranks <= SEEDS_ON_ONE_RANK;
    assert_true(!asked || test_ranges(asked, seed, &is_inside));
    return is_inside;
}

static void random_runs_conserve_and_never_depend_on_the_ranks(void **state)
{
    struct comm *comm = *state;
    struct buffer name = {};
    void *folder = nullptr;
    if (comm_rank(comm) == 0) {
        assert_int_equal(enter_config_folder(&folder), 0);
        buffer_append(&name, folder, strlen(folder) + 1);
    }
    comm_broadcast(comm, 0, &name);
    assert_int_equal(chdir((char *)name.data), 0);
    buffer_free(&name);
    for (uint64_t seed = 0; seed <= HIGHEST_SEED; seed++)
        if (is_chosen(seed, comm_size(comm)))
            try_seed(comm, seed);
    if (folder)
        assert_int_equal(leave_config_folder(&folder), 0);
}

int main(void)
{
    struct error error;
    struct comm *comm = comm_join(&error);
    assert_non_null(comm);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_prestate(random_runs_conserve_and_never_depend_on_the_ranks, comm),
    };
    int failures = cmocka_run_group_tests(tests, nullptr, nullptr);
    comm_leave(comm);
    return failures;
}
