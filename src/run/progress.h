/* A line on the terminal that says how far the run is, and how long it has left. */
#pragma once

#include "gpu/dispatcher.h"

struct progress {
    bool is_enabled, is_on_screen;
    double started, next_update;
    double first_share; /* of the work, done before a resume */
};

void progress_start(struct progress *progress, const struct dispatcher *dispatcher, double now);
void progress_update(struct progress *progress, const struct dispatcher *dispatcher, uint64_t cycle,
                     double now);
void progress_clear(struct progress *progress);
