/* Shared-memory loads that all have one pattern of lanes. */
#include "device.h"
#include "workload.h"

constexpr int UNROLL = 8;

template <bool IS_WIDE> __global__ void banks(void *data, unsigned lane_bytes, unsigned rounds)
{
    uint64_t address = shared_address(shared_memory) + threadIdx.x % WARP_LANES * lane_bytes;
    float total = 0;
#pragma unroll 1
    for (unsigned round = 0; round < rounds; round++) {
        float4 values[UNROLL];
        for (float4 &value : values) {
            if (IS_WIDE)
                LOAD_16_BYTES("ld.volatile.shared", value, address);
            else
                asm volatile("ld.volatile.shared.f32 %0, [%1];" : "=f"(value.x) : "l"(address));
        }
        for (float4 value : values)
            total += value.x;
    }
    keep(total, data);
}

void run_banks(Workload &workload)
{
    unsigned width = workload.choose<unsigned>("width", "4", {{"4", 4}, {"16", 16}});
    unsigned lane_bytes = workload.number("stride", 32) * width;
    unsigned block = workload.number("block", BLOCK);
    unsigned rounds =
        workload.tiles(workload.number("accesses", 8192), block / WARP_LANES * UNROLL);
    workload.launch(width == 16 ? banks<true> : banks<false>,
                    {1, block, WARP_LANES * lane_bytes + width}, workload.array(4), lane_bytes,
                    rounds);
}
