/* The packed form of a kernel, as its writer and its reader share it. docs/traces.md has the bytes.
 *
 * A kernel is one or more parts, each a range of blocks. A part is a run of pages, then a summary
 * with its static instructions and the first warp of each page. A page is a run of chunks, and a
 * chunk is a few hundred steps of one warp. A chunk's steps, and its operands of each stream, are
 * pieces: the first chunk to use a piece holds it, and later ones refer to it. The offsets of an
 * irregular access from its base, or the runs of a transfer, are a pattern, which a page holds
 * once. */
#pragma once

#include "trace/cursor.h"

struct part {
    uint32_t volume;
    uint64_t offset, summary_offset, end_offset;
};

enum page_section {
    SECTION_CHUNKS,
    SECTION_STEPS,
    SECTION_MASKS,
    SECTION_TAGS,
    SECTION_BASES,
    SECTION_LANES,
    SECTION_COUNT
};

enum { CHUNK_STARTS_WARP = 1, CHUNK_ENDS_WARP = 2 };

/* An earlier piece is PIECE_EARLIER plus its number in its page, then the bytes back to that page.
 */
enum { PIECE_NONE, PIECE_NEW, PIECE_EARLIER };

/* A step's low bits. MASK_SAME is the piece's last listed mask. */
enum { MASK_FULL, MASK_EMPTY, MASK_SAME, MASK_LISTED, MASK_BITS = 2 };

/* An operand's tag is a context, shifted, and a kind. Each base is stored as a difference from the
 * page's last one of the same context, which the writer takes from the instruction. */
enum operand_kind { OPERAND_STRIDED, OPERAND_LISTED, OPERAND_VALUE, OPERAND_TRANSFER };
enum { KIND_BITS = 2, KIND_MASK = 3, CONTEXTS = 512 };

struct base_predictor {
    uint64_t latest, by_context[CONTEXTS]; /* 0 stands for the latest of any context */
};

static inline uint64_t predict_base(const struct base_predictor *predictor, unsigned context)
{
    return predictor->by_context[context] ? predictor->by_context[context] : predictor->latest;
}

static inline void learn_base(struct base_predictor *predictor, unsigned context, uint64_t base)
{
    predictor->by_context[context] = predictor->latest = base;
}

/* A transfer's words in memory. The first two are as for addresses with offsets. */
enum {
    TRANSFER_BASE,
    TRANSFER_PATTERN,
    TRANSFER_MBARRIER,
    TRANSFER_BYTES,
    TRANSFER_MULTICAST,
    TRANSFER_RUNS,
    TRANSFER_WORDS
};

static inline unsigned operand_words(enum operand_kind kind)
{
    return kind == OPERAND_TRANSFER ? TRANSFER_WORDS : kind == OPERAND_VALUE ? 1 : 2;
}

/* A lane's offset is like the one before it. A transfer's pattern is pairs of offset and bytes. */
static inline unsigned pattern_lag(enum operand_kind kind)
{
    return kind == OPERAND_TRANSFER ? 2 : 1;
}

/* The writer lets chunks refer to this many decoded bytes of earlier pages, so a reader that keeps
 * as many never decodes one twice. */
enum { LENDING_BYTES = 4 << 20 };
