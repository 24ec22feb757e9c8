/* The figures of each kernel, function, stream and the whole run, as rows of numbers. */
#pragma once

#include <stdio.h>

#include "report/selection.h"

/* Adds the page data `id` and `id`-phrases. */
void add_figures(FILE *out, const char *id, const struct selection *selection);
