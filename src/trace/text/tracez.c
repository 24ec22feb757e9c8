/* .tracez: each warp's lines in zstd frames, with an index at the end of the file. A share holds a
 * range of the index's blocks. */
#include "trace/file.h"
#include "trace/text/line_parser.h"

#include <endian.h>
#include <inttypes.h>
#include <zstd.h>

enum { WINDOW_BYTES = 32 << 10, MOST_DICTIONARY_BYTES = 1 << 20, MOST_FRAME_BYTES = 256 << 20 };

/* Reads on through a stretch of the file. */
struct window {
    uint64_t offset, end;
    uint64_t held_offset;
    struct buffer held;
};

struct tracez_reader {
    struct conversion *conversion;
    const struct source *source;
    struct window index, records;
    uint64_t record_offset; /* where the last warp's record ended, or 0 */
    ZSTD_DCtx *zstd;
    struct buffer text;
    struct line_parser *parser;
    struct error *error;
};

static bool refuse(const struct tracez_reader *reader, uint64_t offset, const char *problem)
{
    return bad_input(reader->error, "%s: byte %" PRIu64 ": %s", reader->source->path, offset,
                     problem);
}

static bool damaged(const struct tracez_reader *reader, uint64_t offset)
{
    return refuse(reader, offset, "the .tracez file is damaged or cut short");
}

static const uint8_t *take(const struct tracez_reader *reader, struct window *window, size_t size)
{
    if (window->offset > window->end || size > window->end - window->offset) {
        damaged(reader, min_of(window->offset, window->end));
        return nullptr;
    }
    if (!window->held.data || window->offset < window->held_offset ||
        window->offset + size > window->held_offset + window->held.size) {
        size_t count = min_of(max_of(size, WINDOW_BYTES), window->end - window->offset);
        buffer_reserve(&window->held, count + 1);
        window->held.size = count;
        window->held_offset = window->offset;
        if (!file_read(reader->source->file, window->offset, window->held.data, count)) {
            file_read_error(reader->error, reader->source->path, window->offset);
            return nullptr;
        }
    }
    window->offset += size;
    return window->held.data + (window->offset - size - window->held_offset);
}

static bool take_words(const struct tracez_reader *reader, struct window *window, uint32_t *words,
                       size_t count)
{
    const uint8_t *bytes = take(reader, window, count * sizeof *words);
    if (!bytes)
        return false;
    memcpy(words, bytes, count * sizeof *words);
    for (size_t i = 0; i < count; i++)
        words[i] = le32toh(words[i]);
    return true;
}

static bool decompress_chunk(struct tracez_reader *reader)
{
    uint64_t offset = reader->records.offset;
    uint32_t size = 0;
    if (!take_words(reader, &reader->records, &size, 1))
        return false;
    if (size > MOST_FRAME_BYTES)
        return damaged(reader, offset);
    const uint8_t *frame = take(reader, &reader->records, size);
    if (!frame)
        return false;
    unsigned long long text_size = ZSTD_getFrameContentSize(frame, size);
    if (text_size >= ZSTD_CONTENTSIZE_ERROR)
        return damaged(reader, offset);
    if (text_size > MOST_FRAME_BYTES)
        return refuse(reader, offset, "the frame holds more than the limit of 256 MiB");
    buffer_reserve(&reader->text, text_size + LINE_PADDING);
    if (ZSTD_decompressDCtx(reader->zstd, reader->text.data, text_size, frame, size) != text_size)
        return damaged(reader, offset);
    reader->text.data[text_size] = '\n';
    reader->text.size = text_size + 1;
    return true;
}

static bool read_chunk(struct tracez_reader *reader, uint32_t line_count)
{
    uint64_t offset = reader->records.offset, left = UINT64_MAX;
    if (!decompress_chunk(reader))
        return false;
    const char *text = (const char *)reader->text.data;
    const char *problem = parse_lines(reader->parser, &text, text + reader->text.size, &left);
    if (problem)
        return bad_input(reader->error, "%s: line %" PRIu64 " of the frame at byte %" PRIu64 ": %s",
                         reader->source->path, UINT64_MAX - left + 1, offset, problem);
    return UINT64_MAX - left == line_count || damaged(reader, offset);
}

struct warp_entry {
    uint32_t lines, chunks, offset_low, offset_high;
};

