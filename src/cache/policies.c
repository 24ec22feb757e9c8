/* Finds the policies that a config names. */
#include "cache/hash.h"
#include "cache/replacement.h"

address_hash *address_hash_at(uint64_t choice)
{
#define X(name) hash_##name,
    static address_hash *const hashes[] = {ADDRESS_HASHES(X)};
#undef X
    return hashes[choice];
}

const struct replacement_policy *replacement_policy_at(uint64_t choice)
{
#define X(name) &replacement_##name,
    static const struct replacement_policy *const policies[] = {REPLACEMENT_POLICIES(X)};
#undef X
    return policies[choice];
}
