/* Chains of one arithmetic instruction. The loop has no counter and no branch, so one chain shows
 * the latency exactly, and many show the throughput. */
#include "gen/hopper.h"
#include "gen/idiom.h"
#include "gen/kind.h"

enum { OPERATION, COUNT, CHAINS, BLOCKS, BLOCK };
enum { FACTOR = R(4), OTHER_FACTOR = R(8), MAX_LINES = 4, GROUP_MMA_REGISTERS = 168 };

/* name, architecture, registers of a result, sources besides it, a line for each step */
#define FORMS(X)                                                                                   \
    X("imad", VOLTA, 1, 2, "IMAD")                                                                 \
    X("fp32", VOLTA, 1, 2, "FFMA")                                                                 \
    X("fp16", VOLTA, 1, 2, "HFMA2")                                                                \
    X("fp64", VOLTA, 2, 2, "DFMA")                                                                 \
    X("sfu", VOLTA, 1, 0, "MUFU.RSQ")                                                              \
    X("convert", VOLTA, 1, 0, "I2F")                                                               \
    X("shuffle", VOLTA, 1, 0, "SHFL.BFLY")                                                         \
    X("barrier", VOLTA, 0, 0, "BAR.SYNC")                                                          \
    X("hmma884", VOLTA, 2, 2, "HMMA.884.F32.F32.STEP0", "HMMA.884.F32.F32.STEP1",                  \
      "HMMA.884.F32.F32.STEP2", "HMMA.884.F32.F32.STEP3")                                          \
    X("hmma1688", TURING, 4, 2, "HMMA.1688.F32")                                                   \
    X("hmma16816", AMPERE, 4, 2, "HMMA.16816.F32")                                                 \
    X("hmma16816_f16", AMPERE, 2, 2, "HMMA.16816.F16")                                             \
    X("tf32", AMPERE, 4, 2, "HMMA.1688.F32.TF32")                                                  \
    X("imma", AMPERE, 4, 2, "IMMA.16832.S8.S8")                                                    \
    X("dmma", AMPERE, 4, 2, "DMMA.884")                                                            \
    X("hgmma", HOPPER, 0, 0, "HGMMA.64x256x16.F32")

static const struct form {
    const char *name;
    enum architecture architecture;
    unsigned registers, factors;
    const char *lines[MAX_LINES];
} forms[] = {{"alu_int", VOLTA, 1, 2, {"IADD3"}},
#define X(name, architecture, registers, factors, ...)                                             \
    {"alu_" name, architecture, registers, factors, {__VA_ARGS__}},
             FORMS(X)
#undef X
};

static bool plan(const uint64_t *value, struct launch *launch, struct error *error)
{
    const struct form *form = &forms[value[OPERATION]];
    bool is_group = form->architecture == HOPPER;
    if (is_group && value[BLOCK] % WARPGROUP_THREADS)
        return bad_input(error, "hgmma needs whole warpgroups: block must be a multiple of 128");
    *launch =
        (struct launch){form->name, form->architecture, .grid = {value[BLOCKS]},
                        .block = {value[BLOCK]}, .registers = is_group ? GROUP_MMA_REGISTERS : 0};
    return true;
}

/* Warpgroup instructions overlap on one accumulator, so these chains are a group and a wait. */
static void run_group(const struct form *form, struct warp *warp, unsigned chains)
{
    compute(warp, OP("WARPGROUP.ARRIVE", NONE));
    for (unsigned chain = 0; chain < chains; chain++)
        group_mma(warp, form->lines[0], FIRST_FREE, chain + 1 == chains);
    wait_for_groups(warp, "WARPGROUP.DEPBAR.LE", 0);
}

static void run_round(const struct form *form, struct warp *warp, unsigned chains)
{
    if (form->architecture == HOPPER) {
        run_group(form, warp, chains);
        return;
    }
    if (!form->registers) {
        for (unsigned chain = 0; chain < chains; chain++)
            block_barrier(warp);
        return;
    }
    /* Single words come from both register banks. */
    uint16_t other = OTHER_FACTOR + (form->registers == 1);
    uint16_t result = FIRST_FREE;
    for (unsigned chain = 0; chain < chains; chain++)
        for (unsigned i = 0; i < MAX_LINES && form->lines[i]; i++, result += form->registers)
            compute(warp, form->factors ? OP(form->lines[i], result, FACTOR, other, result)
                                        : OP(form->lines[i], result, result));
}

static void run(const uint64_t *value, struct warp *warp)
{
    const struct form *form = &forms[value[OPERATION]];
    unsigned chains = (unsigned)min_of(value[CHAINS], value[COUNT]);
    struct loop loop = loop_begin(warp, value[COUNT] / chains, NONE);
    do
        run_round(form, warp, chains);
    while (loop_again(warp, &loop));
    if (value[COUNT] % chains)
        run_round(form, warp, (unsigned)(value[COUNT] % chains));
}

const struct kind kind_alu = {
    "chains of one arithmetic instruction, for latency and throughput",
    {
#define X(name, ...) "|" name
        [OPERATION] = {"op", PARAMETER_WORDS, "fp32", "the instruction", .choices = "int" FORMS(X)},
#undef X
        [COUNT] = {"count", PARAMETER_COUNT, "1024", "operations for each warp",
                   .range = {1, MAX_COUNT}},
        [CHAINS] = {"chains", PARAMETER_COUNT, "1", "independent chains that share them",
                    .range = {1, 16}},
        [BLOCKS] = {BLOCKS_PARAMETER("1")},
        [BLOCK] = {BLOCK_PARAMETER("32")},
    },
    plan,
    run,
};
