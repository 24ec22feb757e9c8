/* C = A x B in half precision, with k contiguous in both A and B. One warp fills a ring of shared
 * stages by TMA; two warpgroups multiply 64 x 256 each. A cluster shares B by multicast. */
#include <cuda.h>

#include "hopper.h"
#include "workload.h"

constexpr int TILE_M = 128, TILE_N = 256, DEPTH = 64, FRAGMENT = 16, STAGES = 4, GROUP_ROWS = 64;
constexpr int CONSUMER_THREADS = 2 * GROUP_THREADS, THREADS = GROUP_THREADS + CONSUMER_THREADS;
constexpr int A_BYTES = TILE_M * SWIZZLED_ROW_BYTES,
              STAGE_BYTES = A_BYTES + TILE_N * SWIZZLED_ROW_BYTES;
enum { FULL, EMPTY };
constexpr int FIRST_STAGE = 1024;

__device__ static uint32_t barrier_of(unsigned which, unsigned slice)
{
    return shared_address(shared_memory) + (2 * (slice % STAGES) + which) * sizeof(uint64_t);
}

__device__ static uint32_t stage_of(unsigned slice)
{
    return shared_address(shared_memory) + FIRST_STAGE + slice % STAGES * STAGE_BYTES;
}

#define LOAD_BOX "cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes"

template <int CLUSTER>
__device__ void produce(const CUtensorMap *a, const CUtensorMap *b, unsigned slices)
{
    unsigned b_row = blockIdx.x % CLUSTER * (TILE_N / CLUSTER);
#pragma unroll 1
    for (unsigned slice = 0; slice < slices; slice++) {
        uint32_t full = barrier_of(FULL, slice);
        uint32_t b_part = stage_of(slice) + A_BYTES + b_row * SWIZZLED_ROW_BYTES;
        mbarrier_wait(barrier_of(EMPTY, slice), slice / STAGES % 2 ^ 1);
        mbarrier_arrive_and_expect(full, STAGE_BYTES);
        auto load = [&](uint32_t target, const CUtensorMap *map, unsigned row, bool multicasts) {
            if (multicasts)
                asm volatile(LOAD_BOX
                             ".multicast::cluster [%0], [%1, {%2, %3}], [%4], %5;" ::"r"(target),
                             "l"(map), "r"(slice * DEPTH), "r"(row), "r"(full),
                             "h"((uint16_t)((1 << CLUSTER) - 1)));
            else
                asm volatile(LOAD_BOX " [%0], [%1, {%2, %3}], [%4];" ::"r"(target), "l"(map),
                             "r"(slice * DEPTH), "r"(row), "r"(full));
        };
        load(stage_of(slice), a, blockIdx.x * TILE_M, false);
        load(b_part, b, blockIdx.y * TILE_N + b_row, CLUSTER > 1);
    }
}

template <int CLUSTER> __device__ void release_stage(unsigned slice)
{
    unsigned lane = threadIdx.x % WARP_LANES;
    if (lane < CLUSTER)
        asm volatile("mbarrier.arrive.shared::cluster.b64 _, [%0];" ::"r"(
            address_in(lane, barrier_of(EMPTY, slice))));
}

/* One slice's products stay in flight while the next slice's are issued. */
template <int CLUSTER> __device__ void consume(float (&sums)[GROUP_SUMS], unsigned slices)
{
    /* Without these two, the compiler waits after each product. */
    __builtin_assume(slices > 0);
    unsigned group = __shfl_sync(~0u, threadIdx.x / GROUP_THREADS - 1, 0);
    unsigned a_offset = group * GROUP_ROWS * SWIZZLED_ROW_BYTES;
#pragma unroll 1
    for (unsigned slice = 0; slice < slices; slice++) {
        mbarrier_wait(barrier_of(FULL, slice), slice / STAGES % 2);
        begin_group();
#pragma unroll
        for (int byte = 0; byte < SWIZZLED_ROW_BYTES; byte += FRAGMENT * sizeof(__half))
            group_mma(sums, operand_at(stage_of(slice) + a_offset + byte),
                      operand_at(stage_of(slice) + A_BYTES + byte));
        commit_group();
        wait_for_groups<1>();
        if (slice > 0)
            release_stage<CLUSTER>(slice - 1);
    }
    wait_for_groups<0>();
    release_stage<CLUSTER>(slices - 1);
}

