/* Thread t adds to counter t modulo their number, which is a power of two. */
#include "device.h"
#include "workload.h"

template <bool RETURNS>
__global__ void atomics(char *counters, unsigned mask, unsigned stride, unsigned items)
{
    unsigned *counter = (unsigned *)(counters + (thread_index() & mask) * stride);
    unsigned total = threadIdx.x;
#pragma unroll 1
    for (unsigned item = 0; item < items; item++) {
        unsigned old = atomicAdd(counter, total);
        if (RETURNS)
            total = old;
    }
}

void run_atomics(Workload &workload)
{
    unsigned addresses = workload.number("addresses", 1);
    if (addresses & (addresses - 1))
        fail("atomics: addresses must be a power of two");
    unsigned stride = workload.number("stride", 4);
    unsigned block = workload.number("block", BLOCK);
    unsigned blocks = workload.tiles(workload.number("threads", 64 << 10), block);
    bool returns = workload.choose<bool>("returns", "no", {{"no", false}, {"yes", true}});
    workload.launch(returns ? atomics<true> : atomics<false>, {blocks, block},
                    workload.array((size_t)addresses * stride), addresses - 1, stride,
                    workload.number("items", 1));
}
