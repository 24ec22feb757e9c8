#include "base/memory.h"
#include "support/random_case.h"
#include "support/tiny_trace.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { MOST_KERNELS = 5, REGISTERS = 6 };
constexpr uint64_t GLOBAL_DATA = 0x7f0000000000;

static const char *const GENERATED[] = {
    "stream:op=triad,bytes=12KiB,items=2,host_copy=yes",
    "reuse:footprint=4KiB,passes=3,op=update,order=random",
    "gather:footprint=64KiB,accesses=512,block=64",
    "atomics:threads=700,addresses=37,returns=yes,items=2",
    "reduction:bytes=16KiB,items=2",
    "stencil:nx=70,ny=12",
    "gemm:m=40,n=64,k=16,tile=32",
    "chase:space=local,steps=20",
    "banks:op=atomic,accesses=32,ways=3",
};

static const struct access_form {
    const char *opcode;
    bool has_result;
    uint64_t base;
} ACCESSES[] = {
    {"LDG.E", true, GLOBAL_DATA},
    {"LDG.E.128", true, GLOBAL_DATA},
    {"LDG.E.U8", true, GLOBAL_DATA},
    {"LDG.E.64.STRONG.GPU", true, GLOBAL_DATA},
    {"STG.E", false, GLOBAL_DATA},
    {"STG.E.128", false, GLOBAL_DATA},
    {"STG.E.U16.STRONG.SYS", false, GLOBAL_DATA},
    {"ATOMG.E.ADD", true, GLOBAL_DATA},
    {"RED.E.ADD", false, GLOBAL_DATA},
    {"LDGSTS.E.128", false, GLOBAL_DATA},
    {"LDGSTS.E.BYPASS.128", false, GLOBAL_DATA},
    {"TEX", true, GLOBAL_DATA},
    {"LDL", true, LOCAL_WINDOW},
    {"STL.64", false, LOCAL_WINDOW},
    {"LDS.128", true, 0},
    {"LDSM.16.M88.2", true, 0},
    {"STS", false, 0},
    {"ATOMS.ADD", true, 0},
    {"LDC", true, 0},
    {"LD.E", true, GLOBAL_DATA},
    {"LD.E", true, SHARED_WINDOW},
    {"ST.E", false, LOCAL_WINDOW},
};

static void write_addresses(FILE *code, struct dice *dice, uint64_t base, uint32_t mask)
{
    static const uint64_t spans[] = {256, 4 << 10, 64 << 10};
    static const unsigned strides[] = {0, 4, 4, 4, 16, 36, 128};
    uint64_t span = ONE_OF(dice, spans), alignment = one_in(dice, 4) ? 1 : 128;
    bool is_list = one_in(dice, 6);
    fprintf(code, " %d", !is_list);
    for (unsigned count = is_list ? count_bits(mask) : 1; count; count--)
        fprintf(code, " 0x%" PRIx64, base + roll(dice, span) / alignment * alignment);
    if (!is_list)
        fprintf(code, " %u", ONE_OF(dice, strides));
}

static void write_instruction(FILE *code, struct dice *dice)
{
    static const char *const arithmetic[] = {"IADD3", "IMAD", "FFMA",           "DADD", "MUFU.RCP",
                                             "SHFL",  "BRA",  "HMMA.16816.F32", "I2F",  "NOVEL"};
    /* Barrier 0 of the whole block excuses the warps that have ended, so no order of these hangs.
     */
    static const char *const waits[] = {"BAR.SYNC 0 0 0",  "BAR.SYNC 0 0 0",  "MEMBAR.SC.GPU 0 0 0",
                                        "LDGDEPBAR 0 0 0", "DEPBAR.LE 0 0 0", "DEPBAR.LE 0 0 1"};
    uint32_t mask = one_in(dice, 20) ? 0 : roll_lanes(dice);
    unsigned result = (unsigned)roll(dice, REGISTERS), source = (unsigned)roll(dice, REGISTERS);
    fprintf(code, "%08x ", mask);
    if (one_in(dice, 6)) {
        fprintf(code, "0 %s\n", ONE_OF(dice, waits));
    } else if (one_in(dice, 3)) {
        fprintf(code, "1 R%u %s 2 R%u R%u 0 0\n", result, ONE_OF(dice, arithmetic), source,
                source + 2);
    } else {
        const struct access_form *form = &ONE_OF(dice, ACCESSES);
        fprintf(code, "1 R%u %s 1 R%u 4", form->has_result ? result : 255, form->opcode, source);
        write_addresses(code, dice, form->base, mask);
        fputs(" 0\n", code);
    }
}

static char *random_code(struct dice *dice)
{
    char *text = nullptr;
    size_t size = 0;
    FILE *code = open_memstream(&text, &size);
    for (uint64_t count = roll(dice, 12); count; count--)
        write_instruction(code, dice);
    fclose(code);
    return text;
}

static struct tiny_kernel random_kernel(struct dice *dice)
{
    static const unsigned shared_sizes[] = {0, 0, 3000, 40000};
    struct tiny_kernel kernel = {.copy_address = GLOBAL_DATA + roll(dice, 4096)};
    kernel.copy_bytes = one_in(dice, 4) ? roll(dice, 70000) : 0;
    kernel.repeats = 1 + (unsigned)roll(dice, 2);
    kernel.blocks = 1 + (unsigned)roll(dice, 9);
    kernel.warps = 1 + (unsigned)roll(dice, 4);
    kernel.shared_bytes = ONE_OF(dice, shared_sizes);
    kernel.registers = (unsigned)roll(dice, 255);
    kernel.stream = (unsigned)roll(dice, 3);
    for (uint64_t i = 1 + roll(dice, MOST_CODES); i-- > 0;)
        kernel.code[i] = random_code(dice);
    return kernel;
}

static char *random_text_trace(struct dice *dice, bool writes_files)
{
    struct tiny_kernel kernels[MOST_KERNELS];
    size_t count = 1 + roll(dice, MOST_KERNELS);
    for (size_t i = 0; i < count; i++)
        kernels[i] = random_kernel(dice);
    if (writes_files)
        write_tiny_trace(kernels, count);
    for (size_t i = 0; i < count * MOST_CODES; i++)
        free((char *)kernels[i / MOST_CODES].code[i % MOST_CODES]);
    return format_text("%s", TINY_TRACE);
}

char *random_workload(struct dice *dice, bool writes_files)
{
    if (!one_in(dice, 4))
        return random_text_trace(dice, writes_files);
    const char *first = ONE_OF(dice, GENERATED), *second = ONE_OF(dice, GENERATED);
    return format_text("gen:%s,kernels=2,streams=2+%s", first, second);
}
