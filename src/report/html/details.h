/* What is too large to put in a page for every kernel of a long run: latency histograms, top
 * instructions and each component's load. The longest functions and kernels get them. */
#pragma once

#include <jansson.h>

#include "report/selection.h"

/* nullptr if the file is damaged. */
json_t *describe_details(const struct selection *selection, struct error *error);
