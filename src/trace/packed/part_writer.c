#include "trace/packed/part_writer.h"

#include <stdlib.h>

/* Sizes are of the decoded form, which is what a reader holds. A page takes many short warps but
 * only a little of a long one, because each running warp keeps its page in memory. */
enum {
    PAGE_BYTES = 96 << 10,
    LEAST_WARP_BYTES = 2 << 10,
    ALL_WARPS_BYTES = 2 << 20,
    CHUNK_BYTES = 64,
    MAX_KNOWN_PIECES = 6 << 10, /* so that their index stays in the CPU's cache */
};

struct known_piece {
    uint32_t page, number; /* among the known pages; in that page */
    uint32_t instructions;
    uint64_t digest;
};

struct known_page {
    uint64_t offset;
    size_t unlent_bytes; /* 0 once a later page refers to it */
};

struct part_writer {
    struct store *store;
    const struct program *program;
    uint64_t start;
    size_t warp_bytes; /* how much of one warp a page takes */
    struct part_totals totals;
    uint64_t warp_digest, last_warp;

    /* Instructions are stored in order of first use, which does not depend on who added them. */
    struct buffer stored_order;   /* uint32_t: numbers in the program */
    struct buffer stored_numbers; /* uint32_t by number in the program: the place there, plus 1 */

    struct content_index piece_index;
    struct buffer known_pieces, known_pages;
    size_t lent_bytes;

    struct buffer index; /* for each page where a warp starts: differences of warp and offset */
    uint64_t indexed_warp, indexed_offset;

    struct buffer sections[SECTION_COUNT], content;
    struct content_index pattern_index;
    struct page_tally {
        uint32_t chunks, warps, pieces, steps, words, patterns, offsets;
        size_t bytes, bytes_before_warp;
        struct base_predictor predictor;
    } page;
};

struct part_writer *part_writer_create(struct store *store, const struct program *program,
                                       uint64_t grid_warps)
{
    struct part_writer *writer = allocate(1, sizeof *writer);
    writer->store = store;
    writer->program = program;
    writer->start = store_size(store);
    writer->warp_bytes = max_of(ALL_WARPS_BYTES / grid_warps, LEAST_WARP_BYTES);
    return writer;
}

static uint64_t page_offset(const struct part_writer *writer)
{
    return store_size(writer->store) - writer->start;
}

static uint32_t stored_number(struct part_writer *writer, uint32_t instruction)
{
    while (BUFFER_COUNT(&writer->stored_numbers, uint32_t) <= instruction)
        *BUFFER_PUSH(&writer->stored_numbers, uint32_t) = 0;
    uint32_t *place = &BUFFER_ITEMS(&writer->stored_numbers, uint32_t)[instruction];
    if (!*place) {
        *BUFFER_PUSH(&writer->stored_order, uint32_t) = instruction;
        *place = (uint32_t)BUFFER_COUNT(&writer->stored_order, uint32_t);
    }
    return *place - 1;
}

static void encode_steps(struct part_writer *writer, const struct chunk_contents *chunk,
                         struct known_piece *piece)
{
    uint64_t expected = 0;
    uint32_t listed_mask = 0;
    for (uint32_t i = 0; i < chunk->step_count; i++) {
        struct trace_step step = chunk->steps[i];
        unsigned code = step.mask == UINT32_MAX    ? MASK_FULL
                        : step.mask == 0           ? MASK_EMPTY
                        : step.mask == listed_mask ? MASK_SAME
                                                   : MASK_LISTED;
        if (code == MASK_LISTED) {
            listed_mask = step.mask;
            put_number(&writer->sections[SECTION_MASKS], step.mask);
        }
        uint64_t number = stored_number(writer, step.instruction);
        put_number(&writer->sections[SECTION_STEPS],
                   fold_sign(number - expected) << MASK_BITS | code);
        expected = number + 1;
        piece->instructions +=
            program_at(writer->program, step.instruction)->action != ACTION_MARKER;
        piece->digest =
            scramble(piece->digest + program_digest(writer->program, step.instruction) + step.mask);
    }
    put_number(&writer->sections[SECTION_CHUNKS], chunk->step_count);
    writer->page.steps += chunk->step_count;
    writer->page.bytes += chunk->step_count * sizeof(struct trace_step);
}

/* Each word is stored as a difference from the one `lag` before, in their largest common unit. */
static void encode_offsets(struct buffer *out, const struct pattern *pattern, size_t lag)
{
    const int64_t *offsets = pattern->offsets;
    size_t count = pattern->count;
    uint64_t all_bits = bit_at(62);
    for (size_t i = 0; i < count; i++)
        all_bits |= (uint64_t)offsets[i];
    unsigned shift = lowest_bit(all_bits);
    put_number(out, count);
    put_number(out, shift);
    buffer_reserve(out, out->size + count * MAX_NUMBER_BYTES);
    uint8_t *next = out->data + out->size;
    for (size_t i = 0; i < count; i++) {
        uint64_t earlier = i < lag ? 0 : (uint64_t)(offsets[i - lag] >> shift);
        next = write_number(next, fold_sign((uint64_t)(offsets[i] >> shift) - earlier));
    }
    out->size = (size_t)(next - out->data);
}

