/* Hopper's clusters, mbarriers, bulk copies and warpgroup matrix instructions. */
#pragma once

#include "gen/idiom.h"

enum { WARPGROUP_THREADS = 128, MBARRIER_BYTES = 8, MAX_BOX_ROWS = 256 };

/* In a cluster, a shared address carries its block's rank, even in that block itself. */
static inline uint64_t cluster_address(uint64_t rank, uint64_t offset)
{
    return rank << 24 | offset;
}

/* As cluster.sync() compiles: the warp's earlier stores are seen by all after it. */
void cluster_barrier(struct warp *warp);
/* The same without the fence. */
void relaxed_cluster_barrier(struct warp *warp);

/* Lane 0 alone makes these three. */
void mbarrier_init(struct warp *warp, uint64_t address, uint32_t arrivals);
void mbarrier_arrive_and_expect(struct warp *warp, uint64_t address, uint32_t bytes);
void mbarrier_arrive(struct warp *warp, uint64_t address);
/* Spins until the last phase of this parity is complete. On a new barrier, parity 1 passes. */
void mbarrier_wait(struct warp *warp, uint64_t address, unsigned parity);

struct box {
    uint64_t row, byte; /* its corner in the matrix */
    uint32_t rows, row_bytes;
};

/* A TMA transfer by lane 0. What lies outside the matrix is counted but not moved. */
void bulk_copy(struct warp *warp, const char *opcode, const struct matrix *matrix, struct box box,
               uint64_t mbarrier, uint16_t multicast);

void group_mma(struct warp *warp, const char *opcode, uint16_t sums, bool commits);
