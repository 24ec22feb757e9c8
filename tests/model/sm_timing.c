/* The SM's pipelines, through whole runs of a few instructions on the plain GPU. A kernel starts at
 * cycle 0 and lasts until its last result. */
#include "support/model_run.h"
#include "support/suite.h"

#include <stdio.h>
#include <stdlib.h>

#define FADD(result, source) OP("FADD", result, source)
#define FOUR_INDEPENDENT FADD(R1, R0) FADD(R2, R0) FADD(R3, R0) FADD(R4, R0)
#define BARRIER BARE("BAR.SYNC", 0 0)
#define SLOW OP("MUFU.RCP", R1, R0) FADD(R2, R1)
#define SLOW_SFU "sfu.latency=100 cycles"

CASE(a_dependent_instruction_issues_exactly_one_latency_later)
{
    struct totals totals = totals_of(KERNEL({FADD(R1, R1)}, .repeats = 10), nullptr);
    assert_int_equal(totals.cycles, 10 * PLAIN_ALU);
    assert_int_equal(totals.sm[SM_STALL_DEPENDENCY], 9 * (PLAIN_ALU - 1));
}

CASE(a_latency_of_any_length_is_kept)
{
    static const unsigned latencies[] = {1, 62, 63, 64, 65, 127, 128, 1000};
    const char *trace = KERNEL({FADD(R1, R1)}, .repeats = 3);
    for (size_t i = 0; i < COUNT_OF(latencies); i++) {
        char change[64];
        snprintf(change, sizeof change, "fp32.latency=%u cycles", latencies[i]);
        assert_int_equal(cycles_of(trace, ASSIGNING(change)), 3 * latencies[i]);
    }
}

CASE(each_unit_has_its_own_latency_and_interval)
{
#define UNIT(name, opcode)                                                                         \
    {                                                                                              \
        #name ".latency=37 cycles", #name ".interval=5 cycles",                                    \
            OP(opcode, R1, R0) OP(opcode, R2, R0) OP(opcode, R3, R2)                               \
    }
    static const char *const units[][3] = {
        UNIT(int, "IADD3"),    UNIT(imad, "IMAD"),        UNIT(fp32, "FFMA"),
        UNIT(fp16, "HFMA2"),   UNIT(fp64, "DADD"),        UNIT(sfu, "MUFU.EX2"),
        UNIT(convert, "I2F"),  UNIT(shuffle, "SHFL.IDX"), UNIT(tensor, "HMMA"),
        UNIT(uniform, "UMOV"), UNIT(branch, "BMOV.32"),   UNIT(constant, "LDC"),
        UNIT(texture, "TEX")};
#undef UNIT
    for (size_t i = 0; i < COUNT_OF(units); i++)
        assert_int_equal(cycles_of(KERNEL({units[i][2]}), ASSIGNING(units[i][0], units[i][1])),
                         5 + 2 * 37);
}

CASE(independent_instructions_issue_an_interval_apart)
{
    const char *trace = KERNEL({FOUR_INDEPENDENT});
    assert_int_equal(cycles_of(trace, nullptr), 3 + PLAIN_ALU);
    struct totals totals = totals_of(trace, ASSIGNING("fp32.interval=3 cycles"));
    assert_int_equal(totals.cycles, 3 * 3 + PLAIN_ALU);
    assert_int_equal(totals.sm[SM_STALL_PIPE], 3 * 2);
    assert_int_equal(totals.gpu[GPU_BUSY_fp32], 4 * 3);
}

CASE(a_write_waits_for_an_earlier_write_of_its_register)
{
    assert_int_equal(cycles_of(KERNEL({OP("MUFU.RCP", R1, R0) FADD(R1, R0)}), ASSIGNING(SLOW_SFU)),
                     100 + PLAIN_ALU);
}

CASE(the_zero_register_makes_no_dependence)
{
    assert_int_equal(cycles_of(KERNEL({FADD(R255, R255)}, .repeats = 4), nullptr), 3 + PLAIN_ALU);
}

CASE(a_matrix_instructions_interval_follows_its_shape)
{
    const char *const *tensor = ASSIGNING("tensor.macs_per_cycle=128");
    uint64_t one = cycles_of(KERNEL({OP("HMMA.16816.F32", R255, R0)}), tensor);
    assert_int_equal(cycles_of(KERNEL({OP("HMMA.16816.F32", R255, R0)}, .repeats = 3), tensor),
                     one + 2 * (16 * 8 * 16 / 128));
}

CASE(warps_hide_each_others_latency_and_sub_cores_issue_side_by_side)
{
    const char *trace = KERNEL({FADD(R1, R1)}, .repeats = 10, .warps = 4);
    assert_int_equal(cycles_of(trace, nullptr), 39 + PLAIN_ALU);
    assert_int_equal(cycles_of(trace, ASSIGNING("sm.sub_cores=4")), 10 * PLAIN_ALU);
}

static uint64_t cycles_of_ten_more(const char *code)
{
    const char *const *one_read = ASSIGNING("sm.register_banks=4", "sm.register_bank_reads=1");
    return cycles_of(KERNEL({code}, .repeats = 20), one_read) -
           cycles_of(KERNEL({code}, .repeats = 10), one_read);
}

