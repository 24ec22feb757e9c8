/* One KIND[:key=value,...] of a workload's name, parsed and planned. */
#pragma once

#include "gen/kind.h"

#define MAX_WARP_INSTRUCTIONS 2e10

/* The parameters that every kind takes. */
enum { COMMON_KERNELS, COMMON_STREAMS, COMMON_FIRST_STREAM, COMMON_HOST_COPY, COMMON_COUNT };

struct part {
    const struct kind *kind;
    uint64_t values[MAX_PARAMETERS], common[COMMON_COUNT];
    struct launch launch; /* with no dimension left at 0, and its registers counted */
    uint32_t slot_count;
};

/* Overwrites `text`. */
bool part_parse(char *text, struct part *part, struct error *error);
