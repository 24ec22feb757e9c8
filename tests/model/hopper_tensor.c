/* Matrix loads and products. A sub-core does 512 fp16 multiply-adds a cycle. */
#include "support/hopper_lines.h"
#include "support/suite.h"

#define AWAIT_GROUPS(allowed) ALL " 0 WARPGROUP.DEPBAR.LE 0 0 " #allowed " 0 Val \n"
#define MMA(commits) GROUP_MMA("64x128x16", commits)

enum { MMA_CYCLES = 16 * 128 * 16 / 512, PAUSE_CYCLES = HOPPER_SLOW + PLAIN_ALU };

static struct totals run_warp(const char *code, const char *const *changes)
{
    return totals_of(KERNEL({code}, .cluster = 1), changes);
}

static uint64_t cycles_of_warp(const char *code)
{
    return run_warp(code, PLAIN_HOPPER).cycles;
}

CASE(a_matrix_load_takes_a_pass_for_each_matrix)
{
    assert_int_equal(cycles_of_warp(ACCESS(ALL, R4, "LDSM.16.M88", "1 0x0 16")), PLAIN_SHARED);
    assert_int_equal(cycles_of_warp(ACCESS(ALL, R4, "LDSM.16.M88.2", "1 0x0 16")),
                     PLAIN_SHARED + 1);
    assert_int_equal(cycles_of_warp(ACCESS(ALL, R4, "LDSM.16.MT88.4", "1 0x0 16")),
                     PLAIN_SHARED + 3);
}

CASE(the_rows_of_a_matrix_conflict_unless_they_are_padded)
{
    struct totals totals = run_warp(ACCESS(ALL, R4, "LDSM.16.M88.4", "1 0x0 128"), PLAIN_HOPPER);
    assert_int_equal(totals.sm[SM_SHARED_BANK_CONFLICTS], 4 * 7);
    totals = run_warp(ACCESS(ALL, R4, "LDSM.16.M88.4", "1 0x0 144"), PLAIN_HOPPER);
    assert_int_equal(totals.sm[SM_SHARED_BANK_CONFLICTS], 0);
}

CASE(a_products_interval_follows_its_type)
{
#define PRODUCT(opcode) OP(opcode, R255, R0)
    static const struct {
        const char *code;
        unsigned interval;
    } products[] = {{PRODUCT("HMMA.1688.F32"), 2},      {PRODUCT("HMMA.16816.F32.BF16"), 4},
                    {PRODUCT("HMMA.1688.F32.TF32"), 4}, {PRODUCT("HMMA.SP.16832.F32"), 4},
                    {PRODUCT("IMMA.16832.S8.S8"), 4},   {PRODUCT("DMMA.884"), 8}};
    for (size_t i = 0; i < COUNT_OF(products); i++) {
        uint64_t one = cycles_of(KERNEL({products[i].code}), PLAIN_HOPPER);
        assert_int_equal(cycles_of(KERNEL({products[i].code}, .repeats = 2), PLAIN_HOPPER),
                         one + products[i].interval);
    }
}

CASE(a_wide_group_product_takes_half_a_cycle_for_each_column)
{
    assert_int_equal(cycles_of_warp(GROUP_MMA("64x64x16", 1)), 32 + HOPPER_TENSOR);
    assert_int_equal(cycles_of_warp(GROUP_MMA("64x256x16", 1)), 128 + HOPPER_TENSOR);
}

CASE(a_narrow_one_is_bound_by_its_operands_in_shared_memory)
{
    assert_int_equal(cycles_of_warp(GROUP_MMA("64x8x16", 1)), (64 + 8) * 32 / 128 + HOPPER_TENSOR);
}

CASE(an_operand_in_registers_lifts_that_bound)
{
    assert_int_equal(cycles_of_warp(ALL " 1 R24 HGMMA.64x8x16.F32 3 R8 UR4 R24 1 0 0 0 NoVal \n"),
                     8 / 2 + HOPPER_TENSOR);
}

CASE(products_into_one_accumulator_follow_each_other_without_a_gap)
{
    assert_int_equal(cycles_of_warp(MMA(0) MMA(0) MMA(1) AWAIT_GROUPS(0) PAUSE),
                     3 * MMA_CYCLES + HOPPER_TENSOR + PAUSE_CYCLES);
}

CASE(a_warp_works_on_while_its_products_run)
{
    assert_int_equal(cycles_of_warp(MMA(1) PAUSE AWAIT_GROUPS(0)), 1 + AFTER_PAUSE + PLAIN_ALU);
}

CASE(a_wait_leaves_as_many_groups_of_products_unfinished_as_it_names)
{
    assert_int_equal(cycles_of_warp(MMA(0) MMA(1) MMA(1) AWAIT_GROUPS(1) PAUSE),
                     2 * MMA_CYCLES + HOPPER_TENSOR + PAUSE_CYCLES);
}

CASE(a_full_queue_of_products_stalls_the_warp)
{
    struct totals totals = run_warp(MMA(0) MMA(0) MMA(0) MMA(1), HOPPER("tensor.group_queue=2"));
    /* The fourth could issue in cycle 3, and has room after the second has begun. */
    assert_int_equal(totals.sm[SM_STALL_PIPE], MMA_CYCLES + 1 - 3);
}

CASE(two_warpgroups_share_the_tensor_pipes)
{
    struct totals totals = totals_of(KERNEL({MMA(1)}, .warps = 8, .cluster = 1), PLAIN_HOPPER);
    assert_int_equal(totals.cycles, 2 * MMA_CYCLES + HOPPER_TENSOR);
    assert_int_equal(totals.gpu[GPU_TENSOR_FLOPS], 2 * 2 * 64 * 128 * 16);
}
