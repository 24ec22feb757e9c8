/* Converts a trace once, for all the points, ranks and calls of a sweep. */
#pragma once

#include "sweep/sweep.h"

#include <limits.h>

#define TRACES_FOLDER "traces"

struct ready_trace {
    struct verdict verdict;
    char path[PATH_MAX]; /* of the packed form */
    uint64_t identity;   /* of its contents */
    uint64_t selection;  /* a hash of the choice of kernels */
    uint64_t warp_instructions;
};

/* Fills in all but the verdict. `executable` is a hash of this program. */
bool make_trace_ready(const struct sweep_request *request, const char *name, uint64_t executable,
                      struct ready_trace *ready, struct error *error);
