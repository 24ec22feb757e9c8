/* Places take turns. */
#include "cache/hash.h"

uint32_t hash_linear(uint32_t low, uint64_t, struct divisor)
{
    return low;
}
