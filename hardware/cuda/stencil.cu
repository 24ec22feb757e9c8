/* A Jacobi sweep of a star-shaped stencil over a plane of floats, which is zero past its edges. */
#include "workload.h"

constexpr int BLOCK_ROWS = 8;

template <int RADIUS> __global__ void stencil(const float *from, float *to, int nx, int ny)
{
    int x = blockIdx.x * WARP_LANES + threadIdx.x;
    int y = blockIdx.y * BLOCK_ROWS + threadIdx.y;
    const float *centre = from + (y * nx + x);
    float total = *centre / 2;
#pragma unroll
    for (int distance = 1; distance <= RADIUS; distance++) {
        float left = x >= distance ? centre[-distance] : 0;
        float up = y >= distance ? centre[-distance * nx] : 0;
        float right = x < nx - distance ? centre[distance] : 0;
        float down = y < ny - distance ? centre[distance * nx] : 0;
        total += (left + up + right + down) / (8 * RADIUS);
    }
    to[y * nx + x] = total;
}

void run_stencil(Workload &workload)
{
    auto kernel = workload.choose<void (*)(const float *, float *, int, int)>(
        "radius", "1", {{"1", stencil<1>}, {"4", stencil<4>}});
    size_t nx = workload.number("nx", 1024), ny = workload.number("ny", 1024);
    Shape shape = {{workload.tiles(nx, WARP_LANES), workload.tiles(ny, BLOCK_ROWS)},
                   {WARP_LANES, BLOCK_ROWS}};
    size_t bytes = nx * ny * sizeof(float);
    workload.launch(kernel, shape, workload.array(bytes), workload.array(bytes), nx, ny);
}
