/* What lies behind a struct results. */
#pragma once

#include "results/h5_input.h"

struct open_results {
    struct results results;
    struct h5_input input;
    struct config config;
    struct timeline timeline;
    struct h5_table instructions; /* kept open for its cache of chunks */
};

static inline struct open_results *opened(const struct results *results)
{
    return (struct open_results *)results;
}
