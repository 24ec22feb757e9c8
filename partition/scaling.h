/* Predicts a run's speed-up on 1, 2, 4... ranks under the default mapping, from a run on any
 * number.
 *
 * A window lasts as long as its slowest rank, plus the exchange. The work of each unit is measured
 * in a bounded, even sample of the windows:
 *
 *     struct window_sample *sample = scaling_begin_window(scaling);
 *     ... run the window; if there is a sample, time each unit and add to its fields ...
 *     scaling_end_window(scaling);
 */
#pragma once

#include "comm/comm.h"
#include "partition/link_costs.h"

enum { SCALING_POINTS = 9 }; /* up to 256 ranks */

/* Starts as zeros. Each rank fills in what concerns its own units. */
struct window_sample {
    double serial_seconds; /* work that every rank repeats, such as dispatch */
    uint64_t bytes;        /* sent to other units, on this rank or not */
    uint64_t shared_bytes; /* sent to all ranks */
    float unit_seconds[];  /* clusters, then partitions */
};

/* What the run would take on one rank. */
struct run_seconds {
    double serial;      /* outside the windows and not shared: start-up, writing results */
    double preparation; /* shared evenly: converting the trace, and building the units */
    double windows;     /* all of them, sampled or not: the sum of the ranks' compute time */
};

struct scaling *scaling_new(unsigned clusters, unsigned partitions);
void scaling_free(struct scaling *scaling);

/* Every rank calls both for every window. nullptr for most windows, which then cost next to
 * nothing.
 */
struct window_sample *scaling_begin_window(struct scaling *scaling);
void scaling_end_window(struct scaling *scaling);

/* Collective, once, before predicting: brings all ranks' samples together on rank 0. */
void scaling_gather(struct scaling *scaling, struct comm *comm);

/* The host seconds that each unit took over the whole run, estimated from the samples. */
void scaling_unit_costs(const struct scaling *scaling, double *costs);

/* speedups[i] is for 2^i ranks. */
void scaling_predict(const struct scaling *scaling, struct run_seconds run,
                     const struct link_costs *links, double speedups[SCALING_POINTS]);
