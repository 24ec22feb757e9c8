#include "sm/coalescer.h"

/* Each generic window spans 16 MiB. */
constexpr uint64_t WINDOW_BYTES = UINT64_C(1) << 24;

/* Local memory lies above all traced addresses. Each warp has a window for each lane, and an odd
 * number of lines more, so that warps do not meet in the same sets. */
constexpr uint64_t LOCAL_MEMORY = UINT64_C(1) << 60;
constexpr uint64_t LOCAL_BYTES_PER_WARP =
    WARP_LANES * WINDOW_BYTES + UINT64_C(37) * WARP_LANES * WORD_BYTES;

uint32_t granule_bytes_of(const struct config *config)
{
    return (uint32_t)min_of((uint64_t)GRANULE_SECTORS * SECTOR_BYTES,
                            min_of(config->l1_line, config->l2_line));
}

bool is_in_shared_window(const struct trace_kernel *kernel, uint64_t address)
{
    return address - kernel->shared_base < WINDOW_BYTES * cluster_blocks(kernel) &&
           address - kernel->local_base >= WINDOW_BYTES;
}

enum space space_of_access(const struct trace_instruction *instruction,
                           const struct trace_kernel *kernel, uint64_t address)
{
    if (instruction->space != SPACE_GENERIC)
        return instruction->space;
    if (!kernel->shared_base || !kernel->local_base || is_in_shared_window(kernel, address))
        return SPACE_SHARED;
    return address - kernel->local_base < WINDOW_BYTES ? SPACE_LOCAL : SPACE_GLOBAL;
}

struct collector {
    struct granules *granules;
    uint64_t highest; /* a granule above this one is new, which spares most searches */
    uint32_t granule_bytes;
};

static inline struct granule *granule_at(struct collector *collector, uint64_t address)
{
    struct granules *granules = collector->granules;
    if (address <= collector->highest)
        for (uint32_t i = granules->count; i-- > 0;)
            if (granules->items[i].address == address)
                return &granules->items[i];
    collector->highest = max_of(collector->highest, address);
    granules->items[granules->count] = (struct granule){.address = address};
    return &granules->items[granules->count++];
}

static inline void collect(struct collector *collector, uint64_t address, uint64_t bytes)
{
    while (bytes) {
        uint64_t offset = address & (collector->granule_bytes - 1);
        uint64_t length = min_of(bytes, collector->granule_bytes - offset);
        granule_at(collector, address - offset)->bytes |= (~(unsigned __int128)0 >> (128 - length))
                                                          << offset;
        address += length;
        bytes -= length;
    }
}

void coalesce(const struct warp_access *access, uint32_t granule_bytes, struct granules *granules)
{
    const struct lane_addresses *addresses = &access->addresses;
    struct collector collector = {.granules = granules, .granule_bytes = granule_bytes};
    unsigned lanes = count_bits(access->mask);
    granules->count = 0;
    if (!addresses->offsets && (uint64_t)addresses->stride <= access->width) {
        collect(&collector, addresses->base,
                (lanes - 1) * (uint64_t)addresses->stride + access->width);
        return;
    }
    /* Lanes that continue one another are collected as one run. */
    uint64_t start = lane_address(addresses, 0), length = access->width;
    for (unsigned lane = 1; lane < lanes; lane++) {
        uint64_t address = lane_address(addresses, lane);
        if (address - start > length) {
            collect(&collector, start, length);
            start = address;
            length = 0;
        }
        length = max_of(length, address - start + access->width);
    }
    collect(&collector, start, length);
}

void coalesce_local(const struct warp_access *access, uint64_t warp, uint32_t granule_bytes,
                    struct granules *granules)
{
    struct collector collector = {.granules = granules, .granule_bytes = granule_bytes};
    uint64_t base = LOCAL_MEMORY + warp * LOCAL_BYTES_PER_WARP;
    unsigned active_lane = 0;
    granules->count = 0;
    FOR_EACH_BIT (lane, access->mask) {
        uint64_t offset = lane_address(&access->addresses, active_lane++) % WINDOW_BYTES;
        for (uint64_t end = offset + access->width; offset < end;) {
            uint64_t word = offset / WORD_BYTES, next = min_of(end, (word + 1) * WORD_BYTES);
            collect(&collector,
                    base + (word * WARP_LANES + lane) * WORD_BYTES + offset % WORD_BYTES,
                    next - offset);
            offset = next;
        }
    }
}
