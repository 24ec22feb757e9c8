/* Each lane reads at random. */
#include "device.h"
#include "workload.h"

constexpr int ITEMS = 4;

__global__ void gather(float *table, unsigned elements)
{
    unsigned first = blockIdx.x * BLOCK * ITEMS + threadIdx.x;
    float total = 0;
    for (int item = 0; item < ITEMS; item++)
        total += table[__umulhi(scramble(first + item * BLOCK), elements)];
    keep(total, table);
}

void run_gather(Workload &workload)
{
    size_t footprint = workload.number("footprint", 16 << 20);
    unsigned blocks = workload.tiles(workload.number("accesses", 256 << 10), BLOCK * ITEMS);
    workload.launch(gather, {blocks}, workload.array(footprint), footprint / sizeof(float));
}
