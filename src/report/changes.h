/* What differs between two runs. */
#pragma once

#include "report/flat.h"

#include <jansson.h>

/* Each config key with its value as text, or nullptr. */
json_t *config_as_json(const struct results *results, struct error *error);

/* The n-th launch of a name in one run goes with the n-th in the other. */
struct kernel_pair {
    const struct results_kernel *before, *after; /* one of them may be nullptr */
    const char *label;
};

struct changes {
    const struct selection *before, *after;
    json_t *keys; /* objects of a config key, and its text "before" and "after" */
    size_t pair_count;
    struct kernel_pair *pairs; /* in the later run's order, then those that only the earlier has */
};

static inline const char *key_change(const struct changes *changes, size_t index, const char *part)
{
    return json_string_value(json_object_get(json_array_get(changes->keys, index), part));
}

static inline const struct trace_kernel *pair_launch(const struct kernel_pair *pair)
{
    return &(pair->after ? pair->after : pair->before)->launch;
}

struct value_change {
    const struct field *field;
    const void *before, *after; /* the rows that hold it */
    bool is_first;
};

typedef void change_visitor(FILE *out, const struct value_change *change, const void *context);

/* Visits each counter and figure that differs: of a pair that is in both runs, or with nullptr, of
 * the runs' totals. Returns how many do. */
size_t visit_changes(FILE *out, const struct changes *changes, const struct kernel_pair *pair,
                     change_visitor *visit, const void *context);

typedef void changes_writer(FILE *out, const struct changes *changes);

/* Finds the changes, and writes them. */
bool report_changes(FILE *out, const struct selection *before, const struct selection *after,
                    changes_writer *write, struct error *error);
