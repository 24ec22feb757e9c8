/* On random GPUs, Hopper's kernels conserve what they count, and have the same outcome with any
 * window and across a checkpoint.
 *
 * WARPLOOM_SEEDS=1000-1999 runs those seeds in place of the usual few. */
#include "base/memory.h"
#include "base/ranges.h"
#include "support/hopper_lines.h"
#include "support/random_case.h"
#include "support/suite.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { USUAL_SEEDS = 16, HIGHEST_SEED = 100000 };

static struct settings *random_hopper(struct dice *dice)
{
    static const char *const choices[][3] = {
        {"sm.count=2", "sm.count=3", "sm.count=7"},
        {"sm.threads=1024", "sm.threads=1536", "sm.threads=2048"},
        {"sm.blocks=2", "sm.blocks=3", "sm.blocks=32"},
        {"shared.carveouts=none", "shared.carveouts=none", "shared.carveouts=none"},
        {"tensor.group_queue=1", "tensor.group_queue=3", "tensor.group_queue=16"},
        {"tma.outstanding=1", "tma.outstanding=7", "tma.outstanding=512"},
        {"tma.queue=1", "tma.queue=2", "tma.queue=32"},
        {"dsm.bytes_per_cycle=5", "dsm.bytes_per_cycle=32", "dsm.bytes_per_cycle=4096"},
        {"mbarrier.timeout=0 cycles", "mbarrier.timeout=70 cycles", "mbarrier.timeout=3000 cycles"},
    };
    struct settings *settings = random_gpu(dice);
    struct error error;
    for (size_t i = 0; i < COUNT_OF(choices); i++)
        assert_true(settings_assign(settings, ONE_OF(dice, choices[i]), &error));
    return settings;
}

struct ending {
    uint64_t digest, cycles, window;
    struct error error;
};

static struct ending ending_of(struct run_request request)
{
    struct ending ending = {};
    struct comm *comm = comm_alone();
    if (try_run(request, comm, &ending.error)) {
        struct results *results = open_results(DEFAULT_OUTPUT);
        assert_conserved(results);
        ending = (struct ending){results->digest, results->outcome.cycles,
                                 .window = results->outcome.window_cycles};
        results_free(results);
    }
    comm_leave(comm);
    return ending;
}

/* Returns the error, if it has one. */
static struct error assert_repeatable(const char *trace, struct dice *dice)
{
    struct settings *settings = random_hopper(dice);
    struct run_request request = {.trace_name = trace, .settings = settings};
    struct ending expected = ending_of(request);

    request.window = 1 + roll(dice, max_of(expected.window, 1));
    request.checkpoint = (struct checkpoint_options){
        .at_cycle = 1 + roll(dice, max_of(expected.cycles, 500)), .stops_run = true};
    struct ending found = ending_of(request);
    if (found.error.status == STATUS_INTERRUPTED) {
        request.window = 0;
        request.checkpoint = (struct checkpoint_options){.resumes = true};
        found = ending_of(request);
    }
    assert_string_equal(found.error.message, expected.error.message);
    assert_int_equal(found.digest, expected.digest);
    settings_free(settings);
    return expected.error;
}

static void for_each_seed(void (*try_seed)(struct dice *dice))
{
    const char *asked = getenv("WARPLOOM_SEEDS");
    for (uint64_t seed = 0; seed <= HIGHEST_SEED; seed++) {
        bool is_chosen = seed < USUAL_SEEDS;
        assert_true(!asked || test_ranges(asked, seed, &is_chosen));
        if (!is_chosen)
            continue;
        print_message("seed %" PRIu64 "\n", seed);
        struct dice dice = dice_of(seed);
        try_seed(&dice);
    }
}

static void try_generated(struct dice *dice)
{
    static const char *const workloads[] = {
        "gen:hopper_gemm:m=130,n=20,k=150,stages=2,cluster=2",
        "gen:hopper_gemm:m=20,n=130,k=150,stages=2,cluster=1",
        "gen:cluster:op=load,clusters=3,size=3,rounds=3,block=64,kernels=2,streams=2",
        "gen:cluster:op=store,clusters=3,size=2,rounds=3,block=96+reduction:bytes=16KiB",
        "gen:cluster:op=async,clusters=5,size=4,rounds=4,block=64,kernels=3,streams=2",
    };
    assert_string_equal(assert_repeatable(ONE_OF(dice, workloads), dice).message, "");
}

