/* C = A x B in single precision. A block of 16 x 16 threads computes a square tile, and fetches the
 * next slices of A and B into registers while it multiplies the present ones. */
#include "device.h"
#include "workload.h"

constexpr int SIDE = 16, DEPTH = 16, PADDING = 4;

template <int TILE>
__global__ void __launch_bounds__(BLOCK)
    gemm(const float *a, const float *b, float *c, int n, int k)
{
    constexpr int SPAN = TILE / SIDE, WORDS = SPAN < 4 ? SPAN : 4, PARTS = SPAN / WORDS;
    constexpr int A_LANES = DEPTH / WORDS, B_LANES = TILE / WORDS;
    using Part = Vector<WORDS>;
    __shared__ __align__(16) float a_slice[DEPTH][TILE + PADDING], b_slice[DEPTH][TILE + PADDING];
    unsigned thread = threadIdx.y * SIDE + threadIdx.x;
    unsigned a_row = thread / A_LANES, a_column = thread % A_LANES * WORDS;
    unsigned b_row = thread / B_LANES, b_column = thread % B_LANES * WORDS;
    a += (blockIdx.y * TILE + a_row) * k + a_column;
    b += b_row * n + blockIdx.x * TILE + b_column;

    Part a_staged[PARTS], b_staged[PARTS];
    auto fetch = [&] {
        for (int part = 0; part < PARTS; part++) {
            a_staged[part] = *(Part *)(a + part * (BLOCK / A_LANES) * k);
            b_staged[part] = *(Part *)(b + part * (BLOCK / B_LANES) * n);
        }
        a += DEPTH;
        b += DEPTH * n;
    };
    fetch();
    Part sums[SPAN][PARTS] = {};
#pragma unroll 1
    for (int left = k; left > 0; left -= DEPTH) {
        for (int part = 0; part < PARTS; part++) {
            for (int i = 0; i < WORDS; i++)
                a_slice[a_column + i][a_row + part * (BLOCK / A_LANES)] = a_staged[part].word[i];
            *(Part *)&b_slice[b_row + part * (BLOCK / B_LANES)][b_column] = b_staged[part];
        }
        __syncthreads();
        if (left > DEPTH)
            fetch();
#pragma unroll
        for (int depth = 0; depth < DEPTH; depth++) {
            Part x[PARTS], y[PARTS];
            for (int part = 0; part < PARTS; part++) {
                x[part] = ((Part *)a_slice[depth])[part * SIDE + threadIdx.y];
                y[part] = ((Part *)b_slice[depth])[part * SIDE + threadIdx.x];
            }
#pragma unroll
            for (int row = 0; row < SPAN; row++)
#pragma unroll
                for (int column = 0; column < SPAN; column++)
                    sums[row][column / WORDS].word[column % WORDS] +=
                        x[row / WORDS].word[row % WORDS] * y[column / WORDS].word[column % WORDS];
        }
        __syncthreads();
    }
    c += (blockIdx.y * TILE + threadIdx.y * WORDS) * n + blockIdx.x * TILE + threadIdx.x * WORDS;
#pragma unroll
    for (int row = 0; row < SPAN; row++)
        for (int part = 0; part < PARTS; part++)
            ((Part *)(c + (row / WORDS * WORDS * SIDE + row % WORDS) * n))[part * SIDE] =
                sums[row][part];
}

template <int TILE> static void run(Workload &workload)
{
    size_t m = workload.number("m", 256), n = workload.number("n", 256);
    size_t k = workload.tiles(workload.number("k", 256), DEPTH) * DEPTH;
    workload.launch(gemm<TILE>, {{workload.tiles(n, TILE), workload.tiles(m, TILE)}, {SIDE, SIDE}},
                    workload.array(m * k * sizeof(float)), workload.array(k * n * sizeof(float)),
                    workload.array(m * n * sizeof(float)), n, k);
}

void run_gemm(Workload &workload)
{
    workload.choose<void (*)(Workload &)>(
        "tile", "64", {{"32", run<32>}, {"64", run<64>}, {"128", run<128>}})(workload);
}
