/* What each workload does, against the arithmetic of its algorithm. */
#include "base/memory.h"
#include "base/numbers.h"
#include "support/generated.h"
#include "support/suite.h"

#include <stdlib.h>
#include <string.h>

enum { WORD = 4, BANKS = 32, MAX_PCS = 4096 };

struct tally {
    uint64_t steps, flops, tensor_macs, shared_accesses, conflicts, atomic_lanes;
    uint64_t bytes[2], distinct_bytes[2]; /* of global memory: read, written */
    struct buffer words[2];
    const struct trace_instruction *at_pc[MAX_PCS];
};

static void touch(struct tally *tally, bool writes, uint64_t address, uint64_t bytes)
{
    tally->bytes[writes] += bytes;
    for (uint64_t done = 0; done < bytes; done += WORD)
        *BUFFER_PUSH(&tally->words[writes], uint64_t) = (address + done) / WORD;
}

/* A pass serves 128 bytes' worth of lanes; distinct words of one bank take a pass each. */
static uint64_t extra_passes(const struct seen_step *step)
{
    unsigned group = BANKS * WORD / step->instruction->width;
    uint64_t extra = 0;
    for (unsigned first = 0; first < step->address_count; first += group) {
        uint64_t in_bank[BANKS] = {}, most = 0;
        for (unsigned i = first; i < min_of(first + group, step->address_count); i++) {
            bool is_new = true;
            for (unsigned j = first; j < i; j++)
                is_new &= step->addresses[j] != step->addresses[i];
            most = max_of(most, in_bank[step->addresses[i] / WORD % BANKS] += is_new);
        }
        extra += most - 1;
    }
    return extra;
}

/* What holds for every step of every workload. */
static void check_step(const struct seen_step *step, struct tally *tally)
{
    const struct trace_instruction *instruction = step->instruction;
    assert_false(instruction->is_unknown);
    assert_in_range(instruction->pc / 16, 0, MAX_PCS - 1);
    const struct trace_instruction **known = &tally->at_pc[instruction->pc / 16];
    assert_true(!*known || *known == instruction);
    *known = instruction;
    if (instruction->destination < FIRST_UNIFORM_REGISTER)
        assert_in_range(instruction->destination, 0, step->kernel->registers);
    for (unsigned i = 0; i < step->address_count; i++) {
        assert_int_equal(step->addresses[i] % instruction->width, 0);
        if (instruction->space == SPACE_SHARED)
            assert_in_range(step->addresses[i] % (1 << 24) + instruction->width, 1,
                            step->kernel->shared_bytes);
    }
}

static void add_step(const struct seen_step *step, void *context)
{
    struct tally *tally = context;
    const struct trace_instruction *instruction = step->instruction;
    enum action action = instruction->action;
    if (action == ACTION_MARKER)
        return;
    check_step(step, tally);
    tally->steps++;
    if (!step->mask)
        return;
    tally->flops += instruction->lane_flops * count_bits(step->mask);
    tally->tensor_macs += instruction->tensor_macs;
    if (instruction->space == SPACE_SHARED && step->address_count) {
        tally->shared_accesses++;
        tally->conflicts += extra_passes(step);
    }
    if (action == ACTION_ATOMIC || action == ACTION_REDUCE)
        tally->atomic_lanes += step->address_count;
    for (unsigned i = 0; instruction->space == SPACE_GLOBAL && i < step->address_count; i++)
        touch(tally, action != ACTION_LOAD && action != ACTION_COPY, step->addresses[i],
              instruction->width);
    for (size_t i = 0; instruction->has_transfer && i < step->transfer.run_count; i++)
        touch(tally, action == ACTION_BULK_STORE, step->transfer.base + step->transfer.runs[2 * i],
              step->transfer.runs[2 * i + 1]);
}

static int compare_words(const void *a, const void *b)
{
    return (*(const uint64_t *)a > *(const uint64_t *)b) -
           (*(const uint64_t *)a < *(const uint64_t *)b);
}