/* Says how many of the page's patterns ago it came, or 0 and the offsets. `*unused` is the run's
 * first pattern that no operand has used yet. */
static void encode_pattern(struct part_writer *writer, const struct operand_run *run, int64_t hash,
                           size_t lag, const struct pattern **unused)
{
    struct buffer *out = &writer->sections[SECTION_LANES];
    bool is_new = false;
    uint32_t number =
        content_number(&writer->pattern_index, (XXH128_hash_t){(uint64_t)hash, 0}, &is_new);
    put_number(out, writer->page.patterns - number);
    if (is_new) {
        encode_offsets(out, *unused, lag);
        writer->page.patterns++;
        writer->page.offsets += (uint32_t)(*unused)->count;
        writer->page.bytes += (*unused)->count * sizeof(int64_t);
    }
    if (*unused != patterns_end(run) && (*unused)->hash == hash)
        *unused = pattern_after(*unused);
}

static void encode_operands(struct part_writer *writer, const struct operand_run *run)
{
    size_t count = BUFFER_COUNT(&run->tags, uint32_t);
    const int64_t *words = BUFFER_ITEMS(&run->words, int64_t);
    const struct pattern *unused = BUFFER_ITEMS(&run->patterns, struct pattern);
    unsigned previous = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t tag = BUFFER_ITEMS(&run->tags, uint32_t)[i];
        enum operand_kind kind = tag & KIND_MASK;
        unsigned context =
            (stored_number(writer, tag >> KIND_BITS) + (kind == OPERAND_VALUE ? CONTEXTS / 2 : 0)) %
            CONTEXTS;
        put_number(&writer->sections[SECTION_TAGS],
                   (context - previous) % CONTEXTS << KIND_BITS | kind);
        previous = context;
        put_signed(&writer->sections[SECTION_BASES],
                   (uint64_t)words[0] - predict_base(&writer->page.predictor, context));
        learn_base(&writer->page.predictor, context, (uint64_t)words[0]);
        if (kind == OPERAND_STRIDED)
            put_signed(&writer->sections[SECTION_LANES], (uint64_t)words[1]);
        else if (kind != OPERAND_VALUE)
            encode_pattern(writer, run, words[1], pattern_lag(kind), &unused);
        for (unsigned word = TRANSFER_MBARRIER; kind == OPERAND_TRANSFER && word < TRANSFER_RUNS;
             word++)
            put_number(&writer->sections[SECTION_LANES], (uint64_t)words[word]);
        words += operand_words(kind);
    }
    put_number(&writer->sections[SECTION_CHUNKS], count);
    writer->page.words += (uint32_t)BUFFER_COUNT(&run->words, int64_t);
    writer->page.bytes += run->words.size;
}

/* Writes a reference to the piece, or, if it is new, the mark that its contents come next. */
static struct known_piece *refer(struct part_writer *writer, XXH128_hash_t hash, bool *is_new)
{
    struct buffer *out = &writer->sections[SECTION_CHUNKS];
    uint32_t this_page = (uint32_t)BUFFER_COUNT(&writer->known_pages, struct known_page);
    uint32_t number = content_number(&writer->piece_index, hash, is_new);
    if (*is_new)
        *BUFFER_PUSH(&writer->known_pieces, struct known_piece) =
            (struct known_piece){.page = this_page, .number = writer->page.pieces++};
    struct known_piece *piece = &BUFFER_ITEMS(&writer->known_pieces, struct known_piece)[number];
    put_number(out, *is_new ? PIECE_NEW : PIECE_EARLIER + piece->number);
    if (piece->page != this_page) {
        struct known_page *page =
            &BUFFER_ITEMS(&writer->known_pages, struct known_page)[piece->page];
        writer->lent_bytes += page->unlent_bytes;
        page->unlent_bytes = 0;
        put_number(out, page_offset(writer) - page->offset);
    } else if (!*is_new) {
        put_number(out, 0);
    }
    return piece;
}

static void mix_into_warp(struct part_writer *writer, uint64_t digest)
{
    writer->warp_digest = scramble(writer->warp_digest + digest);
}

static void add_steps(struct part_writer *writer, const struct chunk_contents *chunk)
{
    bool is_new = false;
    struct known_piece *piece = refer(
        writer, XXH3_128bits(chunk->steps, chunk->step_count * sizeof *chunk->steps), &is_new);
    if (is_new)
        encode_steps(writer, chunk, piece);
    writer->totals.warp_instructions += piece->instructions;
    mix_into_warp(writer, piece->digest);
}

