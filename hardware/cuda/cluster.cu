/* The blocks of a cluster pass a tile around a ring, through distributed shared memory. */
#include "hopper.h"
#include "workload.h"

enum Operation { LOAD, STORE, ASYNC, MEET };
constexpr int SIZE = 4, FIRST_TILE = 128;

template <Operation OPERATION> __device__ float exchange(float word, unsigned next, unsigned round)
{
    if (OPERATION == MEET) {
        asm volatile("barrier.cluster.arrive.relaxed.aligned; barrier.cluster.wait.aligned;");
        return word;
    }
    uint32_t barrier = shared_address(shared_memory);
    float *own = (float *)(shared_memory + FIRST_TILE) + round % 2 * blockDim.x + threadIdx.x;
    float *remote = (float *)__cluster_map_shared_rank(own, next);
    if (OPERATION == ASYNC) {
        if (threadIdx.x == 0)
            mbarrier_arrive_and_expect(barrier, blockDim.x * sizeof(float));
        asm volatile(
            "st.async.shared::cluster.mbarrier::complete_tx::bytes.f32 [%0], %1, [%2];" ::"r"(
                address_in(next, shared_address(own))),
            "f"(word), "r"(address_in(next, barrier)));
        mbarrier_wait(barrier, round % 2);
    } else {
        *(OPERATION == LOAD ? own : remote) = word;
    }
    cluster_barrier();
    return *(OPERATION == LOAD ? remote : own);
}

template <Operation OPERATION>
__global__ void __cluster_dims__(SIZE, 1, 1)
    cluster(const float *input, float *output, unsigned rounds)
{
    float word = input[thread_index()];
    unsigned next = (blockIdx.x + 1) % SIZE;
    if (OPERATION == ASYNC && threadIdx.x == 0)
        mbarrier_init(shared_address(shared_memory), 1);
    cluster_barrier();
#pragma unroll 1
    for (unsigned round = 0; round < rounds; round++)
        word = exchange<OPERATION>(word, next, round) + 1;
    output[thread_index()] = word;
    cluster_barrier();
}

void run_cluster(Workload &workload)
{
    auto kernel =
        workload.choose<void (*)(const float *, float *, unsigned)>("op", "load",
                                                                    {{"load", cluster<LOAD>},
                                                                     {"store", cluster<STORE>},
                                                                     {"async", cluster<ASYNC>},
                                                                     {"meet", cluster<MEET>}});
    unsigned block = workload.number("block", BLOCK);
    unsigned blocks = workload.number("clusters", 16) * SIZE;
    size_t tile_bytes = block * sizeof(float);
    workload.launch(kernel, {blocks, block, FIRST_TILE + 2 * tile_bytes, SIZE},
                    workload.array(blocks * tile_bytes), workload.array(blocks * tile_bytes),
                    workload.number("rounds", 16));
}