/* The container has no checksum, so all that it says twice is compared. */
static bool read_warp(struct tracez_reader *reader, const struct warp_entry *entry)
{
    uint64_t offset = (uint64_t)entry->offset_high << 32 | entry->offset_low, lines = 0;
    if (reader->record_offset && offset != reader->record_offset)
        return damaged(reader, reader->index.offset);
    reader->records.offset = offset;
    uint32_t counts[2];
    if (!take_words(reader, &reader->records, counts, 2))
        return false;
    if (counts[0] != entry->lines || counts[1] != entry->chunks)
        return damaged(reader, offset);
    for (uint32_t chunk = 0, count = 0; chunk < entry->chunks; chunk++, lines += count)
        if (!take_words(reader, &reader->index, &count, 1) || !read_chunk(reader, count))
            return false;
    reader->record_offset = reader->records.offset;
    return lines == entry->lines || damaged(reader, offset);
}

static bool read_block(struct tracez_reader *reader, bool is_wanted)
{
    enum { POSITION = 0, IN_CLUSTER = 6, WARP_COUNT = 10, BLOCK_WORDS };
    struct conversion *conversion = reader->conversion;
    uint64_t offset = reader->index.offset, block = 0;
    uint32_t words[BLOCK_WORDS];
    if (!take_words(reader, &reader->index, words, BLOCK_WORDS))
        return false;
    const char *problem = block_number(&conversion->file->header, &words[POSITION], &block);
    if (problem || (is_wanted && (problem = conversion_enter_block(conversion, block))))
        return refuse(reader, offset, problem);
    if (words[WARP_COUNT] > conversion->file->header.warps_per_block)
        return damaged(reader, offset);
    conversion_note_cluster(conversion, &words[IN_CLUSTER]);
    for (uint32_t warp = 0, warp_count = words[WARP_COUNT]; warp < warp_count; warp++) {
        if (!take_words(reader, &reader->index, words, 4))
            return false;
        struct warp_entry entry = {words[0], words[1], words[2], words[3]};
        if (!is_wanted) {
            reader->index.offset += (uint64_t)entry.chunks * sizeof(uint32_t);
            continue;
        }
        builder_start_warp(conversion->builder, block, warp);
        if (!read_warp(reader, &entry))
            return false;
    }
    return true;
}

static bool read_dictionary_and_footer(struct tracez_reader *reader)
{
    uint64_t size = reader->source->size, start = source_offset(reader->source) + 1;
    uint32_t words[2];
    reader->index = (struct window){.offset = size - sizeof words, .end = size};
    if (!take_words(reader, &reader->index, words, 2))
        return false;
    reader->index.end -= sizeof words;
    reader->index.offset = (uint64_t)words[1] << 32 | words[0];
    if (reader->index.offset > reader->index.end)
        return damaged(reader, reader->index.end);

    reader->records = (struct window){.offset = start, .end = reader->index.offset};
    if (!take_words(reader, &reader->records, words, 2))
        return false;
    if (words[0] > MOST_DICTIONARY_BYTES)
        return damaged(reader, start);
    const uint8_t *dictionary = take(reader, &reader->records, words[0]);
    return dictionary &&
           (!ZSTD_isError(ZSTD_DCtx_loadDictionary(reader->zstd, dictionary, words[0])) ||
            damaged(reader, start));
}

static bool read_blocks(struct tracez_reader *reader)
{
    uint32_t count = 0;
    if (!take_words(reader, &reader->index, &count, 1))
        return false;
    struct share share = reader->conversion->share;
    uint64_t first = share_of(count, share.from), end = share_of(count, share.to);
    for (uint64_t place = 0; place < end; place++)
        if (!read_block(reader, place >= first))
            return false;
    return end < count || reader->index.offset == reader->index.end ||
           damaged(reader, reader->index.offset);
}

bool convert_tracez(struct conversion *conversion, struct error *error)
{
    struct tracez_reader reader = {.conversion = conversion,
                                   .source = &conversion->file->source,
                                   .zstd = ZSTD_createDCtx(),
                                   .parser = line_parser_create(conversion),
                                   .error = error};
    if (!reader.zstd)
        panic("out of memory");
    bool ok = read_dictionary_and_footer(&reader) && read_blocks(&reader);
    line_parser_free(reader.parser);
    ZSTD_freeDCtx(reader.zstd);
    buffer_free(&reader.text);
    buffer_free(&reader.index.held);
    buffer_free(&reader.records.held);
    return ok;
}
