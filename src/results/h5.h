/* What writing and reading share of HDF5. */
#pragma once

#include "results/layout.h"

#include <hdf5.h>

/* An identifier that is released at the end of its scope. */
#define SCOPED_ID [[gnu::cleanup(h5_release)]] hid_t
void h5_release(const hid_t *id);

/* Starts the library, silenced, and gives the properties to open files with. */
hid_t h5_file_access(void);
/* Properties for a transfer of this many bytes that converts between types. */
hid_t h5_transfer(size_t bytes);

hid_t h5_field_type(const struct field *field);
/* The fields at their places in a struct of `size` bytes, or without gaps if `size` is 0. */
hid_t h5_row_type(const struct field_list *fields, size_t size);

enum { MAX_AXES = 3 };

/* Returns the number of axes, or 0 for a shape that no dataset of ours has. */
int h5_shape(hid_t dataset, hsize_t shape[MAX_AXES]);
/* Reads some of the first axis, with all of the others. */
bool h5_read_rows(hid_t dataset, hid_t type, uint64_t first, uint64_t count, void *rows);
