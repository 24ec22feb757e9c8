#include "gpu/gang.h"

#include <stdlib.h>

void gangs_init(struct gangs *gangs, const struct config *config)
{
    gangs->of_slot = allocate(config->sm_count * MAX_WARPS, sizeof *gangs->of_slot);
}

void gangs_free(struct gangs *gangs)
{
    pool_free(&gangs->running);
    free(gangs->of_slot);
}

void gangs_archive(struct gangs *gangs, const struct config *config, struct archive *archive)
{
    if (!gangs->of_slot)
        return;
    archive_pool(archive, &gangs->running, sizeof(struct gang));
    archive_table(archive, gangs->of_slot, config->sm_count * MAX_WARPS * sizeof *gangs->of_slot);
    ARCHIVE(archive, gangs->state);
}

/* Clusters are numbered as blocks are, and so are the ranks in each: x fastest. */
static uint64_t block_at(const struct trace_kernel *kernel, uint64_t cluster, uint64_t rank)
{
    uint64_t block = 0, stride = 1;
    for (unsigned axis = 0; axis < 3; axis++) {
        uint64_t side = kernel->cluster[axis], clusters = kernel->grid[axis] / side;
        block += (cluster % clusters * side + rank % side) * stride;
        stride *= kernel->grid[axis];
        cluster /= clusters;
        rank /= side;
    }
    return block;
}

/* Each block gets an SM of its own, unless the GPU has too few: then they share evenly. */
static bool find_room(const struct gangs *gangs, const struct sm_load *loads,
                      const struct config *config, const struct gang_request *request,
                      uint16_t sms[MAX_CLUSTER_BLOCKS])
{
    uint32_t size = cluster_blocks(request->kernel), found = 0, sm = gangs->state.next_sm;
    uint64_t share = divide_up(size, config->sm_count);
    for (uint64_t tried = 0; tried < config->sm_count && found < size; tried++) {
        struct sm_load load = loads[sm];
        for (uint64_t taken = 0; taken < share && found < size &&
                                 sm_load_has_room(&load, config, request->occupancy, request->row);
             taken++) {
            sm_load_add(&load, config, request->occupancy, request->row, 0);
            sms[found++] = (uint16_t)sm;
        }
        sm = sm + 1 < config->sm_count ? sm + 1 : 0;
    }
    return found == size;
}

struct gang *gang_place(struct gangs *gangs, struct sm_load *loads, const struct config *config,
                        const struct gang_request *request, uint64_t now)
{
    struct block_cluster cluster = {};
    if (!find_room(gangs, loads, config, request, cluster.sms))
        return nullptr;
    uint32_t size = cluster_blocks(request->kernel),
             index = POOL_TAKE(&gangs->running, struct gang);
    struct gang *gang = POOL_AT(&gangs->running, struct gang, index);
    cluster.id = ++gangs->state.started;
    *gang = (struct gang){size, size, .cluster = cluster};
    gangs->state.next_sm = (uint32_t)((cluster.sms[size - 1] + 1U) % config->sm_count);

    /* They start in the same cycle, so that nothing is sent to a block that is not yet there. */
    for (uint32_t rank = 0; rank < size; rank++)
        now = max_of(now, loads[cluster.sms[rank]].next_start);
    for (uint32_t rank = 0; rank < size; rank++) {
        struct block_start *start = &gang->starts[rank];
        *start =
            sm_load_add(&loads[cluster.sms[rank]], config, request->occupancy, request->row, now);
        start->time = now;
        start->block = block_at(request->kernel, request->first_block / size, rank);
        gang->cluster.slots[rank] = (uint8_t)lowest_bit(start->warps);
        gangs->of_slot[(size_t)cluster.sms[rank] * MAX_WARPS + lowest_bit(start->warps)] = index;
    }
    return gang;
}

bool gang_end_block(struct gangs *gangs, struct sm_load *loads, const struct occupancy *occupancy,
                    uint32_t sm, uint64_t warps)
{
    uint32_t index = gangs->of_slot[(size_t)sm * MAX_WARPS + lowest_bit(warps)];
    struct gang *gang = POOL_AT(&gangs->running, struct gang, index);
    if (--gang->unfinished)
        return false;
    for (uint32_t rank = 0; rank < gang->size; rank++)
        sm_load_remove(&loads[gang->cluster.sms[rank]], occupancy, gang->starts[rank].warps);
    POOL_GIVE_BACK(&gangs->running, struct gang, index);
    return true;
}
