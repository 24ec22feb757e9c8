/* The STREAM kernels. */
#include "device.h"
#include "workload.h"

enum Operation { READ, WRITE, COPY, TRIAD };
constexpr int ITEMS = 4;

template <Operation OPERATION, int WORDS> __device__ void stream(void *a, void *b, void *c)
{
    unsigned first = blockIdx.x * BLOCK * ITEMS + threadIdx.x;
    Vector<WORDS> x[ITEMS] = {}, y[ITEMS] = {};
    for (int item = 0; item < ITEMS; item++) {
        if (OPERATION != WRITE)
            x[item] = ((Vector<WORDS> *)a + first)[item * BLOCK];
        if (OPERATION == TRIAD)
            y[item] = ((Vector<WORDS> *)b + first)[item * BLOCK];
    }
    float total = 0;
    for (int item = 0; item < ITEMS; item++) {
        for (int i = 0; i < WORDS; i++) {
            total += x[item].word[i];
            if (OPERATION == WRITE)
                x[item].word[i] = __uint_as_float(first + i);
            if (OPERATION == TRIAD)
                x[item].word[i] += 3 * y[item].word[i];
        }
        if (OPERATION != READ)
            ((Vector<WORDS> *)c + first)[item * BLOCK] = x[item];
    }
    if (OPERATION == READ)
        keep(total, c);
}

#define KERNEL(name, operation)                                                                    \
    template <int WORDS> __global__ void name(void *a, void *b, void *c)                           \
    {                                                                                              \
        stream<operation, WORDS>(a, b, c);                                                         \
    }
KERNEL(stream_read, READ)
KERNEL(stream_write, WRITE)
KERNEL(stream_copy, COPY)
KERNEL(stream_triad, TRIAD)

template <int WORDS> static void run(Workload &workload)
{
    auto kernel =
        workload.choose<void (*)(void *, void *, void *)>("op", "copy",
                                                          {{"read", stream_read<WORDS>},
                                                           {"write", stream_write<WORDS>},
                                                           {"copy", stream_copy<WORDS>},
                                                           {"triad", stream_triad<WORDS>}});
    size_t bytes = workload.number("bytes", 4 << 20);
    workload.launch(kernel, {workload.tiles(bytes, BLOCK * ITEMS * sizeof(Vector<WORDS>))},
                    workload.array(bytes), workload.array(bytes), workload.array(bytes));
}

void run_stream(Workload &workload)
{
    workload.choose<void (*)(Workload &)>("width", "4", {{"4", run<1>}, {"16", run<4>}})(workload);
}
