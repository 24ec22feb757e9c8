/* A GPU's parameters, checked, and in the units that the model counts in. */
#pragma once

#include "registry.h"
#include "trace/instruction.h"

enum clock { CLOCK_CORE, CLOCK_NOC, CLOCK_L2, CLOCK_DRAM, CLOCK_COUNT };

/* The lists behind CHOICE keys, apart from the policies, which registry.h has. */
#define PIPES(X)                                                                                   \
    X(int)                                                                                         \
    X(fp32) X(fp16) X(fp64) X(sfu) X(shuffle) X(tensor) X(uniform) X(branch) X(constant) X(texture)
#define L1_WRITE_POLICIES(X) X(through) X(evict)
#define L2_WRITE_POLICIES(X) X(through) X(evict) X(back)
#define WRITE_ALLOCATIONS(X) X(none) X(lazy) X(fetch)

enum write_policy { WRITE_THROUGH, WRITE_EVICT, WRITE_BACK };
enum write_allocation { ALLOCATE_NONE, ALLOCATE_LAZY, ALLOCATE_FETCH };

enum { SECTOR_BYTES = 32, MAX_SIZES = 16 };

struct size_list {
    uint64_t count, bytes[MAX_SIZES];
};

/* Key `l2.ways` is field `l2_ways`. Frequencies are in hertz. */
struct config {
#define COUNT(section, name, ...) uint64_t section##_##name;
#define SIZE COUNT
#define FREQUENCY COUNT
#define TIME COUNT
#define FLAG COUNT
#define CHOICE COUNT
#define SIZES(section, name, ...) struct size_list section##_##name;
#include "config/keys.def"
#undef COUNT
#undef SIZE
#undef FREQUENCY
#undef TIME
#undef FLAG
#undef CHOICE
#undef SIZES
};
