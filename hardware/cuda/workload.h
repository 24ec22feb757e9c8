/* A workload as `warploom gen` names it, and the launch of its CUDA counterpart. */
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include <cuda_profiler_api.h>

constexpr int WARP_LANES = 32, BLOCK = 256;

[[noreturn]] void fail(const std::string &reason);
void check(cudaError_t status);

struct Shape {
    dim3 grid, block = BLOCK;
    size_t shared_bytes = 0;
    unsigned cluster = 1;
};

class Workload
{
  public:
    explicit Workload(const std::string &text);
    ~Workload();

    std::string kind;

    /* The defaults that callers give are those of the generator. */
    std::string word(const std::string &key, const std::string &otherwise);
    uint64_t number(const std::string &key, uint64_t otherwise);

    template <typename Choice>
    Choice choose(const std::string &key, const std::string &otherwise,
                  const std::map<std::string, Choice> &choices)
    {
        auto choice = choices.find(word(key, otherwise));
        if (choice == choices.end())
            fail(text + ": no kernel for this " + key);
        return choice->second;
    }

    /* These kernels have no code for partial tiles. */
    unsigned tiles(uint64_t size, uint64_t tile) const;

    /* Filled with random bits that are small numbers in half and in single precision. */
    void *array(size_t bytes);

    /* The profiler sees this launch, and none of those that prepare it. */
    template <typename... Parameters, typename... Arguments>
    void launch(void (*kernel)(Parameters...), Shape shape, Arguments... arguments)
    {
        if (!unread.empty())
            fail(text + ": no kernel takes " + unread.begin()->first);
        cudaLaunchAttribute cluster = {cudaLaunchAttributeClusterDimension};
        cluster.val.clusterDim = {shape.cluster, 1, 1};
        cudaLaunchConfig_t config = {shape.grid, shape.block, shape.shared_bytes,
                                     nullptr,    &cluster,    shape.cluster > 1};
        check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                   shape.shared_bytes));
        check(cudaDeviceSynchronize());
        check(cudaProfilerStart());
        check(cudaLaunchKernelEx(&config, kernel, (Parameters)arguments...));
        check(cudaDeviceSynchronize());
        check(cudaProfilerStop());
    }

  private:
    std::string text;
    std::map<std::string, std::string> unread;
    std::vector<void *> arrays;
};

void run_alu(Workload &workload);
void run_atomics(Workload &workload);
void run_banks(Workload &workload);
void run_chase(Workload &workload);
void run_cluster(Workload &workload);
void run_gather(Workload &workload);
void run_gemm(Workload &workload);
void run_gemv(Workload &workload);
void run_hopper_gemm(Workload &workload);
void run_reduction(Workload &workload);
void run_reuse(Workload &workload);
void run_stencil(Workload &workload);
void run_stream(Workload &workload);
void run_tensor_gemm(Workload &workload);