CASE(operands_in_one_register_bank_are_read_one_after_another)
{
    assert_int_equal(cycles_of_ten_more(OP3("FFMA", R255, R0, R1, R2)), 10);
    assert_int_equal(cycles_of_ten_more(OP3("FFMA", R255, R4, R4, R4)), 10);
    assert_int_equal(cycles_of_ten_more(OP3("FFMA", R255, R0, R4, R8)), 30);
}

CASE(a_branch_delays_the_next_instruction)
{
    struct totals totals =
        totals_of(KERNEL({BARE("BRA", 0) FADD(R1, R0)}), ASSIGNING("sm.branch_stall=9 cycles"));
    assert_int_equal(totals.cycles, 9 + PLAIN_ALU);
    assert_int_equal(totals.sm[SM_STALL_FETCH], 8);
}

static uint64_t dual_issues_of(const char *code)
{
    return totals_of(KERNEL({code}), ASSIGNING("sm.issue_width=2")).sm[SM_DUAL_ISSUES];
}

CASE(two_instructions_issue_together_only_if_independent_and_on_different_pipes)
{
    const char *trace = KERNEL({FADD(R255, R0) OP("IADD3", R255, R0)}, .repeats = 6);
    assert_int_equal(cycles_of(trace, nullptr), 11 + PLAIN_ALU);
    assert_int_equal(cycles_of(trace, ASSIGNING("sm.issue_width=2")), 5 + PLAIN_ALU);
    assert_int_equal(dual_issues_of(FADD(R1, R0) OP("IADD3", R2, R0)), 1);
    assert_int_equal(dual_issues_of(FADD(R1, R0) OP("IADD3", R2, R1)), 0);
    assert_int_equal(dual_issues_of(FADD(R1, R0) FADD(R2, R0)), 0);
}

/* With a sub-core each, the slow warp's FADD issues at cycle 100 and its barrier at 101. */
#define TWO_SUB_CORES SLOW_SFU, "sm.sub_cores=2", "sm.barrier_latency=7 cycles"

CASE(a_barrier_holds_a_warp_until_the_last_has_arrived)
{
    struct totals totals = totals_of(KERNEL({BARRIER FADD(R3, R0), SLOW BARRIER}, .warps = 2),
                                     ASSIGNING(TWO_SUB_CORES));
    assert_int_equal(totals.cycles, 101 + 7 + PLAIN_ALU);
    assert_int_equal(totals.sm[SM_STALL_BARRIER], 101 + 7 - 1);
}

CASE(a_warp_that_ends_is_excused_from_the_barrier)
{
    const char *trace = KERNEL({BARRIER FADD(R3, R0), SLOW BARE("EXIT", 0)}, .warps = 2);
    assert_int_equal(cycles_of(trace, ASSIGNING(TWO_SUB_CORES)), 101 + 7 + PLAIN_ALU);
}

CASE(a_barrier_concerns_only_its_own_block)
{
    const char *trace = KERNEL({BARRIER FADD(R3, R0), SLOW}, .blocks = 2);
    assert_int_equal(totals_of(trace, ASSIGNING(TWO_SUB_CORES)).sm[SM_STALL_BARRIER], 7 - 1);
}

CASE(a_named_barrier_waits_only_for_its_count_and_an_arrival_never_waits)
{
    const char *trace = KERNEL({BARE("BAR.SYNC", 1 64) FADD(R3, R0),
                                FADD(R3, R0) FADD(R3, R3) BARE("BAR.ARV", 1 64) FADD(R4, R0), SLOW},
                               .warps = 3);
    struct totals totals = totals_of(trace, ASSIGNING(TWO_SUB_CORES, "sm.sub_cores=4"));
    assert_int_equal(totals.sm[SM_STALL_BARRIER], PLAIN_ALU + 1 + 7 - 1);
}

CASE(occupancy_counts_each_warp_from_its_start_to_its_end)
{
    struct totals totals =
        totals_of(KERNEL({FADD(R1, R0), SLOW}, .warps = 2), ASSIGNING(TWO_SUB_CORES));
    assert_int_equal(totals.sm[SM_ACTIVE_CYCLES], 100 + PLAIN_ALU);
    assert_int_equal(totals.sm[SM_WARP_CYCLES], 100 + 2 * PLAIN_ALU);
}

CASE(a_stall_is_charged_to_the_instruction_that_waited)
{
    struct results *results = run_plain(KERNEL({SLOW FADD(R3, R0)}), ASSIGNING(SLOW_SFU));
    size_t count;
    struct error error;
    struct results_instruction *instructions =
        results_read_instructions(results, (struct kernel_set){&(uint32_t){}, 1}, &count, &error);
    assert_int_equal(count, 3);
    for (size_t i = 0; i < count; i++)
        assert_int_equal(instructions[i].counters[INSTRUCTION_STALL_DEPENDENCY],
                         instructions[i].pc == 0x10 ? 99 : 0);
    free(instructions);
    results_free(results);
}
