/* Simulates each trace on each config of a grid. A point is one trace on one config.
 *
 * All that a sweep knows between calls is in its folder, under names that are hashes of what the
 * contents depend on. So any number of calls, one after another or at once, can share the work. */
#pragma once

#include "comm/comm.h"
#include "stats/figures.h"
#include "sweep/grid.h"
#include "trace/trace.h"

#include <stdio.h>

struct sweep_request {
    const char *const *traces;
    size_t trace_count;
    struct trace_options trace_options;
    const struct config_grid *grid;
    const char *folder;
    unsigned jobs;               /* at once on each rank; 0 for all cores, or 1 under a launcher */
    uint64_t share, share_count; /* only the points whose place leaves this remainder */
    bool only_collects;          /* simulate nothing */
    FILE *progress;              /* or nullptr */
};

#define POINT_STATES(X) X(not_run) X(finished) X(failed)
enum point_state {
#define X(name) POINT_##name,
    POINT_STATES(X)
#undef X
};

/* Plain data, as it passes between processes and ranks. */
struct verdict {
    enum point_state state;
    enum exit_status status;
    char message[1024]; /* why it did not finish, or what to know if it did; valid UTF-8 */
};

struct point {
    struct verdict verdict;
    char results[32]; /* its file, from the sweep's folder; empty if it can have none */
    bool is_reused;
    char digest[17];
    double host_seconds;
    struct totals totals;
    struct analysis analysis;
};

struct sweep {
    const struct sweep_request *request;
    size_t config_count, point_count;
    struct point *points; /* [trace][config]; complete only on rank 0 */
};

/* Collective, for at most MAX_POINTS. A failed point is no error here. The caller frees the sweep
 * in any case. */
bool sweep_run(struct sweep *sweep, const struct sweep_request *request, struct comm *comm,
               struct error *error);
void sweep_free(struct sweep *sweep);

static inline bool is_in_share(const struct sweep_request *request, size_t point)
{
    return point % request->share_count == request->share;
}

/* The point's trace and config, fit to print. The caller frees it. */
char *point_label(const struct sweep *sweep, size_t point);
