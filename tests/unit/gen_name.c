#include "base/numbers.h"
#include "gen/gen.h"
#include "support/generated.h"
#include "support/suite.h"

static void assert_refused(const char *name, const char *part)
{
    struct error error = {};
    assert_null(gen_open(name, &error));
    assert_int_equal(error.status, STATUS_BAD_INPUT);
    assert_contains(error.message, part);
}

static uint64_t identity_of(const char *name)
{
    struct trace *trace = open_alone(name);
    uint64_t identity = trace_identity(trace);
    trace_close(trace);
    return identity;
}

CASE(a_mistyped_name_gets_the_nearest)
{
    assert_refused("gen:strem", "did you mean 'stream'");
    assert_refused("gen:stream:byte=4", "did you mean 'bytes'");
    assert_refused("gen:gemm:kernel=4", "did you mean 'kernels'");
    assert_refused("gen:stream:op=traid", "did you mean 'triad'");
    assert_refused("gen:", "unknown workload");
    assert_refused("gen:stream+", "unknown workload");
}

CASE(a_bad_value_is_refused_with_its_key)
{
    assert_refused("gen:stream:bytes", "bytes needs a value");
    assert_refused("gen:stream:bytes=", "gen:stream: bytes: ");
    assert_refused("gen:stream:bytes=-4", "gen:stream: bytes: ");
    assert_refused("gen:stream:items=0", "items: 0 is outside 1 to 16");
    assert_refused("gen:stream:block=48", "block: 48 is not a multiple of 32");
    assert_refused("gen:stream:width=5", "4, 8, 16");
    assert_refused("gen:stream:items=1,items=2", "given twice");
    assert_refused("gen:stream:bytes=12,width=8", "multiple of width");
}

CASE(what_no_gpu_or_disk_holds_is_refused)
{
    assert_refused("gen:stream:bytes=1000TiB", "outside");
    assert_refused("gen:stream:bytes=64GiB,passes=1M", "warp instructions");
    assert_refused("gen:gemm:m=1M,n=1M,k=1M", "warp instructions");
    assert_refused("gen:alu:count=10G,kernels=100k", "warp instructions");
    assert_refused("gen:chase:space=shared,footprint=1MiB", "shared memory");
    assert_refused("gen:stream:op=triad,width=16,items=16,block=1024", "registers");
    assert_refused("gen:atomics:addresses=10G,stride=1MiB", "an array needs");
    assert_refused("gen:chase:footprint=256GiB,kernels=3,streams=3", "arrays of all");
}

CASE(spelling_leaves_the_trace_alone)
{
    uint64_t plain = identity_of("gen:stream:bytes=65536,host_copy=yes");
    assert_int_equal(identity_of("gen:Stream: BYTES = 64 KiB, host_copy=1, op=Copy,"), plain);
    assert_int_equal(identity_of("gen:stream:host_copy=true,bytes=6.5536e+4"), plain);
    assert_int_not_equal(identity_of("gen:stream:bytes=65536"), plain);
}

CASE(the_seed_decides_the_random_order)
{
    uint64_t first = identity_of("gen:gather:accesses=1k,seed=1");
    assert_int_equal(identity_of("gen:gather:accesses=1k,seed=1"), first);
    assert_int_not_equal(identity_of("gen:gather:accesses=1k,seed=2"), first);
}

CASE(copies_come_first_and_launches_take_streams_in_turn)
{
    struct error error = {};
    struct workload *workload =
        gen_open("gen:stream:op=triad,bytes=1KiB,kernels=3,streams=2,host_copy=yes+chase", &error);
    assert_non_null(workload);
    assert_int_equal(gen_command_count(workload), 2 * 2 + 3 + 1);
    for (uint32_t i = 0; i < 4; i++) {
        assert_true(gen_command(workload, i).is_copy);
        assert_int_equal(gen_command(workload, i).bytes, 1024);
        assert_true(!i || gen_command(workload, i).address > gen_command(workload, i - 1).address);
    }
    const uint64_t streams[] = {1, 2, 1, 1};
    for (uint32_t i = 0; i < COUNT_OF(streams); i++) {
        assert_int_equal(gen_command(workload, 4 + i).kernel, i);
        assert_int_equal(gen_kernel(workload, i).stream, streams[i]);
    }
    assert_string_equal(gen_kernel(workload, 3).name, "chase");
    gen_close(workload);
}
