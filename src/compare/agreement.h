/* How well simulated values agree with measured ones. */
#pragma once

#include <stddef.h>

/* simulated / measured - 1. Two zeros give 0; NaN if only the measured value is zero, or absent. */
double relative_error(double simulated, double measured);

struct agreement {
    size_t count;               /* pairs with a measured value */
    size_t undefined;           /* of those, the ones without a relative error */
    double simulated, measured; /* means */
    double mean_error;  /* of the absolute values; this and the next two are NaN without errors */
    double bias;        /* the mean of the signed errors */
    double worst_error; /* signed */
    double correlation; /* Pearson's; NaN with under three pairs, or if either side is constant */
};

/* A measured value of NaN leaves its pair out. */
struct agreement measure_agreement(const double *simulated, const double *measured, size_t count);
