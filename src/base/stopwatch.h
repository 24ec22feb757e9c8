/* Host time. It never reaches the model's results. */
#pragma once

#include <time.h>

static inline double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/* Returns the seconds since `*lap`, and sets that to now. */
static inline double take_lap(double *lap)
{
    double started = *lap;
    *lap = seconds_now();
    return *lap - started;
}
