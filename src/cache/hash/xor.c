/* Folds in the next digit up. Addition stands in for XOR where the count is no power of two. */
#include "cache/hash.h"

uint32_t hash_xor(uint32_t low, uint64_t high, struct divisor count)
{
    uint32_t digit = divide(high, count).remainder;
    return count.is_power_of_two ? low ^ digit : (low + digit) % count.value;
}
