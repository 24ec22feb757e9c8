/* An HDF5 file that is one table, with attributes on its root. */
#pragma once

#include "results/layout.h"

struct table_file {
    const struct field_list *header_fields;
    const void *header;
    const struct table_layout *layout;
    const void *rows;
    size_t row_count;
};

/* A failure leaves an earlier file as it was. */
bool table_file_write(const char *path, const struct table_file *file, struct error *error);
