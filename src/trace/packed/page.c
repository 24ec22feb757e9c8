#include "trace/packed/page.h"

#include "trace/bounds.h"

#include <stdlib.h>

struct page_decoder {
    struct page *page;
    const struct program *program;
    const uint32_t *numbers;
    size_t number_count;
    struct unpacker in[SECTION_COUNT];
    uint32_t warp_room, piece_room, step_room, word_room, pattern_room, offset_room;
    uint32_t steps, words, patterns;
    uint32_t *pattern_starts; /* and the last one's end, among the offsets after the words */
    struct base_predictor predictor;
};

/* Both forms of addresses are read by one call, so they count as one kind. */
static uint64_t extend_shape(uint64_t shape, enum operand_kind kind)
{
    shape = (shape + (kind == OPERAND_STRIDED ? OPERAND_LISTED : kind)) * 0x9e3779b97f4a7c15;
    return shape ^ shape >> 29;
}

static void expect_operands(const struct trace_instruction *instruction, uint64_t *shapes)
{
    uint64_t *shape = &shapes[instruction->stream];
    if (instruction->has_addresses)
        *shape = extend_shape(*shape, OPERAND_LISTED);
    if (instruction->has_transfer)
        *shape = extend_shape(*shape, OPERAND_TRANSFER);
    if (instruction->has_value)
        *shape = extend_shape(*shape, OPERAND_VALUE);
}

static bool decode_steps(struct page_decoder *decoder, struct piece *piece)
{
    uint32_t count =
        (uint32_t)take_at_most(&decoder->in[SECTION_CHUNKS], decoder->step_room - decoder->steps);
    *piece = (struct piece){.start = decoder->steps, .step_count = count};
    struct trace_step *steps = decoder->page->steps + decoder->steps;
    decoder->steps += count;
    uint32_t masks[] = {[MASK_FULL] = UINT32_MAX, [MASK_LISTED] = 0};
    uint64_t expected = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint64_t code = take_number(&decoder->in[SECTION_STEPS]);
        uint64_t number = expected + unfold_sign(code >> MASK_BITS);
        if (number >= decoder->number_count)
            return false;
        expected = number + 1;
        code &= low_bits(MASK_BITS);
        if (code == MASK_LISTED)
            masks[MASK_SAME] = masks[MASK_LISTED] =
                (uint32_t)take_number(&decoder->in[SECTION_MASKS]);
        steps[i] = (struct trace_step){decoder->numbers[number], masks[code]};
        if (steps[i].mask)
            expect_operands(program_at(decoder->program, steps[i].instruction), piece->shapes);
    }
    return count > 0;
}

static bool decode_offsets(struct page_decoder *decoder, uint32_t lag)
{
    struct unpacker in = decoder->in[SECTION_LANES];
    uint32_t start = decoder->pattern_starts[decoder->patterns];
    uint32_t count = (uint32_t)take_at_most(&in, decoder->offset_room - start);
    uint64_t shift = take_at_most(&in, 63);
    if (decoder->patterns == decoder->pattern_room)
        return false;
    decoder->pattern_starts[++decoder->patterns] = start + count;
    int64_t *offsets = decoder->page->words + decoder->word_room + start;
    for (uint32_t i = 0; i < count; i++)
        offsets[i] =
            (int64_t)((i < lag ? 0 : (uint64_t)offsets[i - lag]) + (take_signed(&in) << shift));
    decoder->in[SECTION_LANES] = in;
    return true;
}

static bool decode_transfer(struct unpacker *in, int64_t *words, const int64_t *runs,
                            uint32_t count)
{
    words[TRANSFER_MBARRIER] = (int64_t)take_number(in);
    words[TRANSFER_BYTES] = (int64_t)take_at_most(in, UINT32_MAX);
    words[TRANSFER_MULTICAST] = (int64_t)take_at_most(in, UINT16_MAX);
    words[TRANSFER_RUNS] = count / 2;
    for (uint32_t i = 1; i < count; i += 2)
        if ((uint64_t)runs[i] > MAX_TRANSFER_BYTES)
            return false;
    return count / 2 <= MAX_TRANSFER_ELEMENTS;
}

static bool decode_patterned(struct page_decoder *decoder, enum operand_kind kind, int64_t *words)
{
    struct unpacker *in = &decoder->in[SECTION_LANES];
    uint64_t age = take_at_most(in, decoder->patterns);
    if (!age && !decode_offsets(decoder, pattern_lag(kind)))
        return false;
    const uint32_t *start = &decoder->pattern_starts[decoder->patterns - max_of(age, 1)];
    const int64_t *offsets = decoder->page->words + decoder->word_room + start[0];
    words[1] = OFFSETS_AHEAD + (offsets - words);
    return kind != OPERAND_TRANSFER || decode_transfer(in, words, offsets, start[1] - start[0]);
}

