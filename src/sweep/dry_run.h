/* Finds what can be known of a sweep without converting or simulating anything. */
#pragma once

#include "sweep/sweep.h"

/* Lists the configs that cannot run, and counts the points. False if a trace is not there. */
bool sweep_dry_run(const struct sweep_request *request, FILE *out, struct error *error);
