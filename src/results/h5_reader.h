/* What lies behind a struct results. */
#pragma once

#include "results/h5_input.h"

struct open_results {
    struct results results;
    struct h5_input input;
    struct config config;
    struct timeline timeline;
    struct h5_table instructions; /* kept open for the chunk that it holds */
};

static inline struct open_results *opened(const struct results *results)
{
    return (struct open_results *)results;
}
