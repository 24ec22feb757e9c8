/* Reads arrays of counts, whichever columns their release had. */
#include "results/h5_input.h"

#include <stdlib.h>
#include <string.h>

enum { ABSENT = -1 };

struct h5_array {
    struct h5_rows entries;
    size_t rows, columns, stored_columns;
    int *sources;    /* each column's place in the file, or ABSENT */
    bool is_current; /* the file's columns are this release's */
};

static bool match_columns(struct h5_array *array, const struct counter_list *columns)
{
    SCOPED_ID attribute = H5Aopen(array->entries.dataset, "columns", H5P_DEFAULT);
    SCOPED_ID space = H5Aget_space(attribute);
    SCOPED_ID type = h5_field_type(&(struct field){.type = FIELD_TEXT});
    if (H5Sget_simple_extent_npoints(space) != (hssize_t)array->stored_columns)
        return false;
    char **names = allocate(array->stored_columns, sizeof *names);
    bool ok = H5Aread(attribute, type, names) >= 0;
    array->sources = allocate(columns->count, sizeof *array->sources);
    array->is_current = columns->count == array->stored_columns;
    for (unsigned column = 0; ok && column < columns->count; column++) {
        int source = (int)array->stored_columns - 1;
        while (source != ABSENT &&
               (!names[source] || strcmp(names[source], columns->items[column].key) != 0))
            source--;
        array->sources[column] = source;
        array->is_current &= source == (int)column;
    }
    for (size_t i = 0; i < array->stored_columns; i++)
        H5free_memory(names[i]);
    free(names);
    return ok;
}

struct h5_array *array_open(const struct h5_input *input, const struct array_layout *layout)
{
    struct h5_array *array = allocate(1, sizeof *array);
    array->entries = rows_open(input->file, layout->path, H5Tcopy(H5T_NATIVE_UINT64));
    const hsize_t *shape = array->entries.shape;
    int axes = layout->rows ? 3 : 2;
    array->rows = max_of(layout->rows, 1);
    array->columns = layout->columns.count;
    array->stored_columns = shape[axes - 1];
    if (array->entries.axes == axes && (!layout->rows || shape[1] == layout->rows) &&
        match_columns(array, &layout->columns))
        return array;
    array_close(array);
    return nullptr;
}

uint64_t array_length(const struct h5_array *array)
{
    return array->entries.shape[0];
}

bool array_add(struct h5_array *array, uint64_t index, uint64_t *sum)
{
    const uint64_t *stored = rows_at(&array->entries, index);
    if (!stored)
        return false;
    if (array->is_current) {
        add_counts(sum, stored, array->rows * array->columns);
        return true;
    }
    for (size_t row = 0; row < array->rows; row++, stored += array->stored_columns)
        for (size_t column = 0; column < array->columns; column++, sum++)
            if (array->sources[column] != ABSENT)
                *sum += stored[array->sources[column]];
    return true;
}

void array_close(struct h5_array *array)
{
    if (!array)
        return;
    rows_close(&array->entries);
    free(array->sources);
    free(array);
}
