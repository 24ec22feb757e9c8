#include "gpu/occupancy.h"

#include "sm/sm.h"

#include <inttypes.h>

/* The least carve-out that holds so many bytes. A valid config has one for any that fit. */
static uint64_t carveout_for(const struct size_list *carveouts, uint64_t bytes)
{
    uint64_t i = 0;
    while (i + 1 < carveouts->count && carveouts->bytes[i] < bytes)
        i++;
    return carveouts->bytes[i];
}

bool occupancy_of(const struct config *config, const struct trace_kernel *kernel,
                  struct occupancy *occupancy, struct error *error)
{
    uint64_t threads = (uint64_t)kernel->warps_per_block * WARP_LANES;
    uint64_t registers = threads * round_up(kernel->registers, config->sm_register_granule);
    uint64_t shared = kernel->shared_bytes + config->shared_reserved_per_block;
    const struct {
        uint64_t need, supply;
        const char *what, *key;
    } resources[] = {
        [LIMITED_BY_threads] = {threads, config->sm_threads, "threads", "sm.threads"},
        [LIMITED_BY_blocks] = {1, config->sm_blocks, "block", "sm.blocks"},
        [LIMITED_BY_registers] = {registers, config->sm_registers, "registers", "sm.registers"},
        [LIMITED_BY_shared_memory] = {shared, config->shared_size, "bytes of shared memory",
                                      "shared.size"},
        [LIMITED_BY_grid] = {1, divide_up(kernel->block_count, config->sm_count), "", ""},
    };
    *occupancy = (struct occupancy){(uint32_t)kernel->warps_per_block, (uint32_t)registers,
                                    (uint32_t)shared, .blocks_per_sm = UINT32_MAX};
    for (unsigned i = 0; i < COUNT_OF(resources); i++) {
        if (resources[i].need > resources[i].supply)
            return bad_input(error,
                             "kernel %" PRIu64 " (%.200s) needs %" PRIu64 " %s for a block, but %s "
                             "is %" PRIu64,
                             kernel->id, kernel->name, resources[i].need, resources[i].what,
                             resources[i].key, resources[i].supply);
        if (i == LIMITED_BY_grid &&
            occupancy->blocks_per_sm * config->sm_count < cluster_blocks(kernel))
            return bad_input(error,
                             "kernel %" PRIu64 " (%.200s) needs the %u blocks of a cluster "
                             "resident together, but sm.count is %" PRIu64
                             " and %s lets an SM hold %u",
                             kernel->id, kernel->name, cluster_blocks(kernel), config->sm_count,
                             resources[occupancy->limit].key, occupancy->blocks_per_sm);
        if (resources[i].need &&
            /* NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult): need is not 0 */
            resources[i].supply / resources[i].need < occupancy->blocks_per_sm) {
            occupancy->blocks_per_sm = (uint32_t)(resources[i].supply / resources[i].need);
            occupancy->limit = (enum occupancy_limit)i;
        }
    }
    uint64_t carveout = 0;
    occupancy->shared_capacity = (uint32_t)config->shared_size;
    if (config->shared_carveouts.count) {
        carveout = carveout_for(&config->shared_carveouts, shared * occupancy->blocks_per_sm);
        occupancy->shared_capacity = (uint32_t)min_of(carveout, config->shared_size);
    }
    occupancy->l1_ways = l1_ways_beside(config, carveout);
    return true;
}
