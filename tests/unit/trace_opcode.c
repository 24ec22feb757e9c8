#include "base/numbers.h"
#include "support/suite.h"
#include "trace/opcode.h"

#include <string.h>

static struct trace_instruction classified(const char *opcode)
{
    struct trace_instruction instruction = {.opcode = opcode};
    opcode_classify(&instruction);
    return instruction;
}

CASE(every_mnemonic_in_the_table_is_found)
{
    static const char *const names[] = {
#define COMPUTE(name, ...) #name, #name ".X",
#define ACTS COMPUTE
#include "trace/opcodes.def"
    };
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (classified(names[i]).is_unknown)
            fail_msg("%s is out of order in the table", names[i]);
}

CASE(an_unknown_opcode_is_integer_work)
{
    static const char *const names[] = {"FROB.X", "LDGX", "FFM", "IADD3333333333333333333333333"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        struct trace_instruction instruction = classified(names[i]);
        assert_true(instruction.is_unknown);
        assert_int_equal(instruction.unit, UNIT_INT);
        assert_int_equal(instruction.action, ACTION_COMPUTE);
    }
}

CASE(widths_are_the_true_ones)
{
    static const struct {
        const char *opcode;
        unsigned width;
    } cases[] = {
        {"LDG.E", 4},
        {"LDG.E.S8", 1},
        {"STG.E.U16.SYS", 2},
        {"LDS.U.128", 16},
        {"LDS.X16", 4},
        {"ATOMG.E.ADD.F64.RN", 8},
        {"RED.E.MIN.S64", 8},
        {"REDG.E.ADD.F32x4", 16},
        {"RED.E.ADD.BF16x2", 4},
        {"LDG.E.LTC128B", 4},
        {"LDSM.16.M88.4", 16},
        {"LDG.E.ENL2.256", 32},
        {"LDGSTS.E.BYPASS.LTC128B.64", 8},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_int_equal(classified(cases[i].opcode).width, cases[i].width);
    assert_int_equal(classified("LDSM.16.MT88.2").matrices, 2);
    assert_int_equal(classified("STSM.16.M88").matrices, 1);
}

CASE(tensor_work_follows_shape_and_type)
{
    static const struct {
        const char *opcode;
        uint32_t macs, work;
    } cases[] = {
        /* A 16x16x16 wmma is 16 steps with fp32 results, or 8 with fp16. */
        {"HMMA.884.F32.F32.STEP2", 4096 / 16, 4096 / 16},
        {"HMMA.884.F16.F16.STEP1", 4096 / 8, 4096 / 8},
        {"HMMA.1688.F32", 1024, 1024},
        {"HMMA.16816.F32.BF16", 2048, 2048},
        {"HMMA.1688.F32.TF32", 1024, 2048},
        {"HMMA.SP.16832.F32", 4096, 2048},
        {"IMMA.8816.S8.S8", 1024, 512},
        {"IMMA.16864.S4.S4", 8192, 2048},
        {"DMMA.884", 256, 4096},
        {"HGMMA.64x256x16.F32", 64 * 256 * 16 / 4, 64 * 256 * 16 / 4},
        {"QGMMA.64x8x32.F32.E4M3.E4M3", 64 * 8 * 32 / 4, 64 * 8 * 32 / 8},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_int_equal(classified(cases[i].opcode).tensor_macs, cases[i].macs);
        assert_int_equal(classified(cases[i].opcode).tensor_work, cases[i].work);
    }
}

CASE(modifiers_choose_the_action)
{
    assert_int_equal(classified("BAR.SYNC.DEFER_BLOCKING").action, ACTION_BARRIER);
    assert_int_equal(classified("BAR.ARV").action, ACTION_BARRIER_ARRIVE);
    assert_int_equal(classified("WARPGROUP.ARRIVE").action, ACTION_COMPUTE);
    assert_int_equal(classified("WARPGROUP.DEPBAR.LE").action, ACTION_WAIT_MMA);
    assert_int_equal(classified("UBLKCP.S.G").action, ACTION_BULK_LOAD);
    assert_int_equal(classified("UBLKCP.G.S").action, ACTION_BULK_STORE);
    assert_int_equal(classified("UBLKCP.S.S").action, ACTION_BULK_OTHER);
    assert_int_equal(classified("SYNCS.ARRIVE.TRANS64.RED").mbarrier, MBARRIER_ARRIVE_EXPECT);
    assert_int_equal(classified("SYNCS.ARRIVE.TRANS64.RED.A1T0").mbarrier, MBARRIER_ARRIVE_ONE);
    assert_int_equal(classified("SYNCS.CCTL.IV").mbarrier, MBARRIER_OTHER);
    assert_int_equal(classified("SYNCS.PHASECHK.TRANS64").mbarrier, MBARRIER_TEST);
    assert_int_equal(classified("SYNCS.PHASECHK.TRANS64.TRYWAIT").mbarrier, MBARRIER_WAIT);
    assert_int_equal(classified("ARRIVES.LDGSTSBAR.64.TRANSCNT").mbarrier, MBARRIER_COPIES_HOLD);
    assert_true(classified("LDG.E.STRONG.GPU").skips_l1);
    assert_false(classified("LDG.E.STRONG.SM").skips_l1);
    assert_true(classified("LDG.E.STRONG.SYS").is_volatile);
}

CASE(generic_accesses_are_global_on_kepler)
{
    struct trace_instruction kepler = classified("LD.E"), maxwell = kepler;
    opcode_specialise(&kepler, &(struct trace_kernel){.binary_version = 35});
    opcode_specialise(&maxwell, &(struct trace_kernel){.binary_version = 50});
    assert_int_equal(kepler.space, SPACE_GLOBAL);
    assert_int_equal(maxwell.space, SPACE_GENERIC);
}

CASE(registers_keep_their_spacing_and_zeros_vanish)
{
    static const struct {
        const char *name;
        int number; /* -1 for no register's name */
    } cases[] = {
        {"R0", 1}, {"r254", 255}, {"UR0", 256}, {"UR62", 318}, {"R255", 0}, {"UR63", 0}, {"RZ", 0},
        {"P3", 0}, {"UPT", 0},    {"R256", -1}, {"R", -1},     {"R1x", -1}, {"4", -1},   {"", -1},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        uint16_t number = 0;
        bool is_register = register_from_name(cases[i].name, strlen(cases[i].name), &number);
        assert_int_equal(is_register ? number : -1, cases[i].number);
    }
}
