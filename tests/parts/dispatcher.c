/* The dispatcher, over SMs on which every block takes the same time. */
#include "gpu/dispatcher.h"
#include "support/generated.h"
#include "support/plain_gpu.h"
#include "support/suite.h"
#include "support/tiny_trace.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { BLOCK_CYCLES = 100 };
#define EMPTY {""}

struct fake_gpu {
    struct dispatcher dispatcher;
    struct buffer ends;
    FILE *log;
};

static uint16_t launch_kernel(void *context, const struct kernel_facts *facts)
{
    fprintf(((struct fake_gpu *)context)->log, "%c(%" PRIu64 " ", 'A' + facts->row, facts->start);
    return (uint16_t)facts->row;
}

static void start_block(void *context, uint32_t sm, const struct block_start *start,
                        [[maybe_unused]] const struct block_cluster *cluster)
{
    struct fake_gpu *gpu = context;
    fprintf(gpu->log, "%c%u@%" PRIu64 " ", 'a' + start->launch, sm, start->time);
    *BUFFER_PUSH(&gpu->ends, struct block_end) =
        (struct block_end){.time = start->time + BLOCK_CYCLES,
                           .warps = start->warps,
                           .sm = sm,
                           .launch = start->launch};
}

static void end_kernel(void *context, uint16_t launch, uint64_t end, bool is_cut)
{
    fprintf(((struct fake_gpu *)context)->log, "%c%s%" PRIu64 " ", 'A' + launch, is_cut ? "/" : ")",
            end);
}

static void copy_to_device(void *context, [[maybe_unused]] uint64_t address, uint64_t bytes)
{
    fprintf(((struct fake_gpu *)context)->log, "copy%" PRIu64 " ", bytes);
}

static void empty_l2(void *context)
{
    fputs("flush ", ((struct fake_gpu *)context)->log);
}

/* A(7 launches kernel A at cycle 7, a1@9 starts one of its blocks on SM 1 at cycle 9, A)109 ends
 * it, and A/109 cuts it short. */
static void assert_dispatch(const char *name, const char *const *changes, const char *expected)
{
    struct config config = plain_config(changes);
    struct trace *trace = open_alone(name);
    char *log = nullptr;
    size_t size = 0;
    struct fake_gpu gpu = {.log = open_memstream(&log, &size)};
    struct dispatch_orders orders = {.gpu = &gpu,
                                     .launch_kernel = launch_kernel,
                                     .start_block = start_block,
                                     .end_kernel = end_kernel,
                                     .copy_to_device = copy_to_device,
                                     .empty_l2 = empty_l2};
    struct error error;
    assert_true(dispatcher_init(&gpu.dispatcher, &config, trace, orders, &error));
    for (uint64_t now; (now = dispatcher_next_event(&gpu.dispatcher)) != NEVER;) {
        dispatcher_run(&gpu.dispatcher, now, now + 1);
        /* Last first, as the order in which ranks tell of them must not matter. */
        for (size_t i = BUFFER_COUNT(&gpu.ends, struct block_end); i-- > 0;)
            dispatcher_note_end(&gpu.dispatcher, &BUFFER_ITEMS(&gpu.ends, struct block_end)[i]);
        gpu.ends.size = 0;
    }
    fclose(gpu.log);
    log[size - 1] = '\0';
    assert_string_equal(log, expected);
    free(log);
    buffer_free(&gpu.ends);
    dispatcher_free(&gpu.dispatcher);
    trace_close(trace);
}

CASE(blocks_go_round_the_sms_and_across_the_clusters_first)
{
    assert_dispatch(KERNEL(EMPTY, .blocks = 6), ASSIGNING("sm.count=5", "sm.per_cluster=2"),
                    "A(0 a0@0 a2@0 a4@0 a1@0 a3@0 a0@0 A)100");
}

CASE(a_finished_block_is_replaced_one_dispatch_latency_later)
{
    assert_dispatch(KERNEL(EMPTY, .blocks = 3), ASSIGNING("sm.count=2", "sm.blocks=1"),
                    "A(0 a0@0 a1@0 a0@110 A)210");
}

