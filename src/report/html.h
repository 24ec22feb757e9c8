/* The report as one self-contained page. */
#pragma once

#include <stdio.h>

#include "report/selection.h"

/* With a `baseline`, which may be nullptr, the page also shows what changed since that run. */
bool report_html(FILE *out, const struct selection *selection, const struct selection *baseline,
                 struct error *error);
