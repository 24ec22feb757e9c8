/* Sums floats: in each thread, then each warp, then each block, then by one atomic a block. */
#include "device.h"
#include "workload.h"

constexpr int ITEMS = 8, UNROLL = 4;

__global__ void reduction(const float *input, float *result, unsigned rounds)
{
    __shared__ float totals[WARP_LANES];
    input += blockIdx.x * BLOCK * ITEMS + threadIdx.x;
    float total = 0;
#pragma unroll 1
    for (unsigned round = 0; round < rounds; round++, input += UNROLL * BLOCK)
        for (int item = 0; item < UNROLL; item++)
            total += input[item * BLOCK];
    total = sum_across_warp(total);
    if (threadIdx.x % WARP_LANES == 0)
        totals[threadIdx.x / WARP_LANES] = total;
    __syncthreads();
    if (threadIdx.x >= WARP_LANES)
        return;
    total = sum_across_warp(threadIdx.x < BLOCK / WARP_LANES ? totals[threadIdx.x] : 0);
    if (threadIdx.x == 0)
        atomicAdd(result, total);
}

void run_reduction(Workload &workload)
{
    size_t bytes = workload.number("bytes", 4 << 20);
    workload.launch(reduction, {workload.tiles(bytes, BLOCK * ITEMS * sizeof(float))},
                    workload.array(bytes), workload.array(sizeof(float)), ITEMS / UNROLL);
}
