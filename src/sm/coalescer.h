/* Turns a warp's addresses into accesses to granules: aligned runs of up to four sectors. */
#pragma once

#include "cache/cache.h"
#include "trace/cursor.h"

/* What one instruction touches. */
struct warp_access {
    struct lane_addresses addresses;
    uint32_t mask;
    uint32_t width; /* bytes a lane, at most MAX_ACCESS_WIDTH */
};

enum { MAX_ACCESS_WIDTH = 32, WORD_BYTES = 4 };

struct granule {
    uint64_t address;
    unsigned __int128 bytes; /* a bit for each */
};

/* A local access may put each word of each lane in a granule of its own. */
struct granules {
    uint32_t count;
    struct granule items[WARP_LANES * (MAX_ACCESS_WIDTH / WORD_BYTES + 1)];
};

static inline uint64_t lane_address(const struct lane_addresses *addresses, unsigned active_lane)
{
    return addresses->base + (addresses->offsets ? (uint64_t)addresses->offsets[active_lane]
                                                 : (uint64_t)addresses->stride * active_lane);
}

static inline uint32_t granule_sector_bytes(const struct granule *granule, unsigned sector)
{
    return (uint32_t)(granule->bytes >> sector * SECTOR_BYTES);
}

static inline uint8_t granule_sectors(const struct granule *granule)
{
    unsigned sectors = 0;
    for (unsigned sector = 0; sector < GRANULE_SECTORS; sector++)
        sectors |= (unsigned)(granule_sector_bytes(granule, sector) != 0) << sector;
    return (uint8_t)sectors;
}

/* The size of a GPU's granules. */
uint32_t granule_bytes_of(const struct config *config);

/* A thread-block cluster has a window for each of its blocks, one after another. */
bool is_in_shared_window(const struct trace_kernel *kernel, uint64_t address);
/* Where a generic access goes, by its first active lane. */
enum space space_of_access(const struct trace_instruction *instruction,
                           const struct trace_kernel *kernel, uint64_t address);

/* Granules come in the order in which lanes first touch them. */
void coalesce(const struct warp_access *access, uint32_t granule_bytes, struct granules *granules);
/* For threads' private addresses, whose words are interleaved across the lanes of a warp. `warp` is
 * its slot among all of the GPU's. */
void coalesce_local(const struct warp_access *access, uint64_t warp, uint32_t granule_bytes,
                    struct granules *granules);
