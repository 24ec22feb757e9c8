/* Raw text: .trace, where the lines of all warps are interleaved and each starts with its ids. A
 * share holds a range of the grid's blocks, and reads the whole file for them. */
#include "trace/text/fields.h"
#include "trace/text/line_parser.h"
#include "trace/text/warp_sorter.h"

enum { WARP_ID = 3, BLOCK_IDS = 4, IN_CLUSTER_IDS = 7, CLUSTER_IDS = 11 };

struct raw_reader {
    struct conversion *conversion;
    struct line_parser *parser;
    struct error *error;
    unsigned id_fields;
    /* The warp being converted. */
    uint64_t warp, lines;
    uint32_t active_lanes, ended_lanes;
};

/* Moves to the line's first field after the ids. */
static const char *read_ids(struct raw_reader *reader, const char **line, uint64_t *warp)
{
    const struct kernel_file *file = reader->conversion->file;
    const char *problem = nullptr;
    if (!reader->id_fields) {
        if ((problem = count_id_fields(*line, file->has_line_numbers, &reader->id_fields)))
            return problem;
        if (reader->id_fields < BLOCK_IDS)
            return "expected '#BEGIN_TB', or block and warp ids before the PC";
    }
    uint32_t ids[CLUSTER_IDS + 2] = {};
    for (unsigned field = 0; field < reader->id_fields; field++) {
        uint64_t id = 0;
        if (!scan_decimal(line, UINT32_MAX, &id))
            return "expected an instruction, starting with its block and warp ids";
        ids[field] = (uint32_t)id;
    }
    if ((problem = block_number(&file->header, ids, warp)))
        return problem;
    if (ids[WARP_ID] >= file->header.warps_per_block)
        return "the warp lies outside the thread block";
    *warp = *warp * file->header.warps_per_block + ids[WARP_ID];
    if (reader->id_fields >= CLUSTER_IDS)
        conversion_note_cluster(reader->conversion, &ids[IN_CLUSTER_IDS]);
    *line = skip_blanks(*line);
    return **line == '\n' ? "the line ends after its block and warp ids" : nullptr;
}

/* Takes the next instruction line, without its ids. It is nullptr at the end of the file. */
static bool take_line(struct raw_reader *reader, struct source *source, const char **line,
                      uint64_t *warp)
{
    if (!peek_past_comments(source, line, reader->error))
        return false;
    if (!*line)
        return true;
    const char *problem = read_ids(reader, line, warp);
    if (problem)
        return source_error(source, source_offset(source), reader->error, "%s", problem);
    source->next = next_line(*line);
    return true;
}

static bool sort_lines(struct raw_reader *reader, struct warp_sorter *sorter)
{
    struct kernel_file *file = reader->conversion->file;
    struct share share = reader->conversion->share;
    uint64_t first = share_of(file->header.block_count, share.from) * file->header.warps_per_block;
    uint64_t end = share_of(file->header.block_count, share.to) * file->header.warps_per_block;
    for (;;) {
        const char *line = nullptr;
        uint64_t warp = 0;
        if (!take_line(reader, &file->source, &line, &warp))
            return false;
        if (!line)
            return sorter_end_input(sorter, reader->error);
        if (first <= warp && warp < end)
            sorter_add(sorter, warp, line, (size_t)(file->source.next - line));
    }
}

/* Sorting loses a line's place in the file, so this finds the current warp's last line again. */
static bool refuse(struct raw_reader *reader, const char *problem)
{
    struct kernel_file again;
    bool ok = kernel_file_open(&again, reader->conversion->file->source.path, reader->error);
    const char *line = "";
    for (uint64_t warp = 0, count = 0; ok && line && count < reader->lines;
         count += warp == reader->warp)
        ok = take_line(reader, &again.source, &line, &warp);
    if (ok)
        source_error(&again.source, source_offset(&again.source) - 1, reader->error, "%s", problem);
    kernel_file_close(&again);
    return false;
}

/* Nothing else in a raw file shows that it is complete. */
static bool end_warp(struct raw_reader *reader)
{
    return !(reader->active_lanes & ~reader->ended_lanes) ||
           refuse(reader,
                  "the file is cut short: this line's warp has no further line, and no EXIT "
                  "for some of its lanes");
}

static void start_warp(struct raw_reader *reader, uint64_t warp)
{
    struct conversion *conversion = reader->conversion;
    uint32_t warps_per_block = conversion->file->header.warps_per_block;
    uint64_t block = warp / warps_per_block;
    if (!conversion->seen.count || block != conversion->seen.last)
        conversion_enter_block(conversion, block);
    builder_start_warp(conversion->builder, block, (uint32_t)(warp % warps_per_block));
    reader->warp = warp;
    reader->lines = reader->active_lanes = reader->ended_lanes = 0;
}

static bool convert_lines(struct raw_reader *reader, struct sorted_lines lines)
{
    const struct builder *builder = reader->conversion->builder;
    while (lines.text != lines.end) {
        uint64_t count = 1;
        reader->lines++;
        const char *problem = parse_lines(reader->parser, &lines.text, lines.end, &count);
        if (problem)
            return refuse(reader, problem);
        struct trace_step step = builder->steps[builder->step_count - 1];
        const struct trace_instruction *instruction =
            program_at(&builder->program, step.instruction);
        if (instruction->action != ACTION_MARKER)
            reader->active_lanes |= step.mask;
        if (instruction->opcode[0] == 'E' && !strncmp(instruction->opcode, "EXIT", 4))
            reader->ended_lanes |= step.mask;
    }
    return true;
}

static bool convert_sorted(struct raw_reader *reader, struct warp_sorter *sorter)
{
    for (;;) {
        struct sorted_lines lines;
        if (!sorter_next(sorter, &lines, reader->error))
            return false;
        if (!lines.text)
            return end_warp(reader);
        if (!reader->lines || lines.warp != reader->warp) {
            if (!end_warp(reader))
                return false;
            start_warp(reader, lines.warp);
        }
        if (!convert_lines(reader, lines))
            return false;
    }
}

bool convert_raw(struct conversion *conversion, struct error *error)
{
    struct raw_reader reader = {conversion, line_parser_create(conversion), .error = error};
    struct warp_sorter *sorter =
        sorter_create(conversion->scratch_folder, conversion->file->source.size);
    bool ok = sort_lines(&reader, sorter) && convert_sorted(&reader, sorter);
    sorter_free(sorter);
    line_parser_free(reader.parser);
    return ok;
}
