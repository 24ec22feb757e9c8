/* The plain SM has 2,048 threads, 32 blocks, 65,536 registers, and 128 KiB of L1 in ways of 512
 * bytes, out of which shared memory takes 0, 32 or 96 KiB. */
#include "gpu/occupancy.h"
#include "support/plain_gpu.h"
#include "support/suite.h"

enum { KIB = 1024 };

static struct trace_kernel kernel_of(uint32_t warps, uint32_t registers, uint32_t shared_bytes)
{
    return (struct trace_kernel){.name = "greedy",
                                 .id = 7,
                                 .block_count = 1000,
                                 .warps_per_block = warps,
                                 .registers = registers,
                                 .shared_bytes = shared_bytes};
}

static struct occupancy fit(struct trace_kernel kernel, const char *const *changes)
{
    struct config config = plain_config(changes);
    struct occupancy occupancy;
    struct error error;
    assert_true(occupancy_of(&config, &kernel, &occupancy, &error));
    return occupancy;
}

static void assert_fits(struct occupancy occupancy, uint32_t blocks, enum occupancy_limit limit)
{
    assert_int_equal(occupancy.blocks_per_sm, blocks);
    assert_int_equal(occupancy.limit, limit);
}

static void assert_refused(struct trace_kernel kernel, const char *change, const char *message)
{
    struct config config = plain_config(ASSIGNING(change));
    struct occupancy occupancy;
    struct error error;
    assert_false(occupancy_of(&config, &kernel, &occupancy, &error));
    assert_int_equal(error.status, STATUS_BAD_INPUT);
    assert_contains(error.message, "kernel 7 (greedy)");
    assert_contains(error.message, message);
}

CASE(the_scarcest_resource_bounds_the_blocks)
{
    assert_fits(fit(kernel_of(1, 16, 0), nullptr), 32, LIMITED_BY_blocks);
    assert_fits(fit(kernel_of(12, 16, 0), nullptr), 5, LIMITED_BY_threads);
    assert_fits(fit(kernel_of(8, 64, 0), nullptr), 4, LIMITED_BY_registers);
    assert_fits(fit(kernel_of(8, 16, 32 * KIB), nullptr), 3, LIMITED_BY_shared_memory);
    assert_fits(fit(kernel_of(8, 16, 0), ASSIGNING("sm.count=400")), 3, LIMITED_BY_grid);
}

CASE(registers_are_allocated_in_granules)
{
    assert_fits(fit(kernel_of(8, 33, 0), nullptr), 6, LIMITED_BY_registers);
    assert_fits(fit(kernel_of(8, 33, 0), ASSIGNING("sm.register_granule=1")), 7,
                LIMITED_BY_registers);
}

CASE(the_drivers_shared_memory_counts_for_each_block)
{
    assert_fits(fit(kernel_of(8, 16, 32 * KIB), ASSIGNING("shared.reserved_per_block=1")), 2,
                LIMITED_BY_shared_memory);
}

CASE(the_l1_has_what_the_least_sufficient_carve_out_leaves)
{
    assert_int_equal(fit(kernel_of(8, 16, 0), nullptr).l1_ways, 256);
    assert_int_equal(fit(kernel_of(8, 16, 4 * KIB), nullptr).l1_ways, 192);
    assert_int_equal(fit(kernel_of(8, 16, 4 * KIB + 1), nullptr).l1_ways, 64);
    assert_int_equal(fit(kernel_of(8, 16, 9 * KIB), ASSIGNING("shared.carveouts=none")).l1_ways,
                     256);
}

CASE(a_block_that_cannot_fit_is_refused_with_its_need_and_the_limit)
{
    assert_refused(kernel_of(1, 8, 1001), "shared.size=1000",
                   "1001 bytes of shared memory for a block, but shared.size is 1000");
    assert_refused(kernel_of(2, 8, 0), "sm.threads=32",
                   "64 threads for a block, but sm.threads is 32");
    assert_refused(kernel_of(2, 9, 0), "sm.registers=1023",
                   "1024 registers for a block, but sm.registers is 1023");
}
