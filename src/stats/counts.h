/* Arithmetic on rows of counts. */
#pragma once

#include <stddef.h>
#include <stdint.h>

static inline void add_counts(uint64_t *restrict sum, const uint64_t *restrict counts, size_t size)
{
    for (size_t i = 0; i < size; i++)
        sum[i] += counts[i];
}

static inline bool are_all_zero(const uint64_t *counts, size_t size)
{
    uint64_t bits = 0;
    for (size_t i = 0; i < size; i++)
        bits |= counts[i];
    return !bits;
}

/* For qsort. */
static inline int compare_unsigned(uint64_t a, uint64_t b)
{
    return (a > b) - (a < b);
}
