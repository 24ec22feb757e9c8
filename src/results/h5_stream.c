#include "results/h5_stream.h"

#include <isa-l/igzip_lib.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

/* Kernels of different streams finish out of order, so several chunks can be open at once. */
enum { OPEN_CHUNKS = 8 };
/* Larger chunks are quicker to write, and smaller ones to read for a few kernels. */
enum { CHUNK_BYTES = 64 << 10 };

struct chunk {
    uint8_t *rows;
    uint64_t first;
    uint64_t rows_put; /* 0 when the chunk is free */
    uint64_t rows_set; /* rows past these are yet to be cleared, so a short run touches few pages */
    uint64_t last_use;
};

struct h5_stream {
    struct h5_output *output;
    const struct table_layout *table; /* nullptr for an array */
    struct array_layout array;
    hid_t dataset;
    size_t row_bytes; /* in the file */
    uint64_t chunk_rows, length, length_in_file, uses;
    struct chunk chunks[OPEN_CHUNKS];
};

static struct h5_stream *new_stream(struct h5_output *output, size_t row_bytes)
{
    struct h5_stream *stream = allocate(1, sizeof *stream);
    stream->output = output;
    stream->dataset = H5I_INVALID_HID;
    stream->row_bytes = row_bytes;
    stream->chunk_rows = max_of(1, CHUNK_BYTES / row_bytes);
    return stream;
}

struct h5_stream *stream_of_table(struct h5_output *output, const struct table_layout *layout)
{
    struct h5_stream *stream = new_stream(output, fields_size(layout->fields));
    stream->table = layout;
    return stream;
}

struct h5_stream *stream_of_array(struct h5_output *output, struct array_layout layout)
{
    struct h5_stream *stream =
        new_stream(output, max_of(layout.rows, 1) * layout.columns.count * sizeof(uint64_t));
    stream->array = layout;
    return stream;
}

void stream_free(struct h5_stream *stream)
{
    if (!stream)
        return;
    h5_release(&stream->dataset);
    for (unsigned i = 0; i < OPEN_CHUNKS; i++)
        free(stream->chunks[i].rows);
    free(stream);
}

static const char *path_of(const struct h5_stream *stream)
{
    return stream->table ? stream->table->path : stream->array.path;
}

static int shape_of(const struct h5_stream *stream, hsize_t rows, hsize_t shape[MAX_AXES])
{
    int axes = 0;
    shape[axes++] = rows;
    if (stream->array.rows)
        shape[axes++] = stream->array.rows;
    if (!stream->table)
        shape[axes++] = stream->array.columns.count;
    return axes;
}

static void create_dataset(struct h5_stream *stream)
{
    struct h5_output *output = stream->output;
    hsize_t shape[MAX_AXES], most[MAX_AXES], chunk[MAX_AXES];
    int axes = shape_of(stream, stream->length, shape);
    shape_of(stream, H5S_UNLIMITED, most);
    shape_of(stream, stream->chunk_rows, chunk);
    SCOPED_ID space = H5Screate_simple(axes, shape, most);
    SCOPED_ID type =
        stream->table ? h5_row_type(stream->table->fields, 0) : H5Tcopy(H5T_NATIVE_UINT64);
    SCOPED_ID creation = H5Pcreate(H5P_DATASET_CREATE);
    H5Pset_chunk(creation, axes, chunk);
    H5Pset_deflate(creation, 1);
    stream->dataset = output_check(output, H5Dcreate2(output->file, path_of(stream), type, space,
                                                      H5P_DEFAULT, creation, H5P_DEFAULT));
    if (stream->table)
        output_describe_table(output, stream->dataset, stream->table);
    else
        output_describe_array(output, stream->dataset, &stream->array);
}

static void extend_dataset(struct h5_stream *stream)
{
    hsize_t shape[MAX_AXES];
    shape_of(stream, stream->length, shape);
    if (stream->dataset < 0)
        create_dataset(stream);
    else if (stream->length > stream->length_in_file)
        output_check(stream->output, H5Dset_extent(stream->dataset, shape));
    stream->length_in_file = stream->length;
}

/* Makes what HDF5's own filter would, ten times as fast on counters that are mostly zero. */
static size_t deflate_chunk(uint8_t *data, size_t size, uint8_t *packed, size_t room)
{
    struct compressor {
        struct isal_zstream stream;
        uint8_t tables[ISAL_DEF_LVL1_SMALL];
    } *compressor = reallocate(nullptr, 1, sizeof *compressor);
    struct isal_zstream *stream = &compressor->stream;
    isal_deflate_stateless_init(stream);
    stream->level = 1;
    stream->level_buf = compressor->tables;
    stream->level_buf_size = sizeof compressor->tables;
    stream->gzip_flag = IGZIP_ZLIB;
    stream->end_of_stream = true;
    stream->next_in = data;
    stream->avail_in = (uint32_t)size;
    stream->next_out = packed;
    stream->avail_out = (uint32_t)room;
    if (isal_deflate_stateless(stream) != COMP_OK)
        panic("cannot compress %zu bytes of results", size);
    size = stream->total_out;
    free(compressor);
    return size;
}

static void clear_up_to(const struct h5_stream *stream, struct chunk *chunk, uint64_t end)
{
    if (end > chunk->rows_set)
        memset(chunk->rows + chunk->rows_set * stream->row_bytes, 0,
               (end - chunk->rows_set) * stream->row_bytes);
}