static bool decode_operands(struct page_decoder *decoder, struct piece *piece)
{
    *piece = (struct piece){.start = decoder->words};
    unsigned context = 0;
    for (uint64_t left = take_number(&decoder->in[SECTION_CHUNKS]); left; left--) {
        uint64_t tag = take_number(&decoder->in[SECTION_TAGS]);
        enum operand_kind kind = tag & KIND_MASK;
        if (operand_words(kind) > decoder->word_room - decoder->words)
            return false;
        int64_t *words = decoder->page->words + decoder->words;
        decoder->words += operand_words(kind);
        piece->shapes[0] = extend_shape(piece->shapes[0], kind);

        context = (context + (tag >> KIND_BITS)) % CONTEXTS;
        uint64_t base =
            predict_base(&decoder->predictor, context) + take_signed(&decoder->in[SECTION_BASES]);
        learn_base(&decoder->predictor, context, base);
        words[0] = (int64_t)base;
        if (kind == OPERAND_STRIDED)
            words[1] = (int32_t)take_signed(&decoder->in[SECTION_LANES]);
        else if (kind != OPERAND_VALUE && !decode_patterned(decoder, kind, words))
            return false;
    }
    return true;
}

static bool decode_reference(struct page_decoder *decoder, struct piece_reference *reference,
                             bool (*decode_piece)(struct page_decoder *, struct piece *))
{
    struct page *page = decoder->page;
    struct unpacker *in = &decoder->in[SECTION_CHUNKS];
    uint32_t code = (uint32_t)take_at_most(in, UINT32_MAX);
    if (code == PIECE_NEW) {
        *reference = (struct piece_reference){0, page->piece_count, true};
        return page->piece_count < decoder->piece_room &&
               decode_piece(decoder, &page->pieces[page->piece_count++]);
    }
    *reference = (struct piece_reference){};
    if (code != PIECE_NONE)
        *reference = (struct piece_reference){take_number(in), code - PIECE_EARLIER, true};
    return true;
}

static bool decode_chunk(struct page_decoder *decoder, uint32_t number)
{
    struct page *page = decoder->page;
    struct chunk *chunk = &page->chunks[number];
    uint64_t flags =
        take_at_most(&decoder->in[SECTION_CHUNKS], CHUNK_STARTS_WARP | CHUNK_ENDS_WARP);
    if (flags & CHUNK_STARTS_WARP) {
        if (page->warp_count == decoder->warp_room)
            return false;
        uint64_t before = page->warp_count ? page->warps[page->warp_count - 1].warp : 0;
        page->warps[page->warp_count++] =
            (struct warp_start){before + take_number(&decoder->in[SECTION_CHUNKS]), number};
    }
    chunk->ends_warp = flags & CHUNK_ENDS_WARP;
    bool ok = decode_reference(decoder, &chunk->steps, decode_steps) && chunk->steps.exists;
    for (unsigned stream = 0; ok && stream < STREAM_COUNT; stream++)
        ok = decode_reference(decoder, &chunk->operands[stream], decode_operands);
    return ok;
}

/* The offsets end with a warp's worth of zeros, in case a pattern is shorter than its step's mask.
 */
static struct page *allocate_page(const struct page_decoder *decoder, uint32_t chunk_count)
{
    size_t words = (size_t)decoder->word_room + decoder->offset_room;
    size_t bytes = sizeof(struct page) + chunk_count * sizeof(struct chunk) +
                   decoder->warp_room * sizeof(struct warp_start) +
                   decoder->piece_room * sizeof(struct piece) +
                   decoder->step_room * sizeof(struct trace_step) +
                   (words + WARP_LANES) * sizeof(int64_t);
    struct page *page = reallocate(nullptr, bytes, 1);
    *page = (struct page){.chunk_count = chunk_count, .chunks = (void *)(page + 1), .bytes = bytes};
    page->warps = (void *)(page->chunks + chunk_count);
    page->pieces = (void *)(page->warps + decoder->warp_room);
    page->steps = (void *)(page->pieces + decoder->piece_room);
    page->words = (void *)(page->steps + decoder->step_room);
    memset(page->words + words, 0, WARP_LANES * sizeof(int64_t));
    return page;
}

struct page *page_decode(const struct buffer *content, const struct program *program,
                         const struct buffer *numbers)
{
    struct page_decoder decoder = {.program = program,
                                   .numbers = BUFFER_ITEMS(numbers, uint32_t),
                                   .number_count = BUFFER_COUNT(numbers, uint32_t)};
    struct unpacker in = unpack(content);
    uint32_t chunk_count = (uint32_t)take_count(&in);
    decoder.warp_room = (uint32_t)take_count(&in);
    decoder.piece_room = (uint32_t)take_count(&in);
    decoder.step_room = (uint32_t)take_count(&in);
    decoder.word_room = (uint32_t)take_count(&in);
    decoder.pattern_room = (uint32_t)take_count(&in);
    decoder.offset_room = (uint32_t)take_count(&in);
    for (unsigned section = 0; section < SECTION_COUNT; section++)
        decoder.in[section] = take_bytes(&in);
    if (in.failed || !chunk_count)
        return nullptr;

    decoder.page = allocate_page(&decoder, chunk_count);
    decoder.pattern_starts =
        allocate((size_t)decoder.pattern_room + 1, sizeof *decoder.pattern_starts);
    bool ok = true;
    for (uint32_t chunk = 0; ok && chunk < chunk_count; chunk++)
        ok = decode_chunk(&decoder, chunk);
    for (unsigned section = 0; section < SECTION_COUNT; section++)
        ok = ok && !decoder.in[section].failed && !bytes_left(&decoder.in[section]);
    ok = ok && decoder.words == decoder.word_room &&
         decoder.pattern_starts[decoder.patterns] == decoder.offset_room;
    free(decoder.pattern_starts);
    if (ok)
        return decoder.page;
    free(decoder.page);
    return nullptr;
}
