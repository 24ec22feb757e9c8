/* Runs a kernel for each argument, such as stream:op=triad,bytes=64MiB. */
#include <cstdio>
#include <sstream>

#include "device.h"
#include "workload.h"

void fail(const std::string &reason)
{
    fprintf(stderr, "workloads: %s\n", reason.c_str());
    exit(2);
}

void check(cudaError_t status)
{
    if (status != cudaSuccess)
        fail(cudaGetErrorString(status));
}

Workload::Workload(const std::string &text) : text(text)
{
    std::istringstream rest(text);
    std::getline(rest, kind, ':');
    for (std::string key; std::getline(rest, key, '=');)
        std::getline(rest, unread[key], ',');
}

Workload::~Workload()
{
    for (void *array : arrays)
        check(cudaFree(array));
}

std::string Workload::word(const std::string &key, const std::string &otherwise)
{
    auto setting = unread.extract(key);
    return setting ? setting.mapped() : otherwise;
}

uint64_t Workload::number(const std::string &key, uint64_t otherwise)
{
    static const std::map<std::string, int> shifts = {{"", 0},    {"Ki", 10},  {"KiB", 10},
                                                      {"Mi", 20}, {"MiB", 20}, {"GiB", 30}};
    std::string value = word(key, std::to_string(otherwise));
    char *suffix;
    uint64_t number = strtoull(value.c_str(), &suffix, 10);
    if (suffix == value.c_str() || !shifts.count(suffix))
        fail(text + ": " + key + " is not a number");
    return number << shifts.at(suffix);
}

unsigned Workload::tiles(uint64_t size, uint64_t tile) const
{
    if (!tile || size % tile)
        fail(text + ": " + std::to_string(size) + " is no multiple of " + std::to_string(tile));
    return size / tile;
}

__global__ void fill(uint32_t *words, size_t count)
{
    for (size_t i = thread_index(); i < count; i += gridDim.x * blockDim.x)
        words[i] = scramble(i) & 0xbbffbbff | 0x30003000;
}

void *Workload::array(size_t bytes)
{
    check(cudaMalloc(&arrays.emplace_back(), bytes));
    fill<<<1024, BLOCK>>>((uint32_t *)arrays.back(), bytes / sizeof(uint32_t));
    return arrays.back();
}

int main(int argc, char **argv)
{
    const std::map<std::string, void (*)(Workload &)> kinds = {
        {"alu", run_alu},
        {"atomics", run_atomics},
        {"banks", run_banks},
        {"chase", run_chase},
        {"cluster", run_cluster},
        {"gather", run_gather},
        {"gemm", run_gemm},
        {"gemv", run_gemv},
        {"hopper_gemm", run_hopper_gemm},
        {"reduction", run_reduction},
        {"reuse", run_reuse},
        {"stencil", run_stencil},
        {"stream", run_stream},
        {"tensor_gemm", run_tensor_gemm},
    };
    for (int i = 1; i < argc; i++) {
        Workload workload(argv[i]);
        if (!kinds.count(workload.kind))
            fail("no kernel for " + workload.kind);
        kinds.at(workload.kind)(workload);
    }
}
