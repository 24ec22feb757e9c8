/* One thread's dependent loads. The loops' own instructions hide behind them. */
#include "hopper.h"
#include "workload.h"

enum Space { GLOBAL, SHARED, CLUSTER, BULK };
constexpr int UNROLL = 32, BULK_TARGET = 128;

struct Ring {
    char *base;
    size_t pointers, stride;
    unsigned rounds;
};

__global__ void link_ring(Ring ring)
{
    for (size_t i = thread_index(); i < ring.pointers; i += gridDim.x * blockDim.x)
        *(char **)(ring.base + i * ring.stride) = ring.base + (i + 1) % ring.pointers * ring.stride;
}

template <typename Step> __device__ void walk(Ring ring, Step step)
{
#pragma unroll 1
    for (unsigned round = 0; round < ring.rounds; round++)
#pragma unroll
        for (int i = 0; i < UNROLL; i++)
            step();
}

template <bool SKIPS_L1> __global__ void chase_global(Ring ring)
{
    char *pointer = ring.base;
    walk(ring, [&] {
        if (SKIPS_L1)
            asm volatile("ld.relaxed.gpu.global.u64 %0, [%0];" : "+l"(pointer));
        else
            asm volatile("ld.global.u64 %0, [%0];" : "+l"(pointer));
    });
    keep(!pointer * 1234.5f, ring.base);
}

__global__ void chase_shared(Ring ring)
{
    uint32_t pointer = shared_address(shared_memory);
    for (unsigned i = 0, pointers = ring.pointers; i < pointers; i++)
        *(uint32_t *)(shared_memory + i * ring.stride) = pointer + (i + 1) % pointers * ring.stride;
    walk(ring, [&] { asm volatile("ld.shared.u32 %0, [%0];" : "+r"(pointer)::"memory"); });
    keep(__uint_as_float(pointer), ring.base);
}

/* Block 0 walks a ring in the shared memory of block 1. */
__global__ void chase_cluster(Ring ring)
{
    char *pointer = (char *)__cluster_map_shared_rank(shared_memory, 1);
    for (unsigned i = 0, pointers = ring.pointers; i < pointers; i++)
        *(char **)(shared_memory + i * ring.stride) = pointer + (i + 1) % pointers * ring.stride;
    cluster_barrier();
    if (blockIdx.x == 0)
        walk(ring, [&] { asm volatile("ld.u64 %0, [%0];" : "+l"(pointer)::"memory"); });
    cluster_barrier();
    keep(!pointer * 1234.5f, ring.base);
}

/* Each step copies one stride to shared memory by TMA, and waits for it. */
__global__ void chase_bulk(Ring ring)
{
    uint32_t barrier = shared_address(shared_memory);
    unsigned bytes = ring.stride, end = ring.pointers * bytes, offset = 0, parity = 0;
    mbarrier_init(barrier, 1);
    fence_for_tma();
    walk(ring, [&] {
        mbarrier_arrive_and_expect(barrier, bytes);
        asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes "
                     "[%0], [%1], %2, [%3];" ::"r"(barrier + BULK_TARGET),
                     "l"(ring.base + offset), "r"(bytes), "r"(barrier));
        offset = offset + bytes < end ? offset + bytes : 0;
        mbarrier_wait(barrier, parity);
        parity ^= 1;
    });
}

void run_chase(Workload &workload)
{
    Space space = workload.choose<Space>(
        "space", "global",
        {{"global", GLOBAL}, {"shared", SHARED}, {"cluster", CLUSTER}, {"bulk", BULK}});
    size_t footprint = workload.number("footprint", 16 << 10);
    size_t stride = workload.number("stride", 128);
    Ring ring = {(char *)workload.array(footprint), workload.tiles(footprint, stride), stride,
                 workload.tiles(workload.number("steps", 1024), UNROLL)};
    if (space == GLOBAL) {
        bool skips_l1 = workload.choose<bool>("skip_l1", "no", {{"no", false}, {"yes", true}});
        link_ring<<<1024, BLOCK>>>(ring);
        workload.launch(skips_l1 ? chase_global<true> : chase_global<false>, {1, 1}, ring);
    } else if (space == SHARED) {
        workload.launch(chase_shared, {1, 1, footprint}, ring);
    } else if (space == CLUSTER) {
        workload.launch(chase_cluster, {2, 1, footprint, 2}, ring);
    } else {
        workload.launch(chase_bulk, {1, 1, BULK_TARGET + stride}, ring);
    }
}
