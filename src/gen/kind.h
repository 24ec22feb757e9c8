/* A kind of workload is one file in gen/workload/ that defines `const struct kind kind_<file>`. */
#pragma once

#include "base/numbers.h"
#include "gen/emit.h"
#include "gen/parameter.h"
#include "trace/bounds.h"

constexpr uint64_t MAX_FOOTPRINT = UINT64_C(256) << 30;
constexpr uint64_t MAX_COUNT = 10'000'000'000;

enum { MAX_BLOCKS = INT32_MAX, MAX_DIMENSION = 1 << 20 };

/* Parameters that several kinds share. */
#define BLOCK_PARAMETER(fallback)                                                                  \
    "block", PARAMETER_COUNT, fallback, "threads in a block",                                      \
        .range = {WARP_LANES, MAX_BLOCK_THREADS}, .multiple = WARP_LANES
#define WIDTH_PARAMETER(fallback)                                                                  \
    "width", PARAMETER_NUMBERS, fallback, "bytes that a thread moves at once", .choices = "4|8|16"
#define BLOCKS_PARAMETER(fallback)                                                                 \
    "blocks", PARAMETER_COUNT, fallback, "blocks", .range = {1, MAX_BLOCKS}
#define SEED_PARAMETER "seed", PARAMETER_COUNT, "1", "of the random order", .range = {0, UINT32_MAX}
/* The first three parameters of a matrix product. */
#define GEMM_PARAMETERS(fallback)                                                                  \
    [0] = {"m", PARAMETER_COUNT, fallback, "rows of A and C", .range = {1, MAX_DIMENSION}},        \
    [1] = {"n", PARAMETER_COUNT, fallback, "columns of B and C", .range = {1, MAX_DIMENSION}},     \
    [2] = {"k", PARAMETER_COUNT, fallback, "columns of A, rows of B", .range = {1, MAX_DIMENSION}}

enum architecture { VOLTA = 70, TURING = 75, AMPERE = 80, HOPPER = 90 };

struct array {
    uint64_t bytes;
    bool is_input;
};

/* The shape of a kernel. Dimensions left at 0 are 1. */
struct launch {
    const char *name;
    enum architecture architecture;
    uint64_t grid[3];
    uint32_t block[3];
    uint32_t cluster; /* blocks in a cluster, along x */
    uint64_t shared_bytes;
    uint32_t registers; /* or 0, to count those that the code names */
    struct array arrays[MAX_ARRAYS];
};

struct kind {
    const char *summary;
    struct parameter parameters[MAX_PARAMETERS];
    /* Gets the parameters' values, each within its range, and refuses bad combinations. */
    bool (*plan)(const uint64_t *value, struct launch *launch, struct error *error);
    /* Runs one warp, up to its final EXIT. */
    void (*run)(const uint64_t *value, struct warp *warp);
};