static struct tally tally_of(const char *name)
{
    struct tally tally = {};
    visit_steps(name, add_step, &tally);
    for (unsigned side = 0; side < 2; side++) {
        uint64_t *words = BUFFER_ITEMS(&tally.words[side], uint64_t);
        size_t count = BUFFER_COUNT(&tally.words[side], uint64_t);
        if (count)
            qsort(words, count, sizeof *words, compare_words);
        for (size_t i = 0; i < count; i++)
            tally.distinct_bytes[side] += !i || words[i] != words[i - 1] ? WORD : 0;
        buffer_free(&tally.words[side]);
    }
    return tally;
}

static struct tally assert_traffic(const char *name, uint64_t read, uint64_t distinct_read,
                                   uint64_t written, uint64_t distinct_written)
{
    struct tally tally = tally_of(name);
    assert_int_equal(tally.bytes[0], read);
    assert_int_equal(tally.distinct_bytes[0], distinct_read);
    assert_int_equal(tally.bytes[1], written);
    assert_int_equal(tally.distinct_bytes[1], distinct_written);
    return tally;
}

CASE(a_stream_of_any_shape_moves_each_byte_once_a_pass)
{
    const char *const operations[] = {"read", "write", "copy", "triad"};
    const uint64_t inputs[] = {1, 0, 1, 2}, outputs[] = {0, 1, 1, 1};
    for (uint64_t seed = 1; seed <= 40; seed++) {
        uint64_t random = scramble(seed);
        unsigned op = seed % 4, width = 4U << (random % 3), passes = 1 + (random >> 8) % 3;
        unsigned bytes = width * (1 + (random >> 16) % 1500);
        char *name = format_text("gen:stream:op=%s,width=%u,passes=%u,bytes=%u,block=%u,items=%u",
                                 operations[op], width, passes, bytes,
                                 32 * (unsigned)(1 + (random >> 32) % 7),
                                 (unsigned)(1 + (random >> 40) % 16));
        assert_traffic(name, inputs[op] * passes * bytes, inputs[op] * bytes,
                       outputs[op] * passes * bytes, outputs[op] * bytes);
        free(name);
    }
}

CASE(a_gemm_reads_each_input_once_for_each_tile_that_needs_it)
{
    for (unsigned tile = 32; tile <= 128; tile *= 2) {
        char *name = format_text("gen:gemm:m=200,n=132,k=36,tile=%u", tile);
        uint64_t down = divide_up(200, tile), across = divide_up(132, tile);
        struct tally tally = assert_traffic(name, (across * 200 + down * 132) * 36 * 4,
                                            (200 + 132) * 36 * 4, 200 * 132 * 4, 200 * 132 * 4);
        assert_int_equal(tally.flops, 2 * down * tile * across * tile * 48);
        free(name);
    }
}

CASE(a_stencil_reads_the_neighbours_that_exist)
{
    uint64_t neighbours = 2 * (20 * (51 + 50) + 52 * (19 + 18));
    assert_traffic("gen:stencil:nx=52,ny=20,radius=2", (52 * 20 + neighbours) * 4, 52 * 20 * 4,
                   52 * 20 * 4, 52 * 20 * 4);
}

CASE(a_gather_covers_its_footprint_evenly)
{
    assert_traffic("gen:gather:footprint=1KiB,accesses=5001,width=8", 5001 * 8, 1024, 0, 0);
    /* n draws among n elements reach 1 - 1/e of them. */
    struct tally tally = tally_of("gen:gather:footprint=40000,accesses=10000");
    assert_in_range(tally.distinct_bytes[0] / 4, 6200, 6450);
}

static void check_chase(const struct seen_step *step, void *context)
{
    uint64_t *loads = context;
    if (!step->address_count)
        return;
    assert_int_equal(step->mask, 1);
    assert_true(step->instruction->skips_l1);
    assert_int_equal(step->instruction->destination, step->instruction->sources[0]);
    assert_int_equal(step->addresses[0] % (1 << 20), (*loads)++ % 3 * 256);
}