static void write_chunk(struct h5_stream *stream, struct chunk *chunk)
{
    clear_up_to(stream, chunk, stream->chunk_rows);
    extend_dataset(stream);
    size_t size = stream->chunk_rows * stream->row_bytes, room = size + size / 1024 + 1024;
    uint8_t *packed = reallocate(nullptr, room, 1);
    hsize_t start[MAX_AXES] = {chunk->first};
    output_check(stream->output,
                 H5Dwrite_chunk(stream->dataset, H5P_DEFAULT, 0, start,
                                deflate_chunk(chunk->rows, size, packed, room), packed));
    free(packed);
    chunk->rows_put = chunk->last_use = 0;
}

static void open_chunk(struct h5_stream *stream, struct chunk *chunk, uint64_t first)
{
    if (chunk->rows_put)
        write_chunk(stream, chunk);
    if (!chunk->rows)
        chunk->rows = reallocate(nullptr, stream->chunk_rows, stream->row_bytes);
    chunk->first = first;
    chunk->rows_set = 0;
    if (first >= stream->length_in_file)
        return;
    SCOPED_ID type = H5Dget_type(stream->dataset);
    chunk->rows_set = min_of(stream->chunk_rows, stream->length_in_file - first);
    if (!h5_read_rows(stream->dataset, type, first, chunk->rows_set, chunk->rows))
        output_check(stream->output, H5I_INVALID_HID);
}

static struct chunk *chunk_from(struct h5_stream *stream, uint64_t first)
{
    struct chunk *oldest = stream->chunks;
    for (struct chunk *chunk = stream->chunks; chunk < stream->chunks + OPEN_CHUNKS; chunk++) {
        if (chunk->rows_put && chunk->first == first)
            return chunk;
        if (chunk->last_use < oldest->last_use)
            oldest = chunk;
    }
    open_chunk(stream, oldest, first);
    return oldest;
}

/* Returns where the rows end. */
static const uint8_t *copy_rows(const struct h5_stream *stream, uint8_t *to, const uint8_t *rows,
                                size_t count)
{
    if (!stream->table) {
        memcpy(to, rows, count * stream->row_bytes);
        return rows + count * stream->row_bytes;
    }
    const struct field_list *fields = stream->table->fields;
    for (size_t row = 0; row < count; row++, rows += stream->table->row_size)
        for (unsigned i = 0; i < fields->count; i++)
            to = mempcpy(to, rows + fields->items[i].offset, fields->items[i].size);
    return rows;
}

void stream_put(struct h5_stream *stream, uint64_t first, const void *rows, size_t count)
{
    while (count) {
        uint64_t place = first % stream->chunk_rows;
        uint64_t part = min_of(count, stream->chunk_rows - place);
        struct chunk *chunk = chunk_from(stream, first - place);
        clear_up_to(stream, chunk, place);
        chunk->rows_set = max_of(chunk->rows_set, place + part);
        rows = copy_rows(stream, chunk->rows + place * stream->row_bytes, rows, part);
        first += part;
        count -= part;
        stream->length = max_of(stream->length, first);
        chunk->last_use = ++stream->uses;
        chunk->rows_put += part;
        if (chunk->rows_put == stream->chunk_rows)
            write_chunk(stream, chunk);
    }
}

uint64_t stream_length(const struct h5_stream *stream)
{
    return stream->length;
}

static void flush(struct h5_stream *stream)
{
    extend_dataset(stream);
    for (struct chunk *chunk = stream->chunks; chunk < stream->chunks + OPEN_CHUNKS; chunk++)
        if (chunk->rows_put)
            write_chunk(stream, chunk);
}

void stream_finish(struct h5_stream *stream)
{
    /* A short run need not compress a whole chunk of zeros. */
    if (stream->dataset < 0 && stream->length < stream->chunk_rows)
        stream->chunk_rows = max_of(stream->length, 1);
    flush(stream);
    output_check(stream->output, H5Dclose(stream->dataset));
    stream->dataset = H5I_INVALID_HID;
}

static void copy_dataset(const struct h5_stream *stream, hid_t from, struct h5_output *to)
{
    const char *path = path_of(stream);
    output_check(to, H5Ocopy(from, path, to->file, path, H5P_DEFAULT, H5P_DEFAULT));
}

void stream_copy_to(struct h5_stream *stream, struct h5_output *other)
{
    flush(stream);
    copy_dataset(stream, stream->output->file, other);
}

void stream_copy_from(struct h5_stream *stream, hid_t file)
{
    struct h5_output *output = stream->output;
    copy_dataset(stream, file, output);
    stream->dataset = output_check(output, H5Dopen2(output->file, path_of(stream), H5P_DEFAULT));
    hsize_t shape[MAX_AXES];
    if (h5_shape(stream->dataset, shape))
        stream->length = stream->length_in_file = shape[0];
}

uint64_t stream_signature(const struct h5_stream *stream)
{
    const struct table_layout *table = stream->table;
    uint64_t signature = scramble(stream->chunk_rows) + stream->row_bytes;
    unsigned count = table ? table->fields->count : stream->array.columns.count;
    for (unsigned i = 0; i < count; i++) {
        const char *key =
            table ? table->fields->items[i].info.key : stream->array.columns.items[i].key;
        signature = XXH3_64bits_withSeed(key, strlen(key), signature);
    }
    return signature;
}
