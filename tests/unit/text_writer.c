#include "trace/text_writer.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "support/config_files.h"
#include "support/generated.h"
#include "support/suite.h"

#include <stdlib.h>

static void assert_round_trip(const char *name, size_t number)
{
    struct error error = {};
    char *folder = format_text("text-%zu", number);
    struct trace *original = open_alone(name);
    assert_true(trace_write_text(original, folder, number % 2, &error));
    struct trace *text = open_alone(folder);
    if (trace_identity(text) != trace_identity(original))
        fail_msg("%s changes when written as text", name);
    trace_close(text);
    trace_close(original);
    free(folder);
}

CASE(every_workload_keeps_its_identity_as_text)
{
    static const char *const names[] = {
        "gen:stream:op=triad,bytes=10004,kernels=3,streams=2,host_copy=yes",
        "gen:gemm:m=70,n=33,k=20,tile=32+stencil:nx=40,ny=9,kernels=2",
        "gen:gather:accesses=1000,footprint=200GiB+atomics:threads=100,addresses=5,returns=yes",
        "gen:chase:steps=20000+chase:space=local+chase:space=shared",
        "gen:banks:accesses=100,ways=3,op=atomic+reuse:passes=1,order=random,op=update",
        "gen:reduction:bytes=20000+gemv:n=5,k=300+alu:op=hmma884,count=9",
        "gen:alu:op=hgmma,count=5,chains=2,block=128",
        "gen:tensor_gemm:m=100,n=50,k=70+attention:sequence=70,heads=1,causal=yes",
        "gen:hopper_gemm:m=129,n=200,k=400,cluster=4,stages=2",
        "gen:hopper_gemm:m=1,n=1,k=1,cluster=1+hopper_gemm:m=128,n=128,k=64",
        "gen:cluster:clusters=2,rounds=2+cluster:clusters=1,op=store+cluster:clusters=1,op=async",
    };
    for (size_t i = 0; i < COUNT_OF(names); i++)
        assert_round_trip(names[i], i);
}

CASE(what_only_recorded_traces_hold_is_kept)
{
    write_config_file("kernel-7.traceg",
                      "-kernel name = f(int, float)\n-kernel id = 7\n-grid dim = (1,3,1)\n"
                      "-block dim = (64,1,1)\n-shmem = 0\n-nregs = 8\n-binary version = 90\n"
                      "-accelsim tracer version = 6\n-enable lineinfo = 1\n#traces\n"
                      "#BEGIN_TB\nthread block = 0,2,0\nwarp = 0\ninsts = 0\nwarp = 1\ninsts = 5\n"
                      "12 0000 00000015 1 R2 LDG.E 2 R255 R4 4 2 0x1000 -8 -8 0 0 NoVal\n"
                      "12 0010 00000000 1 R2 LDG.E 1 R4 4 1 0x0 0 0 0 NoVal\n"
                      "13 0020 ffffffff 1 R3 BAR.SYNC 0 0 64 0 Val 1 00000005\n"
                      "14 0030 ffffffff 0 DEPBAR.LE 1 UR4 0 2 0 NoVal\n"
                      "15 0040 ffffffff 0 EXIT 0 0 0 0 NoVal\n#END_TB\n");
    assert_round_trip("kernel-7.traceg", 100);
}