CASE(a_chase_is_dependent_loads_and_nothing_else)
{
    uint64_t loads = 0;
    visit_steps("gen:chase:footprint=768,stride=256,steps=10,skip_l1=yes", check_chase, &loads);
    assert_int_equal(loads, 10);
    assert_int_equal(tally_of("gen:chase:space=local,steps=100").steps, 100 + 2);
    assert_int_equal(tally_of("gen:chase:space=shared,steps=100").shared_accesses, 100);
}

CASE(a_bulk_chase_copies_one_stride_a_step)
{
    assert_traffic("gen:chase:space=bulk,footprint=3KiB,stride=1KiB,steps=7", 7 * 1024, 3 * 1024, 0,
                   0);
}

CASE(banks_give_the_conflicts_asked_for)
{
    static const struct {
        const char *name;
        uint64_t accesses, conflicts;
    } cases[] = {
        {"gen:banks", 8192, 253952},
        {"gen:banks:stride=33", 8192, 0},
        {"gen:banks:stride=0", 8192, 0},
        {"gen:banks:stride=1,width=16", 8192, 0},
        {"gen:banks:op=store,ways=5,accesses=1001,blocks=3", 1001, 4 * 1001},
        {"gen:banks:op=atomic,stride=2,accesses=7", 7, 7},
        {"gen:banks:ways=3,width=16,accesses=100", 100, 100 * 4 * 2},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct tally tally = tally_of(cases[i].name);
        assert_int_equal(tally.shared_accesses, cases[i].accesses);
        assert_int_equal(tally.conflicts, cases[i].conflicts);
    }
}

CASE(atomics_and_reductions_add_once_for_each_thread_or_block)
{
    assert_traffic("gen:atomics:threads=1000,addresses=7,stride=64,items=3", 0, 0, 3000 * 4, 7 * 4);
    struct tally tally = assert_traffic("gen:reduction:bytes=40000,items=7", 40000, 40000, 24, 4);
    assert_int_equal(tally.atomic_lanes, 6); /* 10,000 elements, 1,792 a block */
}

CASE(alu_issues_exactly_its_count)
{
    assert_int_equal(tally_of("gen:alu:count=1001,chains=8,blocks=2").steps, 2 * (1001 + 1));
    assert_int_equal(tally_of("gen:alu:op=hmma884,count=10,chains=16").tensor_macs, 10 * 1024);
    assert_int_equal(tally_of("gen:alu:op=hmma1688,count=10").tensor_macs, 10 * 16 * 8 * 8);
    assert_int_equal(tally_of("gen:alu:op=hmma16816,count=10").tensor_macs, 10 * 16 * 8 * 16);
    assert_int_equal(tally_of("gen:alu:op=hgmma,count=10,chains=4,block=128").tensor_macs,
                     10 * 64 * 256 * 16);
}

CASE(reuse_makes_whole_passes)
{
    assert_traffic("gen:reuse:footprint=37KiB,passes=3,op=update", 3 * 37 * 1024, 37 * 1024,
                   3 * 37 * 1024, 37 * 1024);
    assert_traffic("gen:reuse:level=l1,footprint=5KiB,passes=9,blocks=2", 2 * 9 * 5120, 5120, 0, 0);
    assert_traffic("gen:reuse:footprint=2KiB,passes=50,order=random", 50 * 2048, 2048, 0, 0);
    struct tally tally = tally_of("gen:reuse:level=shared,footprint=8KiB,passes=5,blocks=1");
    assert_int_equal(tally.shared_accesses, 5 * 8192 / 512);
    assert_int_equal(tally.conflicts, 0);
}

