/* Chains of one instruction. */
#include "hopper.h"
#include "workload.h"

enum Operation { INT, IMAD, FP32, FP16, FP64, SFU, CONVERT, SHUFFLE, BARRIER, HMMA, HGMMA };
constexpr int UNROLL = 256, OPERAND_BYTES = 256 * SWIZZLED_ROW_BYTES;

struct Chain {
    uint32_t word;
    double wide;
    float sums[4];
};

template <Operation OPERATION> __device__ void step(Chain &chain, const uint32_t *factors)
{
#define ON_WORD(code) asm volatile(code : "+r"(chain.word) : "r"(factors[0]), "r"(factors[1]))
    if (OPERATION == INT) /* The compiler would merge additions. Shifts use the same pipe. */
        ON_WORD("shf.l.wrap.b32 %0, %0, %1, %2;");
    else if (OPERATION == IMAD)
        ON_WORD("mad.lo.u32 %0, %0, %1, %2;");
    else if (OPERATION == FP32)
        ON_WORD("fma.rn.f32 %0, %0, %1, %2;");
    else if (OPERATION == FP16)
        ON_WORD("fma.rn.f16x2 %0, %0, %1, %2;");
    else if (OPERATION == SFU)
        ON_WORD("rsqrt.approx.ftz.f32 %0, %0;");
    else if (OPERATION == CONVERT)
        ON_WORD("cvt.rzi.ftz.s32.f32 %0, %0;");
    else if (OPERATION == SHUFFLE)
        ON_WORD("shfl.sync.bfly.b32 %0, %0, 1, 31, -1;");
    else if (OPERATION == FP64)
        asm volatile("fma.rn.f64 %0, %0, %1, %1;" : "+d"(chain.wide) : "d"((double)factors[0]));
    else if (OPERATION == BARRIER)
        __syncthreads();
    else
        warp_mma(chain.sums, factors, factors + 4);
}

template <Operation OPERATION, int CHAINS> __global__ void alu(uint32_t *data, unsigned rounds)
{
    uint32_t factors[6];
    for (int i = 0; i < 6; i++)
        factors[i] = data[threadIdx.x + i];
    Chain chains[CHAINS];
    for (int i = 0; i < CHAINS; i++)
        chains[i] = {threadIdx.x + i, (double)i, {(float)i}};
#pragma unroll 1
    for (unsigned round = 0; round < rounds; round++)
#pragma unroll
        for (int i = 0; i < UNROLL; i++)
            step<OPERATION>(chains[i % CHAINS], factors);
    float total = 0;
    for (Chain chain : chains)
        total += __uint_as_float(chain.word) + (float)chain.wide + chain.sums[0];
    keep(total, data);
}

template <int CHAINS> __global__ void alu_hgmma(uint32_t *data, unsigned rounds)
{
    float sums[GROUP_SUMS] = {};
    uint64_t operand = operand_at(shared_address(shared_memory));
#pragma unroll 1
    for (unsigned group = 0; group < rounds * (UNROLL / CHAINS); group++) {
        begin_group();
#pragma unroll
        for (int i = 0; i < CHAINS; i++)
            group_mma(sums, operand, operand);
        commit_group();
        wait_for_groups<0>();
    }
    keep(sums[0], data);
}

/* With count=1, for the cost of a launch and of a block. */
__global__ void alu_empty()
{
}

template <int CHAINS> static void run(Workload &workload)
{
    auto kernel =
        workload.choose<void (*)(uint32_t *, unsigned)>("op", "fp32",
                                                        {{"int", alu<INT, CHAINS>},
                                                         {"imad", alu<IMAD, CHAINS>},
                                                         {"fp32", alu<FP32, CHAINS>},
                                                         {"fp16", alu<FP16, CHAINS>},
                                                         {"fp64", alu<FP64, CHAINS>},
                                                         {"sfu", alu<SFU, CHAINS>},
                                                         {"convert", alu<CONVERT, CHAINS>},
                                                         {"shuffle", alu<SHUFFLE, CHAINS>},
                                                         {"barrier", alu<BARRIER, CHAINS>},
                                                         {"hmma16816", alu<HMMA, CHAINS>},
                                                         {"hgmma", alu_hgmma<CHAINS>}});
    Shape shape = {(unsigned)workload.number("blocks", 1),
                   (unsigned)workload.number("block", WARP_LANES),
                   kernel == alu_hgmma<CHAINS> ? (size_t)OPERAND_BYTES : 0};
    uint64_t count = workload.number("count", 1024);
    if (count == 1)
        workload.launch(alu_empty, shape);
    else
        workload.launch(kernel, shape, workload.array(8192), workload.tiles(count, UNROLL));
}

void run_alu(Workload &workload)
{
    workload.choose<void (*)(Workload &)>("chains", "1", {{"1", run<1>}, {"8", run<8>}})(workload);
}