CASE(generated_kernels_end_and_repeat)
{
    for_each_seed(try_generated);
}

static char *random_code(struct dice *dice)
{
#define AT(barrier)                                                                                \
    INIT(barrier, COUNT_1), INIT(barrier, COUNT_2), ARRIVE(barrier), REMOTE_ARRIVE(barrier),       \
        SIGNAL(".RED.OPTOUT.A1T0", barrier, "00000000"), ARRIVE_AND_EXPECT(barrier, "00000040"),   \
        TRY(barrier, EVEN), TRY(barrier, ODD), CHECK("", barrier, EVEN), WAIT(barrier, ODD),       \
        BULK("UTMALDG.2D", barrier " 0 64 0 4 0x1000 2 4096"),                                     \
        BULK("UTMALDG.2D.MULTICAST", barrier " 1 0xfffd 64 0 4 0x1010 2 32"),                      \
        BULK("UBLKCP.S.S", barrier " 0 64 0 4 0x0 0"),                                             \
        LANE_0 " 0 ARRIVES.LDGSTSBAR.64.ARVCNT 1 UR4 8 2 " barrier " 0 0 NoVal \n"
    static const char *const lines[] = {
        AT("0x400"),
        AT("0x1000400"),
        AT("0xff000408"),
        BULK("UTMASTG.2D", "0x0 0 64 0 4 0x1008 2 200"),
        BULK("UTMAREDG.2D.ADD", "0x0 0 64 0 4 0x1000 2 32"),
        BULK("UTMAPF.2D", "0x0 0 64 0 4 0x3000 2 32"),
        SIMPLE("UTMACMDFLUSH", 0),
        SIMPLE("DEPBAR.LE", 0),
        SIMPLE("MEMBAR.ALL.GPU", 0),
        SIMPLE("BAR.SYNC", 0),
        SIMPLE("WARPGROUP.DEPBAR.LE", 0),
        GROUP_MMA("64x64x16", 1),
        CLUSTER_ARRIVE,
        CLUSTER_WAIT,
        PAUSE,
        ACCESS(ALL, R255, "LDGSTS.E.128", "1 0x1000 16"),
        ACCESS(ALL, R1, "LD.E.128", "1 0x7f9001000400 16"),
        ACCESS("00000007", R1, "ATOM.E.ADD", "1 0x7f9000000400 16777216"),
        ACCESS(ALL, R255, "ST.E", "1 0x7f9000000400 128"),
        ACCESS("0000ffff", R255, "STAS", "1 0x0100040001000800 4"),
    };
#undef AT
    char *text = nullptr;
    size_t size = 0;
    FILE *code = open_memstream(&text, &size);
    for (uint64_t count = roll(dice, 12); count; count--)
        fputs(ONE_OF(dice, lines), code);
    fclose(code);
    return text;
}

static void try_jumbled(struct dice *dice)
{
    struct tiny_kernel kernels[2];
    for (size_t i = 0; i < COUNT_OF(kernels); i++) {
        struct tiny_kernel *kernel = &kernels[i];
        *kernel = (struct tiny_kernel){.cluster = 1 + (unsigned)roll(dice, 4)};
        kernel->blocks = kernel->cluster * (1 + (unsigned)roll(dice, 4));
        kernel->warps = 1 + (unsigned)roll(dice, 3);
        kernel->stream = (unsigned)roll(dice, 2);
        for (size_t code = 0; code < MOST_CODES; code++)
            kernel->code[code] = random_code(dice);
    }
    struct error error = assert_repeatable(write_tiny_trace(kernels, COUNT_OF(kernels)), dice);
    if (*error.message)
        assert_contains(error.message, ", for ");
    for (size_t i = 0; i < COUNT_OF(kernels) * MOST_CODES; i++)
        free((char *)kernels[i / MOST_CODES].code[i % MOST_CODES]);
}

CASE(jumbled_instructions_end_or_name_their_wait_and_repeat)
{
    for_each_seed(try_jumbled);
}
