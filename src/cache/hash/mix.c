/* Rotates each round of places by a hash of all the higher bits, so that no stride piles up. */
#include "cache/hash.h"

uint32_t hash_mix(uint32_t low, uint64_t high, struct divisor count)
{
    /* The count is in the hash so that a channel's rotation says nothing about a set's. */
    uint64_t fraction = scramble(high + ((uint64_t)count.value << 44)) >> 32;
    uint32_t place = low + (uint32_t)((fraction * count.value) >> 32);
    return place >= count.value ? place - count.value : place;
}
