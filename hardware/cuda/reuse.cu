/* Passes over one footprint, whose size is a power of two, in accesses of 16 bytes. */
#include "device.h"
#include "workload.h"

enum Level { L2, L1, SHARED };
constexpr int UNROLL = 8;

template <Level LEVEL> __device__ float read_round(float4 *data, unsigned mask, unsigned first)
{
    float4 values[UNROLL];
    for (int item = 0; item < UNROLL; item++) {
        unsigned element = (first + item * blockDim.x) & mask;
        if (LEVEL == L2)
            LOAD_16_BYTES("ld.relaxed.gpu.global", values[item], data + element);
        else if (LEVEL == L1)
            LOAD_16_BYTES("ld.relaxed.cta.global", values[item], data + element);
        else
            LOAD_16_BYTES("ld.volatile.shared", values[item],
                          __cvta_generic_to_shared((float4 *)shared_memory + element));
    }
    float total = 0;
    for (float4 value : values)
        total += value.x + value.y + value.z + value.w;
    return total;
}

template <bool WRITES> __global__ void reuse_l2(float4 *data, unsigned mask)
{
    unsigned first = blockIdx.x * blockDim.x * UNROLL + threadIdx.x;
    if (WRITES)
        for (int item = 0; item < UNROLL; item++)
            data[(first + item * blockDim.x) & mask] = {__uint_as_float(first), 1, 2, 3};
    else
        keep(read_round<L2>(data, mask, first), data);
}

template <Level LEVEL> __global__ void reuse_in_sm(float4 *data, unsigned mask, unsigned rounds)
{
    float total = 0;
#pragma unroll 1
    for (unsigned round = 0; round < rounds; round++)
        total += read_round<LEVEL>(data, mask, round * blockDim.x * UNROLL + threadIdx.x);
    keep(total, data);
}

void run_reuse(Workload &workload)
{
    Level level =
        workload.choose<Level>("level", "l2", {{"l2", L2}, {"l1", L1}, {"shared", SHARED}});
    size_t footprint = workload.number("footprint", 32 << 10);
    unsigned block = workload.number("block", BLOCK);
    unsigned mask = footprint / sizeof(float4) - 1;
    if (mask & (mask + 1))
        fail("reuse: the footprint must be a power of two");
    unsigned rounds =
        workload.tiles(footprint * workload.number("passes", 8), block * UNROLL * sizeof(float4));
    void *data = workload.array(footprint);
    if (level == L2) {
        bool writes = workload.choose<bool>("op", "read", {{"read", false}, {"write", true}});
        workload.launch(writes ? reuse_l2<true> : reuse_l2<false>, {rounds, block}, data, mask);
        return;
    }
    unsigned blocks = workload.number("blocks", 80);
    workload.launch(level == L1 ? reuse_in_sm<L1> : reuse_in_sm<SHARED>,
                    {blocks, block, level == SHARED ? footprint : 0}, data, mask, rounds);
}
