#include "gpu/sm_load.h"

bool sm_load_has_room(const struct sm_load *load, const struct config *config,
                      const struct occupancy *kernel, uint32_t row)
{
    if (!load->blocks)
        return true;
    return (config->kernel_share_sms || load->row == row) && load->blocks < config->sm_blocks &&
           count_bits(load->warps) + kernel->warps <= config->sm_threads / WARP_LANES &&
           load->registers + kernel->registers <= config->sm_registers &&
           load->shared_bytes + kernel->shared_bytes <= load->shared_capacity;
}

struct block_start sm_load_add(struct sm_load *load, const struct config *config,
                               const struct occupancy *kernel, uint32_t row, uint64_t now)
{
    struct block_start start = {.time = max_of(now, load->next_start)};
    if (!load->blocks) {
        start.empties_l1 =
            load->l1_ways != kernel->l1_ways || (config->kernel_flush_l1 && load->row != row);
        start.l1_ways = load->l1_ways = kernel->l1_ways;
        load->shared_capacity = kernel->shared_capacity;
        load->row = row;
    }
    for (uint32_t warp = 0; warp < kernel->warps; warp++)
        start.warps |= bit_at(lowest_bit(~(load->warps | start.warps)));
    load->warps |= start.warps;
    load->blocks++;
    load->registers += kernel->registers;
    load->shared_bytes += kernel->shared_bytes;
    load->next_start = start.time + max_of(config->dispatch_interval,
                                           kernel->warps * config->dispatch_warp_interval);
    return start;
}

void sm_load_remove(struct sm_load *load, const struct occupancy *kernel, uint64_t warps)
{
    load->warps &= ~warps;
    load->blocks--;
    load->registers -= kernel->registers;
    load->shared_bytes -= kernel->shared_bytes;
}