static void add_operands(struct part_writer *writer, const struct operand_run *run)
{
    if (!run->tags.size) {
        put_number(&writer->sections[SECTION_CHUNKS], PIECE_NONE);
        return;
    }
    XXH128_hash_t hash = XXH3_128bits(run->words.data, run->words.size);
    mix_into_warp(writer, hash.low64);
    hash.high64 ^= XXH3_64bits(run->tags.data, run->tags.size);
    bool is_new = false;
    refer(writer, hash, &is_new);
    if (is_new)
        encode_operands(writer, run);
}

static void forget_pieces(struct part_writer *writer)
{
    content_index_clear(&writer->piece_index);
    writer->known_pieces.size = 0;
    writer->known_pages.size = 0;
    writer->lent_bytes = 0;
}

static void write_page(struct part_writer *writer)
{
    const struct page_tally *page = &writer->page;
    if (page->pieces)
        *BUFFER_PUSH(&writer->known_pages, struct known_page) =
            (struct known_page){page_offset(writer), page->bytes};
    if (writer->lent_bytes > LENDING_BYTES ||
        BUFFER_COUNT(&writer->known_pieces, struct known_piece) > MAX_KNOWN_PIECES)
        forget_pieces(writer);

    const uint32_t counts[] = {page->chunks, page->warps,    page->pieces, page->steps,
                               page->words,  page->patterns, page->offsets};
    writer->content.size = 0;
    for (size_t i = 0; i < COUNT_OF(counts); i++)
        put_number(&writer->content, counts[i]);
    for (unsigned section = 0; section < SECTION_COUNT; section++) {
        put_bytes(&writer->content, writer->sections[section].data, writer->sections[section].size);
        writer->sections[section].size = 0;
    }
    store_write(writer->store, &writer->content);
    writer->page = (struct page_tally){};
    content_index_clear(&writer->pattern_index);
}

static void start_warp(struct part_writer *writer, uint64_t warp)
{
    if (!writer->page.warps++) {
        put_number(&writer->index, warp - writer->indexed_warp);
        put_number(&writer->index, page_offset(writer) - writer->indexed_offset);
        writer->indexed_warp = warp;
        writer->indexed_offset = page_offset(writer);
        writer->last_warp = 0;
    }
    put_number(&writer->sections[SECTION_CHUNKS], warp - writer->last_warp);
    writer->last_warp = warp;
    writer->warp_digest = scramble(warp + 1);
    writer->page.bytes_before_warp = writer->page.bytes;
}

void part_writer_add(struct part_writer *writer, const struct chunk_contents *chunk)
{
    put_number(&writer->sections[SECTION_CHUNKS], (chunk->starts_warp ? CHUNK_STARTS_WARP : 0) |
                                                      (chunk->ends_warp ? CHUNK_ENDS_WARP : 0));
    if (chunk->starts_warp)
        start_warp(writer, chunk->warp);
    struct page_tally *page = &writer->page;
    add_steps(writer, chunk);
    for (unsigned stream = 0; stream < STREAM_COUNT; stream++)
        add_operands(writer, &chunk->operands[stream]);
    if (chunk->ends_warp)
        writer->totals.digest += writer->warp_digest;

    page->chunks++;
    page->bytes += CHUNK_BYTES;
    /* The first page is filled whatever it holds: in regular code every warp goes on to use it. */
    bool has_enough_of_warp = !chunk->ends_warp && page_offset(writer) &&
                              page->bytes - page->bytes_before_warp >= writer->warp_bytes;
    if (page->bytes >= PAGE_BYTES || has_enough_of_warp)
        write_page(writer);
}

struct part part_writer_finish(struct part_writer *writer, struct part_totals *totals)
{
    if (writer->page.chunks)
        write_page(writer);
    struct part part = {.offset = writer->start, .summary_offset = store_size(writer->store)};
    writer->content.size = 0;
    program_encode(writer->program, &writer->stored_order, &writer->content);
    put_bytes(&writer->content, writer->index.data, writer->index.size);
    store_write(writer->store, &writer->content);
    part.end_offset = store_size(writer->store);
    *totals = writer->totals;

    struct buffer *buffers[] = {&writer->stored_order, &writer->stored_numbers, &writer->index,
                                &writer->known_pieces, &writer->known_pages,    &writer->content};
    for (size_t i = 0; i < COUNT_OF(buffers); i++)
        buffer_free(buffers[i]);
    for (unsigned section = 0; section < SECTION_COUNT; section++)
        buffer_free(&writer->sections[section]);
    content_index_free(&writer->piece_index);
    content_index_free(&writer->pattern_index);
    free(writer);
    return part;
}
