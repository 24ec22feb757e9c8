/* An HDF5 file being written. The first failure is kept, so that a series of steps needs one check.
 */
#pragma once

#include "base/staged_file.h"
#include "results/h5.h"

struct h5_output {
    struct staged_file staged;
    hid_t file;
    bool has_failed;
    int failure; /* the errno */
};

/* The caller closes `output` even if this fails. */
bool output_create(struct h5_output *output, const char *path, struct error *error);
/* Notes a negative result of an HDF5 call, and returns it. */
hid_t output_check(struct h5_output *output, hid_t result);
bool output_is_sound(const struct h5_output *output, struct error *error);
/* Its datasets must all be closed. */
bool output_commit(struct h5_output *output, bool durably, struct error *error);
void output_close(struct h5_output *output);

void output_group(struct h5_output *output, const char *path);
/* Writes each field of `row` as an attribute of the object at `path`. */
void output_attributes(struct h5_output *output, const char *path, const struct field_list *fields,
                       const void *row);
/* Writes a whole table, checksummed but not compressed. */
void output_table(struct h5_output *output, const struct table_layout *layout, const void *rows,
                  size_t count);

/* Give a dataset its meaning, and its columns their names, units and meanings. */
void output_describe_table(struct h5_output *output, hid_t dataset,
                           const struct table_layout *layout);
void output_describe_array(struct h5_output *output, hid_t dataset,
                           const struct array_layout *layout);
