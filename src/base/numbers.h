/* Small integer helpers. */
#pragma once

#include <stdint.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)

/* For the model's inner loops: a second copy, with all that is inlined into it, for CPUs that have
 * AVX2 and BMI2. The loader chooses. */
#if defined(__x86_64__) && !defined(__AVX2__) && defined(NDEBUG)
#define FOR_EACH_CPU [[gnu::target_clones("arch=x86-64-v3", "default")]]
#else
#define FOR_EACH_CPU
#endif

/* Runs the body once for each set bit, lowest first. */
#define FOR_EACH_BIT(bit, mask)                                                                    \
    for (uint64_t bit##_rest = (mask), bit = 0; bit##_rest && ((bit) = lowest_bit(bit##_rest), 1); \
         bit##_rest &= bit##_rest - 1)

static inline uint64_t min_of(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static inline uint64_t max_of(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

static inline uint64_t divide_up(uint64_t value, uint64_t divisor)
{
    return (value + divisor - 1) / divisor;
}

static inline uint64_t round_up(uint64_t value, uint64_t multiple)
{
    return divide_up(value, multiple) * multiple;
}

static inline unsigned count_bits(uint64_t mask)
{
    return (unsigned)__builtin_popcountll(mask);
}

static inline unsigned lowest_bit(uint64_t mask)
{
    return (unsigned)__builtin_ctzll(mask);
}

static inline unsigned highest_bit(uint64_t mask)
{
    return 63 - (unsigned)__builtin_clzll(mask);
}

static inline uint64_t bit_at(unsigned index)
{
    return UINT64_C(1) << index;
}

/* The `count` lowest bits, for counts up to 64. */
static inline uint64_t low_bits(unsigned count)
{
    return count >= 64 ? UINT64_MAX : bit_at(count) - 1;
}

/* SplitMix64's finaliser: every input bit reaches every output bit. */
static inline uint64_t scramble(uint64_t value)
{
    value = (value ^ (value >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
    value = (value ^ (value >> 27)) * UINT64_C(0x94d049bb133111eb);
    return value ^ (value >> 31);
}
