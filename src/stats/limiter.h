/* Names what limits a kernel's speed. */
#pragma once

#include "stats/figures.h"

/* Among `first` and the resources after it. */
enum resource busiest_resource(const double *use, enum resource first);

/* Reads the rest of `analysis`. */
struct label find_limiter(const struct config *config, const struct totals *totals,
                          const struct analysis *analysis);
