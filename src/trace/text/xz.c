#include "trace/text/xz.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "trace/file.h"

#include <endian.h>
#include <inttypes.h>
#include <isa-l/crc64.h>
#include <lzma.h>
#include <stdlib.h>
#include <string.h>

enum { INPUT_BYTES = 16 << 10, DECODER_MEMORY_BYTES = 1 << 30 };

struct xz_reader {
    int file;
    const char *path;
    uint64_t file_size, input_offset; /* of the next byte to fetch */
    lzma_stream stream;
    lzma_index *index;
    lzma_index_iter place;
    lzma_block block; /* the decoder keeps a pointer to it */
    uint64_t crc;     /* of the block's text so far */
    bool in_block, at_end;
    uint8_t input[INPUT_BYTES];
};

bool is_xz_start(const void *data, size_t size)
{
    static const char magic[] = "\xfd"
                                "7zXZ";
    return size >= sizeof magic && !memcmp(data, magic, sizeof magic);
}

static bool damaged(const struct xz_reader *reader, uint64_t offset, struct error *error)
{
    return bad_input(error, "%s: byte %" PRIu64 ": the xz data is damaged or cut short",
                     reader->path, offset);
}

static bool fetch_input(struct xz_reader *reader, struct error *error)
{
    if (reader->stream.avail_in || reader->input_offset >= reader->file_size)
        return true;
    size_t count = min_of(INPUT_BYTES, reader->file_size - reader->input_offset);
    if (!file_read(reader->file, reader->input_offset, reader->input, count))
        return file_read_error(error, reader->path, reader->input_offset);
    reader->stream.next_in = reader->input;
    reader->stream.avail_in = count;
    reader->input_offset += count;
    return true;
}

static void move_input(struct xz_reader *reader, uint64_t offset)
{
    reader->stream.avail_in = 0;
    reader->input_offset = offset;
}

static bool read_index(struct xz_reader *reader, struct error *error)
{
    lzma_ret status = lzma_file_info_decoder(&reader->stream, &reader->index, DECODER_MEMORY_BYTES,
                                             reader->file_size);
    while (status == LZMA_OK || status == LZMA_SEEK_NEEDED) {
        if (status == LZMA_SEEK_NEEDED)
            move_input(reader, reader->stream.seek_pos);
        if (!fetch_input(reader, error))
            return false;
        status = lzma_code(&reader->stream, LZMA_RUN);
    }
    return status == LZMA_STREAM_END || damaged(reader, reader->file_size, error);
}

struct xz_reader *xz_open(int file, uint64_t file_size, const char *path, struct error *error)
{
    struct xz_reader *reader = allocate(1, sizeof *reader);
    reader->file = file;
    reader->file_size = file_size;
    reader->path = path;
    if (!read_index(reader, error)) {
        xz_close(reader);
        return nullptr;
    }
    xz_seek(reader, 0);
    return reader;
}

void xz_close(struct xz_reader *reader)
{
    if (!reader)
        return;
    lzma_end(&reader->stream);
    lzma_index_end(reader->index, nullptr);
    free(reader);
}

uint64_t xz_text_size(const struct xz_reader *reader)
{
    return lzma_index_uncompressed_size(reader->index);
}

uint64_t xz_block_count(const struct xz_reader *reader)
{
    return lzma_index_block_count(reader->index);
}

uint64_t xz_seek(struct xz_reader *reader, uint64_t offset)
{
    lzma_index_iter_init(&reader->place, reader->index);
    reader->in_block = false;
    reader->at_end = lzma_index_iter_locate(&reader->place, offset);
    return reader->at_end ? xz_text_size(reader) : reader->place.block.uncompressed_file_offset;
}

static bool start_block(struct xz_reader *reader, struct error *error)
{
    uint64_t offset = reader->place.block.compressed_file_offset;
    move_input(reader, offset);
    if (!fetch_input(reader, error))
        return false;
    lzma_filter filters[LZMA_FILTERS_MAX + 1];
    lzma_block *block = &reader->block;
    *block = (lzma_block){.version = 1,
                          .check = reader->place.stream.flags->check,
                          .filters = filters,
                          .header_size = lzma_block_header_size_decode(reader->input[0])};
    if (block->header_size > reader->stream.avail_in ||
        lzma_block_header_decode(block, nullptr, reader->input) != LZMA_OK)
        return damaged(reader, offset, error);
    reader->stream.next_in += block->header_size;
    reader->stream.avail_in -= block->header_size;
    block->uncompressed_size = reader->place.block.uncompressed_size;
    /* ISA-L computes xz's usual check several times faster than liblzma. */
    block->ignore_check = block->check == LZMA_CHECK_CRC64;
    reader->crc = 0;
    bool fits = lzma_raw_decoder_memusage(filters) <= DECODER_MEMORY_BYTES;
    reader->in_block =
        fits && lzma_block_compressed_size(block, reader->place.block.unpadded_size) == LZMA_OK &&
        lzma_block_decoder(&reader->stream, block) == LZMA_OK;
    for (size_t i = 0; filters[i].id != LZMA_VLI_UNKNOWN; i++)
        free(filters[i].options);
    block->filters = nullptr;
    if (!fits)
        return bad_input(error, "%s: its xz settings need over 1 GiB to decompress", reader->path);
    return reader->in_block || damaged(reader, offset, error);
}

static bool passes_check(const struct xz_reader *reader)
{
    uint64_t crc = htole64(reader->crc);
    return !reader->block.ignore_check || !memcmp(&crc, reader->block.raw_check, sizeof crc);
}

bool xz_read(struct xz_reader *reader, char *out, size_t room, size_t *count, struct error *error)
{
    for (*count = 0; !*count && !reader->at_end;) {
        if ((!reader->in_block && !start_block(reader, error)) || !fetch_input(reader, error))
            return false;
        reader->stream.next_out = (uint8_t *)out;
        reader->stream.avail_out = room;
        lzma_ret status = lzma_code(&reader->stream, LZMA_RUN);
        *count = room - reader->stream.avail_out;
        if (reader->block.ignore_check)
            reader->crc = crc64_ecma_refl(reader->crc, (const uint8_t *)out, *count);
        if (status == LZMA_STREAM_END && passes_check(reader)) {
            reader->in_block = false;
            reader->at_end = lzma_index_iter_next(&reader->place, LZMA_INDEX_ITER_NONEMPTY_BLOCK);
        } else if (status != LZMA_OK) {
            return damaged(reader, reader->input_offset - reader->stream.avail_in, error);
        }
    }
    return true;
}