CASE(an_sm_starts_its_blocks_an_interval_apart)
{
    assert_dispatch(KERNEL(EMPTY, .blocks = 2), ASSIGNING("dispatch.interval=7 cycles"),
                    "A(0 a0@0 a0@7 A)107");
    assert_dispatch(KERNEL(EMPTY, .blocks = 2, .warps = 3),
                    ASSIGNING("dispatch.warp_interval=2 cycles"), "A(0 a0@0 a0@6 A)106");
}

CASE(the_launch_latency_is_part_of_each_kernel)
{
    assert_dispatch(
        KERNELS({.code = EMPTY, .blocks = 2}, {.code = EMPTY}),
        ASSIGNING("kernel.launch_latency=50 cycles", "kernel.launch_latency_per_block=3 cycles"),
        "A(0 a0@56 a0@56 A)156 B(156 b0@209 B)309");
}

CASE(what_dispatch_takes_beyond_the_launch_latency_is_in_no_kernel)
{
    assert_dispatch(KERNELS({.code = EMPTY}, {.code = EMPTY}),
                    ASSIGNING("kernel.launch_latency=4 cycles"),
                    "A(0 a0@4 A)104 B(110 b0@114 B)214");
}

CASE(streams_overlap_while_each_keeps_its_order)
{
    assert_dispatch(KERNELS({.code = EMPTY}, {.code = EMPTY}, {.code = EMPTY, .stream = 1}),
                    ASSIGNING("kernel.concurrent=8"),
                    "A(0 C(0 a0@0 c0@0 A)100 C)100 B(110 b0@110 B)210");
}

CASE(kernels_beyond_the_concurrent_limit_queue)
{
    assert_dispatch(KERNELS({.code = EMPTY, .stream = 1}, {.code = EMPTY, .stream = 2},
                            {.code = EMPTY, .stream = 3}),
                    ASSIGNING("kernel.concurrent=2"),
                    "A(0 B(0 a0@0 b0@0 A)100 B)100 C(110 c0@110 C)210");
}

CASE(kernels_that_may_not_share_an_sm_take_different_ones)
{
    assert_dispatch(KERNELS({.code = EMPTY}, {.code = EMPTY, .stream = 1, .blocks = 2}),
                    ASSIGNING("kernel.concurrent=2", "kernel.share_sms=no", "sm.count=2"),
                    "A(0 B(0 a0@0 b1@0 b1@0 A)100 B)100");
}

CASE(a_kernel_that_needs_a_larger_carve_out_waits_for_an_empty_sm)
{
    assert_dispatch(KERNELS({.code = EMPTY}, {.code = EMPTY, .stream = 1, .shared_bytes = 16}),
                    ASSIGNING("kernel.concurrent=2"), "A(0 B(0 a0@0 b0@110 A)100 B)210");
}

CASE(a_copy_waits_for_the_earlier_kernels_of_all_streams)
{
    assert_dispatch(
        KERNELS({.code = EMPTY, .copy_bytes = 8}, {.code = EMPTY, .stream = 1, .copy_bytes = 9}),
        ASSIGNING("kernel.concurrent=2"), "copy8 A(0 a0@0 A)100 copy9 B(110 b0@110 B)210");
}

CASE(the_l2_is_flushed_only_while_no_kernel_runs)
{
    assert_dispatch(KERNELS({.code = EMPTY}, {.code = EMPTY, .stream = 1}, {.code = EMPTY}),
                    ASSIGNING("kernel.concurrent=2", "kernel.flush_l2=yes"),
                    "flush A(0 B(0 a0@0 b0@0 A)100 B)100 flush C(110 c0@110 C)210");
}

CASE(the_block_limit_cuts_a_kernel_and_launches_no_other)
{
    assert_dispatch(KERNELS({.code = EMPTY}, {.code = EMPTY, .blocks = 3}, {.code = EMPTY}),
                    ASSIGNING("limit.blocks=3"), "A(0 a0@0 A)100 B(110 b0@110 b0@110 B/210");
}
