/* Holds an export's values until all of its numbers have had their say on the decimal mark. */
#pragma once

#include "compare/nsight.h"
#include "compare/table.h"

struct witness {
    size_t line; /* 0 if there is none */
    char text[48];
};

struct pending_values {
    struct buffer values;
    struct witness only_with[DECIMAL_UNKNOWN]; /* the first number that just this mark explains */
    struct witness ambiguous;                  /* the first value that the marks read differently */
};

/* A number that is not wanted can still show the mark. */
void values_observe(struct pending_values *pending, const struct table *table, const char *text,
                    bool has_unit);
/* `destination` must stay in place until values_settle. */
bool values_add(struct pending_values *pending, const struct table *table, const char *text,
                const struct nsight_metric *metric, double scale, struct reading *destination,
                struct error *error);
/* Stores each value. `mark` is the user's, or DECIMAL_UNKNOWN. */
bool values_settle(const struct pending_values *pending, const char *path, enum decimal_mark mark,
                   struct error *error);
void values_free(struct pending_values *pending);
