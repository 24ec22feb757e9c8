/* What several kernels share. */
#pragma once

#include <cstdint>

#include <cuda_fp16.h>

extern __shared__ __align__(1024) char shared_memory[];

__device__ inline unsigned thread_index()
{
    return blockIdx.x * blockDim.x + threadIdx.x;
}

__device__ inline uint32_t shared_address(const void *pointer)
{
    return __cvta_generic_to_shared(pointer);
}

__device__ inline uint32_t scramble(uint32_t word)
{
    word *= 0x9e3779b1;
    return (word ^ word >> 15) * 0x85ebca6b;
}

/* A store that never happens, so that the compiler keeps the work. */
__device__ inline void keep(float total, void *place)
{
    if (total == 1234.5f)
        *(float *)place = total;
}

__device__ inline float sum_across_warp(float value)
{
    for (int distance = 16; distance; distance /= 2)
        value += __shfl_xor_sync(~0u, value, distance);
    return value;
}

template <int WORDS> struct __align__(4 * WORDS) Vector {
    float word[WORDS];
};

/* Accesses that the compiler may neither drop nor merge. */
#define LOAD_16_BYTES(opcode, target, address)                                                     \
    asm volatile(opcode ".v4.f32 {%0, %1, %2, %3}, [%4];"                                          \
                 : "=f"((target).x), "=f"((target).y), "=f"((target).z), "=f"((target).w)          \
                 : "l"(address))

__device__ inline uint32_t pack(float low, float high)
{
    __half2 pair = __floats2half2_rn(low, high);
    return *(uint32_t *)&pair;
}

__device__ inline void warp_mma(float *sums, const uint32_t *a, const uint32_t *b)
{
    asm volatile("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, "
                 "{%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
                 : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
                 : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]));
}
