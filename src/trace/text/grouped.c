/* Grouped text: .traceg, plain or .xz. A share holds the blocks that begin among its bytes. */
#include "trace/text/line_parser.h"

#include <inttypes.h>

struct grouped_reader {
    struct conversion *conversion;
    struct source *source;
    struct line_parser *parser;
    const char *line; /* the next that is neither blank nor a comment; nullptr at the end */
    struct error *error;
};

static bool peek(struct grouped_reader *reader)
{
    return peek_past_comments(reader->source, &reader->line, reader->error);
}

static bool advance(struct grouped_reader *reader)
{
    reader->source->next = next_line(reader->line);
    return peek(reader);
}

static bool refuse(const struct grouped_reader *reader, const char *problem)
{
    const struct source *source = reader->source;
    const struct conversion *conversion = reader->conversion;
    uint64_t offset = source_offset(source);
    if (reader->line && offset + (uint64_t)(next_line(source->next) - source->next) <= source->size)
        return source_error(source, offset, reader->error, "%s", problem);
    return source_error(source, offset, reader->error,
                        "the file is cut short, at thread block %" PRIu64 " of %" PRIu64,
                        conversion->seen.last + 1, conversion->file->header.block_count);
}

/* The text after "KEY =", or nullptr. */
static const char *value_of(const struct grouped_reader *reader, const char *key)
{
    const char *text = reader->line;
    return text && scan_words(&text, key) && scan_words(&text, "=") ? text : nullptr;
}

static bool number_of(const struct grouped_reader *reader, const char *key, uint64_t *number)
{
    const char *text = value_of(reader, key);
    return text && scan_decimal(&text, UINT64_MAX, number) && at_line_end(text);
}

static bool read_instructions(struct grouped_reader *reader, uint64_t count)
{
    struct source *source = reader->source;
    while (count) {
        if (!reader->line)
            return refuse(reader, "");
        const char *problem = parse_lines(reader->parser, &source->next, source->limit, &count);
        if (problem && !is_comment(reader->line = skip_blanks(source->next)))
            return refuse(reader, *reader->line == '#' || value_of(reader, "warp")
                                      ? "the warp above has fewer instructions than its 'insts'"
                                      : problem);
        if (!peek(reader))
            return false;
    }
    return true;
}

static bool read_warps(struct grouped_reader *reader, uint64_t block)
{
    uint32_t warps_per_block = reader->conversion->file->header.warps_per_block;
    for (uint64_t warp = 0, least = 0, count = 0; number_of(reader, "warp", &warp);
         least = warp + 1) {
        if (warp >= warps_per_block)
            return refuse(reader, "the warp lies outside the thread block");
        if (warp < least)
            return refuse(reader, "the warp is repeated or out of order");
        if (!advance(reader))
            return false;
        if (!number_of(reader, "insts", &count))
            return refuse(reader, "expected 'insts = COUNT'");
        builder_start_warp(reader->conversion->builder, block, (uint32_t)warp);
        if (!advance(reader) || !read_instructions(reader, count))
            return false;
    }
    return true;
}

static bool read_cluster_lines(struct grouped_reader *reader)
{
    for (const char *text = nullptr; (text = reader->line) && scan_words(&text, "cluster");) {
        uint32_t position[3];
        if ((text = value_of(reader, "cluster cta"))) {
            if (!scan_triple(text, position))
                return refuse(reader, "expected 'cluster cta = X,Y,Z'");
            conversion_note_cluster(reader->conversion, position);
        }
        if (!advance(reader))
            return false;
    }
    return true;
}

static bool read_block(struct grouped_reader *reader)
{
    if (!line_is(reader->line, "#BEGIN_TB"))
        return refuse(reader, "expected '#BEGIN_TB'");
    if (!advance(reader))
        return false;
    const char *text = value_of(reader, "thread block"), *problem = nullptr;
    uint32_t position[3];
    uint64_t block = 0;
    if (!text || !scan_triple(text, position))
        return refuse(reader, "expected 'thread block = X,Y,Z'");
    if ((problem = block_number(&reader->conversion->file->header, position, &block)) ||
        (problem = conversion_enter_block(reader->conversion, block)))
        return refuse(reader, problem);
    if (!advance(reader) || !read_cluster_lines(reader) || !read_warps(reader, block))
        return false;
    if (!reader->line || !line_is(reader->line, "#END_TB"))
        return refuse(reader,
                      "expected 'warp = NUMBER' or '#END_TB': is the 'insts' above too low?");
    return advance(reader);
}

/* The share before this one reads and checks what is passed over here. */
static bool find_first_block(struct grouped_reader *reader, uint64_t start)
{
    if (start <= source_offset(reader->source))
        return peek(reader);
    bool ok = source_skip_to(reader->source, start, reader->error) && peek(reader);
    while (ok && reader->line && !line_is(reader->line, "#BEGIN_TB"))
        ok = advance(reader);
    return ok;
}

bool convert_grouped(struct conversion *conversion, struct error *error)
{
    struct source *source = &conversion->file->source;
    struct grouped_reader reader = {conversion, source, line_parser_create(conversion), nullptr,
                                    error};
    uint64_t end = share_of(source->size, conversion->share.to);
    bool ok = find_first_block(&reader, share_of(source->size, conversion->share.from));
    while (ok && reader.line && (source_offset(source) < end || !line_is(reader.line, "#BEGIN_TB")))
        ok = read_block(&reader);
    line_parser_free(reader.parser);
    return ok;
}
