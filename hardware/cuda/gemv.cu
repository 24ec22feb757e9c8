/* y = W x in half precision. A warp takes a row of W. */
#include "device.h"
#include "workload.h"

constexpr int THREADS = 128, UNROLL = 4, VECTOR_HALVES = 8;

__global__ void gemv(const uint4 *__restrict__ weights, const uint4 *__restrict__ input,
                     __half *output, unsigned rounds)
{
    unsigned row = thread_index() / WARP_LANES, lane = threadIdx.x % WARP_LANES;
    weights += row * rounds * UNROLL * WARP_LANES + lane;
    input += lane;
    __half2 totals[2] = {};
#pragma unroll 1
    for (unsigned round = 0; round < rounds; round++) {
        uint4 w[UNROLL], x[UNROLL];
        for (int item = 0; item < UNROLL; item++, weights += WARP_LANES, input += WARP_LANES) {
            w[item] = *weights;
            x[item] = *input;
        }
#pragma unroll
        for (int i = 0; i < UNROLL * VECTOR_HALVES / 2; i++)
            totals[i % 2] = __hfma2(((__half2 *)w)[i], ((__half2 *)x)[i], totals[i % 2]);
    }
    float2 pair = __half22float2(totals[0] + totals[1]);
    float total = sum_across_warp(pair.x + pair.y);
    if (lane == 0)
        output[row] = total;
}

void run_gemv(Workload &workload)
{
    size_t n = workload.number("n", 4096), k = workload.number("k", 4096);
    workload.launch(gemv, {workload.tiles(n, THREADS / WARP_LANES), THREADS},
                    workload.array(n * k * sizeof(__half)), workload.array(k * sizeof(__half)),
                    workload.array(n * sizeof(__half)),
                    workload.tiles(k, UNROLL * WARP_LANES * VECTOR_HALVES));
}
