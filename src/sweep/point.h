/* One point's files: its results, or a note of why there are none. */
#pragma once

#include "sweep/conversion.h"

#define POINTS_FOLDER "points"

/* `failure` is nullptr for a success, which keeps the message. */
void verdict_set(struct verdict *verdict, const struct error *failure);

/* Gives the point the file that only these three can have made. */
void point_name(struct point *point, const struct ready_trace *trace, const struct config *config,
                uint64_t executable);
bool point_has_results(const struct sweep_request *request, const struct point *point);

/* Reads the point's results, and first simulates it if it has none. For a process of its own. */
bool point_obtain(const struct sweep_request *request, const struct ready_trace *trace,
                  size_t config, struct point *point, struct error *error);
/* Sets the verdict, and leaves a failure's message for a later call that only collects. */
void point_conclude(const struct sweep_request *request, struct point *point,
                    const struct error *failure);
