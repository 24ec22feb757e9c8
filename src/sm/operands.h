/* What a step of the trace holds besides its instruction. */
#pragma once

#include "sm/coalescer.h"

struct operands {
    struct warp_access access; /* with an empty mask if there is none */
    uint64_t value;
    const int64_t *transfer; /* where the cursor found one: see operands_transfer */
};

/* LDSM and STSM take a row's address from each of their first lanes. */
enum { MATRIX_ROWS = 8, MATRIX_ROW_BYTES = 16 };

/* Moves the cursor past its step. Address lists stay valid until it goes to another chunk. */
static inline struct operands operands_take(struct warp_cursor *cursor,
                                            const struct trace_instruction *instruction)
{
    struct operands operands = {};
    uint32_t mask = cursor->step++->mask;
    if (!mask)
        return operands;
    if (instruction->has_addresses) {
        struct warp_access *access = &operands.access;
        access->addresses = cursor_addresses(cursor, operand_stream_of(instruction), mask);
        access->mask = mask;
        access->width = (uint32_t)min_of(max_of(instruction->width, 1), MAX_ACCESS_WIDTH);
        if (instruction->matrices) {
            access->mask &= (uint32_t)low_bits(MATRIX_ROWS * instruction->matrices);
            access->width = MATRIX_ROW_BYTES;
        }
    } else if (instruction->has_transfer) {
        operands.transfer = cursor->operands[STREAM_OTHER];
        cursor_transfer(cursor);
    }
    if (instruction->has_value)
        operands.value = cursor_value(cursor, operand_stream_of(instruction));
    return operands;
}

static inline struct bulk_transfer operands_transfer(const struct operands *operands)
{
    return cursor_transfer(&(struct warp_cursor){.operands[STREAM_OTHER] = operands->transfer});
}