CASE(tensor_gemms_do_every_product_without_bank_conflicts)
{
    uint64_t a = 200 * 192 * 2, b = 256 * 192 * 2, c = 200 * 256 * 2;
    struct tally tally =
        assert_traffic("gen:tensor_gemm:m=200,n=256,k=192", 2 * a + 2 * b, a + b, c, c);
    assert_int_equal(tally.tensor_macs, 256 * 256 * 192);
    assert_int_equal(tally.conflicts, 0);
    /* The two blocks of a cluster read B once between them. */
    tally = assert_traffic("gen:hopper_gemm:m=200,n=256,k=192", 2 * a + b, a + b, c, c);
    assert_int_equal(tally.tensor_macs, 256 * 256 * 192);
    assert_int_equal(tally.conflicts, 0);
    assert_traffic("gen:hopper_gemm:m=200,n=256,k=192,cluster=1,tile_n=256", a + 2 * b, a + b, c,
                   c);
}

CASE(a_gemv_reads_the_vector_for_each_row)
{
    struct tally tally = tally_of("gen:gemv:n=10,k=1400");
    assert_int_equal(tally.bytes[0], 2 * 10 * 2800);
    assert_int_equal(tally.distinct_bytes[0], 11 * 2800);
    assert_int_equal(tally.bytes[1], 10 * 2);
}

CASE(causal_attention_skips_the_tiles_above_the_diagonal)
{
    uint64_t tile = 64 * 128 * 2, array = tile * 3 * 2, pair_macs = 2 * 64 * 64 * 128;
    struct tally tally = assert_traffic("gen:attention:sequence=192,heads=2,head_dim=128",
                                        array + tile * 2 * 9 * 2, 3 * array, array, array);
    assert_int_equal(tally.tensor_macs, pair_macs * 2 * 9);
    assert_int_equal(tally.conflicts, 0);
    tally = tally_of("gen:attention:sequence=192,heads=2,head_dim=128,causal=yes");
    assert_int_equal(tally.tensor_macs, pair_macs * 2 * 6);
}

static void check_remote(const struct seen_step *step, void *context)
{
    if (step->instruction->space != SPACE_GENERIC)
        return;
    ++*(uint64_t *)context;
    assert_int_equal((step->addresses[0] - step->kernel->shared_base) >> 24, (step->block + 1) % 3);
}

CASE(a_cluster_reads_from_the_next_block)
{
    uint64_t loads = 0;
    visit_steps("gen:cluster:clusters=2,size=3,rounds=5,block=64", check_remote, &loads);
    assert_int_equal(loads, 6 * 2 * 5);
    assert_traffic("gen:cluster:clusters=2,size=3,block=64,op=async", 1536, 1536, 1536, 1536);
}

static void check_cluster_chase(const struct seen_step *step, void *context)
{
    uint64_t *loads = context;
    if (step->instruction->space != SPACE_GENERIC)
        return;
    assert_int_equal(step->block, 0);
    assert_int_equal(step->addresses[0] - step->kernel->shared_base,
                     (1 << 24) + (*loads)++ % 4 * 128);
}

CASE(a_cluster_chase_walks_the_ring_of_the_other_block)
{
    uint64_t loads = 0;
    visit_steps("gen:chase:space=cluster,footprint=512,steps=9", check_cluster_chase, &loads);
    assert_int_equal(loads, 9);
}

static void count_barriers(const struct seen_step *step, void *context)
{
    enum action action = step->instruction->action;
    *(uint64_t *)context += action == ACTION_BARRIER || action == ACTION_CLUSTER_WAIT;
}

CASE(barrier_benchmarks_meet_as_often_as_asked)
{
    uint64_t in_blocks = 0, in_clusters = 0;
    visit_steps("gen:alu:op=barrier,count=11,chains=4,block=96", count_barriers, &in_blocks);
    assert_int_equal(in_blocks, 3 * 11);
    const char *meeting = "gen:cluster:op=meet,clusters=1,size=3,rounds=5,block=64";
    visit_steps(meeting, count_barriers, &in_clusters);
    assert_int_equal(in_clusters, 6 * (1 + 5 + 1));
    assert_int_equal(tally_of(meeting).shared_accesses, 0);
}
