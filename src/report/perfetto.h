/* The run's timeline as Chrome trace-event JSON, which ui.perfetto.dev opens. */
#pragma once

#include <stdio.h>

#include "report/selection.h"

void report_perfetto(FILE *out, const struct selection *selection);
