#include "results/h5_rows.h"

#include <isa-l/igzip_lib.h>
#include <stdlib.h>
#include <string.h>

/* What is converted at once from a dataset that cannot be read directly. */
enum { CONVERTED_BYTES = 256 << 10 };

constexpr uint64_t NO_CHUNK = UINT64_MAX;

/* A tool such as h5repack may have chunked or compressed it in another way. */
static void find_chunks(struct h5_rows *rows)
{
    SCOPED_ID creation = H5Dget_create_plist(rows->dataset);
    SCOPED_ID stored = H5Dget_type(rows->dataset);
    hsize_t chunk[MAX_AXES] = {};
    rows->is_direct = H5Pget_chunk(creation, rows->axes, chunk) == rows->axes &&
                      memcmp(chunk + 1, rows->shape + 1, (rows->axes - 1) * sizeof *chunk) == 0 &&
                      H5Pget_nfilters(creation) == 1 &&
                      H5Pget_filter2(creation, 0, nullptr, nullptr, nullptr, 0, nullptr, nullptr) ==
                          H5Z_FILTER_DEFLATE &&
                      H5Tequal(stored, rows->type) > 0;
    rows->chunk_rows = rows->is_direct ? chunk[0] : CONVERTED_BYTES / (rows->row_bytes + 1) + 1;
}

struct h5_rows rows_open(hid_t file, const char *path, hid_t type)
{
    struct h5_rows rows = {.dataset = H5Dopen2(file, path, H5P_DEFAULT),
                           .type = type,
                           .row_bytes = H5Tget_size(type),
                           .first = NO_CHUNK};
    rows.axes = h5_shape(rows.dataset, rows.shape);
    for (int axis = 1; axis < rows.axes; axis++)
        rows.row_bytes *= rows.shape[axis];
    if (rows.axes)
        find_chunks(&rows);
    return rows;
}

static bool inflate_into(void *data, size_t size, uint8_t *packed, size_t packed_size)
{
    struct inflate_state *state = reallocate(nullptr, 1, sizeof *state);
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
static bool read_directly(struct h5_rows *rows, uint64_t first)
{
    size_t size = rows->chunk_rows * rows->row_bytes;
    hsize_t start[MAX_AXES] = {first}, packed_size = 0;
    if (H5Dget_chunk_storage_size(rows->dataset, start, &packed_size) < 0 || !packed_size ||
        packed_size > 2 * size + 1024)
        return false;
    uint8_t *packed = reallocate(nullptr, packed_size, 1);
    uint32_t skipped_filters;
    bool ok = H5Dread_chunk(rows->dataset, H5P_DEFAULT, start, &skipped_filters, packed) >= 0 &&
              !skipped_filters && inflate_into(rows->chunk, size, packed, packed_size);
    free(packed);
    return ok;
}

static bool load_chunk(struct h5_rows *rows, uint64_t first)
{
    if (!rows->chunk)
        rows->chunk = reallocate(nullptr, rows->chunk_rows, rows->row_bytes);
    if (rows->is_direct && read_directly(rows, first))
        return true;
    /* Conversion leaves columns that the file lacks as they are. */
    uint64_t count = min_of(rows->chunk_rows, rows->shape[0] - first);
    memset(rows->chunk, 0, count * rows->row_bytes);
    return h5_read_rows(rows->dataset, rows->type, first, count, rows->chunk);
}

const void *rows_at(struct h5_rows *rows, uint64_t index)
{
    if (index >= rows->shape[0])
        return nullptr;
    uint64_t place = index % rows->chunk_rows, first = index - place;
    if (first != rows->first)
        rows->first = load_chunk(rows, first) ? first : NO_CHUNK;
    return first == rows->first ? rows->chunk + place * rows->row_bytes : nullptr;
}

void rows_close(struct h5_rows *rows)
{
    h5_release(&rows->dataset);
    h5_release(&rows->type);
    free(rows->chunk);
}
