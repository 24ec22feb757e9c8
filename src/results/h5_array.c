/* Reads arrays of counts, a chunk at a time. */
#include "results/h5_input.h"

#include <isa-l/igzip_lib.h>
#include <stdlib.h>
#include <string.h>

enum { ABSENT = -1 };

struct h5_array {
    hid_t dataset;
    uint64_t length, rows;
    unsigned columns, stored_columns;
    int *sources;    /* each column's place in the file, or ABSENT */
    bool is_current; /* the file's columns are this release's */
    bool is_ours;    /* no tool has chunked or compressed it in another way */
    uint64_t chunk_entries, first, *chunk;
};

static bool match_columns(struct h5_array *array, const struct counter_list *columns)
{
    SCOPED_ID attribute = H5Aopen(array->dataset, "columns", H5P_DEFAULT);
    SCOPED_ID space = H5Aget_space(attribute);
    SCOPED_ID type = h5_field_type(&(struct field){.type = FIELD_TEXT});
    if (H5Sget_simple_extent_npoints(space) != array->stored_columns)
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
    for (unsigned i = 0; i < array->stored_columns; i++)
        H5free_memory(names[i]);
    free(names);
    return ok;
}

static void find_chunks(struct h5_array *array, int axes, const hsize_t *shape)
{
    SCOPED_ID creation = H5Dget_create_plist(array->dataset);
    SCOPED_ID type = H5Dget_type(array->dataset);
    hsize_t chunk[MAX_AXES] = {1};
    array->is_ours =
        H5Pget_chunk(creation, axes, chunk) == axes &&
        memcmp(chunk + 1, shape + 1, (axes - 1) * sizeof *shape) == 0 &&
        H5Pget_nfilters(creation) == 1 &&
        H5Pget_filter2(creation, 0, NULL, NULL, NULL, 0, NULL, NULL) == H5Z_FILTER_DEFLATE &&
        H5Tequal(type, H5T_NATIVE_UINT64) > 0;
    array->chunk_entries = chunk[0];
    array->first = UINT64_MAX;
    array->chunk = allocate(chunk[0] * array->rows, array->stored_columns * sizeof(uint64_t));
}

struct h5_array *array_open(const struct h5_input *input, const struct array_layout *layout)
{
    struct h5_array *array = allocate(1, sizeof *array);
    array->dataset = H5Dopen2(input->file, layout->path, H5P_DEFAULT);
    hsize_t shape[MAX_AXES];
    int axes = layout->rows ? 3 : 2;
    if (h5_shape(array->dataset, shape) == axes && (!layout->rows || shape[1] == layout->rows)) {
        array->length = shape[0];
        array->rows = max_of(layout->rows, 1);
        array->columns = layout->columns.count;
        array->stored_columns = (unsigned)shape[axes - 1];
        if (match_columns(array, &layout->columns)) {
            find_chunks(array, axes, shape);
            return array;
        }
    }
    array_close(array);
    return NULL;
}

uint64_t array_length(const struct h5_array *array)
{
    return array->length;
}

static bool inflate(uint8_t *packed, size_t packed_size, void *data, size_t size)
{
    struct inflate_state *state = reallocate(NULL, 1, sizeof *state);
    isal_inflate_init(state);
    state->crc_flag = ISAL_ZLIB;
    state->next_in = packed;
    state->avail_in = (uint32_t)packed_size;
    state->next_out = data;
    state->avail_out = (uint32_t)size;
    bool ok = isal_inflate_stateless(state) == ISAL_DECOMP_OK && !state->avail_out;
    free(state);
    return ok;
}

/* Past HDF5's filters, which take several times as long. */
static bool read_directly(struct h5_array *array)
{
    hsize_t start[MAX_AXES] = {array->first}, packed_size = 0;
    if (H5Dget_chunk_storage_size(array->dataset, start, &packed_size) < 0 || !packed_size)
        return false;
    uint8_t *packed = reallocate(NULL, packed_size, 1);
    uint32_t skipped_filters;
    size_t size = array->chunk_entries * array->rows * array->stored_columns * sizeof(uint64_t);
    bool ok = H5Dread_chunk(array->dataset, H5P_DEFAULT, start, &skipped_filters, packed) >= 0 &&
              !skipped_filters && inflate(packed, packed_size, array->chunk, size);
    free(packed);
    return ok;
}

static bool load_chunk(struct h5_array *array, uint64_t first)
{
    if (first == array->first)
        return true;
    array->first = first;
    return (array->is_ours && read_directly(array)) ||
           h5_read_rows(array->dataset, H5T_NATIVE_UINT64, first,
                        min_of(array->chunk_entries, array->length - first), array->chunk);
}

bool array_add(struct h5_array *array, uint64_t index, uint64_t *sum)
{
    uint64_t place = index % array->chunk_entries;
    if (index >= array->length || !load_chunk(array, index - place))
        return false;
    const uint64_t *stored = array->chunk + place * array->rows * array->stored_columns;
    if (array->is_current) {
        add_counts(sum, stored, array->rows * array->columns);
        return true;
    }
    for (uint64_t row = 0; row < array->rows; row++, stored += array->stored_columns)
        for (unsigned column = 0; column < array->columns; column++, sum++)
            if (array->sources[column] != ABSENT)
                *sum += stored[array->sources[column]];
    return true;
}

void array_close(struct h5_array *array)
{
    if (!array)
        return;
    h5_release(&array->dataset);
    free(array->sources);
    free(array->chunk);
    free(array);
}
