/* What can be compared: each counter that has an Nsight Compute name, and some derived figures. */
#pragma once

#include "compare/nsight.h"
#include "report/analysis.h"

enum { MOST_TERMS = 3, MOST_SOURCES = 5, MOST_MEASURES = TOTAL_COLUMNS + 16 };

/* A weighted sum of an export's metrics. A weight of 0 ends it. */
struct source {
    struct term {
        size_t metric; /* its place in the request */
        double weight;
    } terms[MOST_TERMS];
};

struct measure {
    const char *key, *unit;
    enum dimension dimension;
    unsigned figure; /* a counter's column among the totals; derived figures follow */
    unsigned source_count;
    struct source sources[MOST_SOURCES]; /* best first */
};

/* Cycles and seconds come first. */
enum { MEASURE_CYCLES, MEASURE_SECONDS };

struct measures {
    size_t count;
    struct measure items[MOST_MEASURES];
    size_t metric_count;
    struct nsight_metric metrics[MOST_MEASURES * MOST_SOURCES];
    struct measure sm_count; /* of the device */
};

void list_measures(struct measures *measures);

/* Fills in a value for each measure. Shares run from 0 to 1. */
void simulated_values(const struct measures *measures, const struct config *config,
                      const struct totals *totals, double *values);
/* NaN if the launch has none of the sources. Otherwise sets `*source` to the one used. */
struct reading measured_value(const struct measure *measure, const struct nsight_launch *launch,
                              const struct source **source);
/* Such as "dram__bytes_read.sum". The caller frees it. */
char *source_name(const struct measures *measures, const struct source *source);
