/* The kernels that a report covers, and their grouping by function and by stream. */
#pragma once

#include "results/reader.h"

struct kernel_group {
    struct kernel_set kernels;
    struct totals totals;
};

struct selection {
    const struct results *results;
    struct kernel_group all;
    /* Each of results.kernels' names, demangled, and free of control characters. */
    const char *const *labels;
    uint32_t function_count, stream_count;
    const struct kernel_group *functions; /* the launches of each name, most cycles first */
    const struct kernel_group *streams;   /* by rising stream id */
};

/* `kernels` is nullptr for all, ids as in "3" or "2-5,9", or a shell pattern on either form of the
 * name. Matching nothing is an error. */
struct selection *selection_new(const struct results *results, const char *kernels,
                                struct error *error);
void selection_free(struct selection *selection); /* takes nullptr */
