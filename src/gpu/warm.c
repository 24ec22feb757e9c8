#include "gpu/warm.h"

#include "config/derived.h"

#include "gpu/gpu.h"
#include "sm/operands.h"

/* In L2 capacities: how much of a long copy can still matter to the cache, and to its shadows. */
enum { CACHE_REACH = 2, SHADOW_REACH = CACHE_REACH << (CURVE_ROWS - 1 - CURVE_ACTUAL_ROW) };

static void warm(struct gpu *gpu, uint64_t address, uint8_t sectors, bool reaches_cache)
{
    const struct address_map *map = &gpu->partition_spec.slice.map;
    struct home home = address_home(map, address);
    struct memory_partition *partition = gpu->partitions[home.channel];
    if (partition)
        slice_warm(&partition->slices[divide(home.slice, map->slices_per_channel).remainder],
                   address, &home, sectors, reaches_cache);
}

void warm_with_copy(void *context, uint64_t address, uint64_t bytes)
{
    struct gpu *gpu = context;
    uint64_t capacity = derive_figures(gpu->config).l2_size;
    uint64_t granule = gpu->commons.spec.granule_bytes;
    uint64_t left = min_of(bytes, SHADOW_REACH * capacity);
    for (address += bytes - left; left;) {
        uint64_t offset = address % granule, length = min_of(left, granule - offset);
        uint64_t sectors = low_bits((unsigned)divide_up(offset + length, SECTOR_BYTES)) &
                           ~low_bits((unsigned)(offset / SECTOR_BYTES));
        warm(gpu, address - offset, (uint8_t)sectors, left <= CACHE_REACH * capacity);
        address += length;
        left -= length;
    }
}

static void warm_with_step(struct gpu *gpu, const struct trace_kernel *kernel,
                           const struct trace_instruction *instruction, struct warp_cursor *cursor)
{
    struct operands operands = operands_take(cursor, instruction);
    if (operands.transfer) {
        struct bulk_transfer transfer = operands_transfer(&operands);
        for (size_t run = 0; run < transfer.run_count; run++)
            warm_with_copy(gpu, transfer.base + (uint64_t)transfer.runs[2 * run],
                           (uint64_t)transfer.runs[2 * run + 1]);
    }
    if (!operands.access.mask ||
        space_of_access(instruction, kernel, operands.access.addresses.base) != SPACE_GLOBAL)
        return;
    struct granules granules;
    coalesce(&operands.access, gpu->commons.spec.granule_bytes, &granules);
    for (uint32_t i = 0; i < granules.count; i++)
        warm(gpu, granules.items[i].address, granule_sectors(&granules.items[i]), true);
}

static bool warm_with_block(struct gpu *gpu, uint32_t kernel, const struct trace_program *program,
                            uint64_t block, struct error *error)
{
    const struct trace_kernel *traced = trace_kernel(gpu->trace, kernel);
    struct warp_cursor cursors[MAX_WARPS];
    if (!cursors_open_block(gpu->trace, kernel, block, cursors, error))
        return false;
    bool ok = true;
    for (struct warp_cursor *cursor = cursors; cursor < cursors + traced->warps_per_block;
         cursor++) {
        while (ok && cursor->step != cursor->end) {
            warm_with_step(gpu, traced, &program->instructions[cursor->step->instruction], cursor);
            ok = cursor->step != cursor->end || cursor_next_chunk(cursor, error);
        }
        cursor_close(cursor);
    }
    return ok;
}

void warm_with_kernel(void *context, uint32_t kernel)
{
    struct gpu *gpu = context;
    struct trace_program program;
    struct error error;
    bool ok = trace_load_kernel(gpu->trace, kernel, &program, &error);
    if (ok) {
        for (uint64_t block = 0; ok && block < trace_kernel(gpu->trace, kernel)->block_count;
             block++)
            ok = warm_with_block(gpu, kernel, &program, block, &error);
        trace_unload_kernel(gpu->trace, kernel);
    }
    if (!ok)
        gpu_note_error(gpu, &error);
}

void empty_l2(void *context)
{
    struct gpu *gpu = context;
    for (uint32_t channel = 0; channel < gpu->partition_count; channel++)
        for (uint32_t i = 0; gpu->partitions[channel] && i < gpu->config->l2_slices_per_channel;
             i++)
            slice_empty(&gpu->partitions[channel]->slices[i]);
}