/* The results pass through the stages' memory, as swizzled boxes that TMA stores. */
__device__ static void write_result(const float (&sums)[GROUP_SUMS], const CUtensorMap *c)
{
    unsigned lane = threadIdx.x % WARP_LANES;
    unsigned row = (threadIdx.x - GROUP_THREADS) / WARP_LANES * FRAGMENT + lane % FRAGMENT;
    asm volatile("bar.sync 1, %0;" ::"n"(CONSUMER_THREADS) : "memory");
#pragma unroll
    for (int column = 0; column < TILE_N; column += FRAGMENT) {
        const float *part = sums + column / 2;
        unsigned chunk = (column % DEPTH / 8 + lane / FRAGMENT) ^ row % 8;
        asm volatile(
            "stmatrix.sync.aligned.m8n8.x4.shared.b16 [%0], {%1, %2, %3, %4};" ::"r"(
                stage_of(0) + column / DEPTH * A_BYTES + row * SWIZZLED_ROW_BYTES + chunk * 16),
            "r"(pack(part[0], part[1])), "r"(pack(part[2], part[3])), "r"(pack(part[4], part[5])),
            "r"(pack(part[6], part[7])));
    }
    fence_for_tma();
    asm volatile("bar.sync 2, %0;" ::"n"(CONSUMER_THREADS) : "memory");
    if (threadIdx.x != GROUP_THREADS)
        return;
    for (int box = 0; box < TILE_N / DEPTH; box++)
        asm volatile(
            "cp.async.bulk.tensor.2d.global.shared::cta.bulk_group [%0, {%1, %2}], [%3];" ::"l"(c),
            "r"(blockIdx.y * TILE_N + box * DEPTH), "r"(blockIdx.x * TILE_M),
            "r"(stage_of(0) + box * A_BYTES));
    asm volatile("cp.async.bulk.commit_group; cp.async.bulk.wait_group 0;" ::: "memory");
}

template <int CLUSTER>
__global__ void __launch_bounds__(THREADS, 1)
    hopper_gemm(const __grid_constant__ CUtensorMap a, const __grid_constant__ CUtensorMap b,
                const __grid_constant__ CUtensorMap c, unsigned slices)
{
    if (threadIdx.x == 0) {
        for (int stage = 0; stage < STAGES; stage++) {
            mbarrier_init(barrier_of(FULL, stage), 1);
            mbarrier_init(barrier_of(EMPTY, stage), CONSUMER_THREADS / WARP_LANES * CLUSTER);
        }
        fence_for_tma();
    }
    __syncwarp();
    if (CLUSTER > 1)
        cluster_barrier();
    else
        __syncthreads();

    if (threadIdx.x >= GROUP_THREADS) {
        float sums[GROUP_SUMS] = {};
        consume<CLUSTER>(sums, slices);
        write_result(sums, &c);
    } else if (threadIdx.x == 0) {
        produce<CLUSTER>(&a, &b, slices);
    }
    /* No block may leave while others still arrive at its barriers. */
    __syncwarp();
    if (CLUSTER > 1)
        cluster_barrier();
}

static CUtensorMap new_matrix(Workload &workload, size_t rows, size_t columns, unsigned box_rows)
{
    cuuint64_t size[] = {columns, rows}, pitch = columns * sizeof(__half);
    cuuint32_t box[] = {DEPTH, box_rows}, steps[] = {1, 1};
    CUtensorMap map;
    if (cuTensorMapEncodeTiled(&map, CU_TENSOR_MAP_DATA_TYPE_FLOAT16, 2,
                               workload.array(rows * pitch), size, &pitch, box, steps,
                               CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_128B,
                               CU_TENSOR_MAP_L2_PROMOTION_NONE, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE))
        fail("hopper_gemm: the driver refused a tensor map");
    return map;
}

template <int CLUSTER> static void run(Workload &workload)
{
    size_t m = workload.number("m", 1024), n = workload.number("n", 1024);
    size_t k = workload.number("k", 1024);
    unsigned tile_n = workload.choose<unsigned>("tile_n", "128", {{"256", TILE_N}});
    Shape shape = {{workload.tiles(m, TILE_M), workload.tiles(n, tile_n)},
                   THREADS,
                   FIRST_STAGE + STAGES * STAGE_BYTES,
                   CLUSTER};
    workload.launch(hopper_gemm<CLUSTER>, shape, new_matrix(workload, m, k, TILE_M),
                    new_matrix(workload, n, k, TILE_N / CLUSTER),
                    new_matrix(workload, m, n, TILE_M), workload.tiles(k, DEPTH));
}

void run_hopper_gemm(Workload &workload)
{
    workload.choose<void (*)(Workload &)>("cluster", "2", {{"1", run<1>}, {"2", run<2>}})(workload);
}
