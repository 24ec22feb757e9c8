/* How numbers are dealt to sets, slices, channels or banks. A hash is one file in cache/hash/. */
#pragma once

#include "base/divisor.h"
#include "registry.h"

/* The place of number `high * count + low`. For each `high` it must give every place once, so that
 * no capacity is lost and `high` alone names the number within its place. */
typedef uint32_t address_hash(uint32_t low, uint64_t high, struct divisor count);

#define X(name) address_hash hash_##name;
ADDRESS_HASHES(X)
#undef X

address_hash *address_hash_at(uint64_t choice);

/* The remainder is the place, and the quotient the number within it. */
static inline struct division deal(uint64_t number, struct divisor count, address_hash *hash)
{
    struct division dealt = divide(number, count);
    dealt.remainder = hash(dealt.remainder, dealt.quotient, count);
    return dealt;
}
