/* Hopper's clusters, mbarriers and warpgroup matrix instructions. */
#pragma once

#include "device.h"

constexpr int GROUP_THREADS = 128, GROUP_SUMS = 128, SWIZZLED_ROW_BYTES = 128;

__device__ inline void cluster_barrier()
{
    asm volatile("barrier.cluster.arrive.aligned; barrier.cluster.wait.aligned;" ::: "memory");
}

__device__ inline uint32_t address_in(unsigned rank, uint32_t address)
{
    asm("mapa.shared::cluster.u32 %0, %0, %1;" : "+r"(address) : "r"(rank));
    return address;
}

__device__ inline void mbarrier_init(uint32_t barrier, unsigned arrivals)
{
    asm volatile("mbarrier.init.shared.b64 [%0], %1;" ::"r"(barrier), "r"(arrivals) : "memory");
}

__device__ inline void mbarrier_arrive_and_expect(uint32_t barrier, unsigned bytes)
{
    asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;" ::"r"(barrier), "r"(bytes)
                 : "memory");
}

__device__ inline void mbarrier_wait(uint32_t barrier, unsigned parity)
{
    asm volatile("{ .reg .pred done; again: mbarrier.try_wait.parity.shared.b64 done, [%0], %1;"
                 "@!done bra again; }" ::"r"(barrier),
                 "r"(parity)
                 : "memory");
}

__device__ inline void fence_for_tma()
{
    asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
}

/* Describes rows of 128 bytes, swizzled in groups of eight. */
__device__ inline uint64_t operand_at(uint32_t address)
{
    return (address & 0x3ffff) >> 4 | 1ull << 16 | (8ull * SWIZZLED_ROW_BYTES >> 4) << 32 |
           1ull << 62;
}

#define TEN(n) n "0," n "1," n "2," n "3," n "4," n "5," n "6," n "7," n "8," n "9,"
#define FOUR(i) "+f"(sums[i]), "+f"(sums[i + 1]), "+f"(sums[i + 2]), "+f"(sums[i + 3])
#define SIXTEEN(i) FOUR(i), FOUR(i + 4), FOUR(i + 8), FOUR(i + 12)

/* 64 x 256 x 16, both operands from shared memory. */
__device__ inline void group_mma(float (&sums)[GROUP_SUMS], uint64_t a, uint64_t b)
{
    /* clang-format off */
    asm volatile("wgmma.mma_async.sync.aligned.m64n256k16.f32.f16.f16 {"
                 TEN("%") TEN("%1") TEN("%2") TEN("%3") TEN("%4") TEN("%5") TEN("%6") TEN("%7")
                 TEN("%8") TEN("%9") TEN("%10") TEN("%11")
                 "%120, %121, %122, %123, %124, %125, %126, %127}, %128, %129, 1, 1, 1, 0, 0;"
                 : SIXTEEN(0), SIXTEEN(16), SIXTEEN(32), SIXTEEN(48), SIXTEEN(64), SIXTEEN(80),
                   SIXTEEN(96), SIXTEEN(112)
                 : "l"(a), "l"(b));
    /* clang-format on */
}

__device__ inline void begin_group()
{
    asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
}

__device__ inline void commit_group()
{
    asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
}

template <int UNFINISHED> __device__ inline void wait_for_groups()
{
    asm volatile("wgmma.wait_group.sync.aligned %0;" ::"n"(UNFINISHED) : "memory");
}
