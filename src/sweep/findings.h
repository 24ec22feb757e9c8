/* What a finished sweep shows, worked out once for every format. */
#pragma once

#include "sweep/sweep.h"

/* Simulated time on the baseline config over the point's own, as clocks may differ. NaN unless
 * both finished. */
double speedup_of(const struct sweep *sweep, size_t point);
/* The geometric mean over the traces; NaN if any is missing. */
double mean_speedup_of(const struct sweep *sweep, size_t config);

/* Of the points in the share. */
struct census {
    size_t all, finished, reused;
    enum exit_status status; /* of the whole: a fault before bad input, and that before a gap */
    size_t first_unfinished;
};

struct census take_census(const struct sweep *sweep);
/* False unless the whole share finished. */
bool sweep_succeeded(const struct sweep *sweep, struct error *error);

/* The traces' names without the folders that all have in common, fit to print, and then nullptr. */
char **short_trace_names(const struct sweep *sweep);
void free_names(char **names);
/* All of the baseline's values, fit to print. The caller frees it. */
char *baseline_label(const struct sweep *sweep);
/* Calls `note` with each thing that an imported config approximates or ignores. */
void visit_config_notes(const struct sweep *sweep, void (*note)(void *context, const char *text),
                        void *context);
