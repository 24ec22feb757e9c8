/* An HDF5 file being read. It owns all that is read through it, apart from raw rows. */
#pragma once

#include "results/h5_rows.h"

struct h5_input {
    const char *path;
    hid_t file;
    struct buffer owned; /* pointers to free */
};

/* The caller closes `input` even if this fails. */
bool input_open(struct h5_input *input, const char *path, struct error *error);
void input_close(struct h5_input *input);
void *input_own(struct h5_input *input, void *memory);
/* Says that the object at `path` cannot be read, and returns false. */
bool input_is_damaged(const struct h5_input *input, const char *path, struct error *error);

/* Reads each field from the attribute of its name, or leaves it zero or empty. */
void input_attributes(struct h5_input *input, const char *path, const struct field_list *fields,
                      void *row);
/* A whole table, or nullptr if it is missing or damaged. */
void *input_table(struct h5_input *input, const struct table_layout *layout, size_t *count,
                  struct error *error);
/* The rows of a dataset; 0 if there is none. */
uint64_t input_length(const struct h5_input *input, const char *path);

/* A table that is read in parts. */
struct h5_table {
    const struct table_layout *layout;
    struct h5_rows rows;
};

struct h5_table h5_table_open(const struct h5_input *input, const struct table_layout *layout);
/* Columns that the file lacks are zero. A FIELD_TEXT is left as HDF5 allocated it. */
bool h5_table_read(struct h5_table *table, uint64_t first, size_t count, void *rows);
void h5_table_close(struct h5_table *table);

/* An array that is read along its first axis, with its columns matched by name. */
struct h5_array;

/* nullptr if it is missing or has another shape. */
struct h5_array *array_open(const struct h5_input *input, const struct array_layout *layout);
uint64_t array_length(const struct h5_array *array);
/* Adds the entry at `index` to `sum`, which is [layout.rows][layout.columns]. */
bool array_add(struct h5_array *array, uint64_t index, uint64_t *sum);
void array_close(struct h5_array *array); /* takes nullptr */
