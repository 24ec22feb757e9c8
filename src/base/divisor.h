/* Division by a count from the config, which is often but not always a power of two. */
#pragma once

#include "base/numbers.h"

struct divisor {
    uint32_t value;
    uint8_t shift;
    bool is_power_of_two;
};

struct division {
    uint64_t quotient;
    uint32_t remainder;
};

static inline struct divisor divisor_of(uint64_t value)
{
    return (struct divisor){(uint32_t)value, (uint8_t)lowest_bit(value), count_bits(value) == 1};
}

static inline struct division divide(uint64_t number, struct divisor divisor)
{
    uint64_t quotient = divisor.is_power_of_two ? number >> divisor.shift : number / divisor.value;
    return (struct division){quotient, (uint32_t)(number - quotient * divisor.value)};
}
