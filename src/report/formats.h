/* The reports that are plain text. With a `baseline`, which may be nullptr, each shows instead what
 * has changed since that run. */
#pragma once

#include "report/selection.h"

#include <stdio.h>

typedef bool report_format(FILE *out, const struct selection *selection,
                           const struct selection *baseline, struct error *error);

report_format report_text, report_csv, report_json;

/* Every counter and figure, in Markdown. */
void report_reference(FILE *out);
