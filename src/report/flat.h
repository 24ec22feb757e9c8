/* A kernel, or a sum of kernels, as a flat series of keys and values. */
#pragma once

#include "report/analysis.h"
#include "report/selection.h"

#include <stdio.h>

struct flat_part {
    const struct field_list *fields;
    const void *row;
};

struct flat_record {
    struct analysis analysis;
    struct flat_part parts[2]; /* the counters, then the figures */
};

/* The record points into itself and into `totals`. */
void flatten(struct flat_record *record, const struct config *config, const struct totals *totals);

/* Counts are exact, and other numbers read back to the same double. */
void write_json_text(FILE *out, const char *text);
void write_json_value(FILE *out, const struct field *field, const void *row);
/* Text cannot become a formula in a spreadsheet. */
void write_csv_text(FILE *out, const char *text);
void write_csv_value(FILE *out, const struct field *field, const void *row);
