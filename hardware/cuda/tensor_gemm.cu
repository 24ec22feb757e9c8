/* C = A x B in half precision, with k contiguous in both A and B. Eight warps compute a tile of
 * 128 x 128, 64 x 32 each, from a ring of shared stages that cp.async fills ahead of them. */
#include "device.h"
#include "workload.h"

constexpr int TILE = 128, DEPTH = 32, STAGES = 3, FRAGMENT = 16, ROWS = 4, COLUMNS = 2,
              WARPS_ACROSS = 4;
constexpr int COPY_HALVES = 8, ROW_LANES = DEPTH / COPY_HALVES, PITCH = DEPTH + COPY_HALVES;

using Stage = __half[2][TILE][PITCH];

struct Fragments {
    uint32_t a[ROWS][4], b[COLUMNS][4];
};

__device__ static void fetch_slice(Stage &stage, const __half *a, const __half *b, int k, int depth)
{
    unsigned row = threadIdx.x / ROW_LANES, column = threadIdx.x % ROW_LANES * COPY_HALVES;
    if (depth < k)
        for (int operand = 0; operand < 2; operand++)
            for (int first = 0; first < TILE; first += BLOCK / ROW_LANES)
                asm volatile("cp.async.cg.shared.global.L2::128B [%0], [%1], 16;" ::"r"(
                                 shared_address(&stage[operand][first + row][column])),
                             "l"((operand ? b : a) + ((first + row) * k + column) + depth));
    asm volatile("cp.async.commit_group;");
}

__device__ static void load_fragment(uint32_t *words, const __half *row)
{
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(words[0]), "=r"(words[1]), "=r"(words[2]), "=r"(words[3])
                 : "r"(shared_address(row)));
}

__device__ static unsigned first_row()
{
    return threadIdx.x / WARP_LANES / WARPS_ACROSS * ROWS * FRAGMENT;
}

__device__ static unsigned first_column()
{
    return threadIdx.x / WARP_LANES % WARPS_ACROSS * COLUMNS * FRAGMENT;
}

__device__ static void load_step(Fragments &fragments, Stage &stage, int step)
{
    unsigned lane = threadIdx.x % WARP_LANES;
    for (int i = 0; i < COLUMNS; i++)
        load_fragment(fragments.b[i], &stage[1][first_column() + i * FRAGMENT + lane / 16 * 8 +
                                                lane % 8][step * FRAGMENT + (lane & 8)]);
    for (int i = 0; i < ROWS; i++)
        load_fragment(
            fragments.a[i],
            &stage[0][first_row() + i * FRAGMENT + lane % 16][step * FRAGMENT + lane / 16 * 8]);
}

__device__ static void multiply_step(float (&sums)[ROWS][COLUMNS][8], const Fragments &fragments)
{
    for (int row = 0; row < ROWS; row++)
        for (int column = 0; column < COLUMNS; column++)
            for (int half = 0; half < 2; half++)
                warp_mma(sums[row][column] + 4 * half, fragments.a[row],
                         fragments.b[column] + 2 * half);
}

__device__ static void enter_stage(Fragments &fragments, Stage &stage)
{
    asm volatile("cp.async.wait_group %0;" ::"n"(STAGES - 2));
    __syncthreads();
    load_step(fragments, stage, 0);
}

/* Neighbouring lanes trade words, so that four of them write one whole sector. */
__device__ static void store_fragment(const float *sums, __half *corner, int n)
{
    unsigned lane = threadIdx.x % WARP_LANES;
    bool is_odd = lane & 1;
    for (int half = 0; half < 2; half++) {
        uint32_t left = pack(sums[2 * half], sums[2 * half + 1]);
        uint32_t right = pack(sums[2 * half + 4], sums[2 * half + 5]);
        uint32_t traded = __shfl_xor_sync(~0u, is_odd ? left : right, 1);
        *(uint2 *)(corner + (lane / 4 + 8 * half) * n + is_odd * 8 + (lane & 2) * 2) =
            is_odd ? uint2{traded, right} : uint2{left, traded};
    }
}

__global__ void __launch_bounds__(BLOCK, 1)
    tensor_gemm(const __half *a, const __half *b, __half *c, int n, int k)
{
    Stage *stages = (Stage *)shared_memory;
    a += blockIdx.x * TILE * k;
    b += blockIdx.y * TILE * k;
    for (int slice = 0; slice < STAGES - 1; slice++)
        fetch_slice(stages[slice], a, b, k, slice * DEPTH);
    float sums[ROWS][COLUMNS][8] = {};
    Fragments first, second;
    enter_stage(first, stages[0]);
#pragma unroll 1
    for (int depth = 0, stage = 0; depth < k; depth += DEPTH) {
        load_step(second, stages[stage], 1);
        fetch_slice(stages[stage ? stage - 1 : STAGES - 1], a, b, k, depth + (STAGES - 1) * DEPTH);
        multiply_step(sums, first);
        stage = stage + 1 < STAGES ? stage + 1 : 0;
        enter_stage(first, stages[stage]);
        multiply_step(sums, second);
    }
    c += (blockIdx.x * TILE + first_row()) * n + blockIdx.y * TILE + first_column();
#pragma unroll
    for (int row = 0; row < ROWS; row++)
        for (int column = 0; column < COLUMNS; column++)
            store_fragment(sums[row][column], c + (row * n + column) * FRAGMENT, n);
}

void run_tensor_gemm(Workload &workload)
{
    size_t m = workload.number("m", 1024), n = workload.number("n", 1024);
    size_t k = workload.tiles(workload.number("k", 1024), DEPTH) * DEPTH;
    Shape shape = {
        {workload.tiles(m, TILE), workload.tiles(n, TILE)}, BLOCK, STAGES * sizeof(Stage)};
    workload.launch(tensor_gemm, shape, workload.array(m * k * sizeof(__half)),
                    workload.array(n * k * sizeof(__half)), workload.array(m * n * sizeof(__half)),
                    n, k);
}
