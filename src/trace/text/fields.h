/* An instruction line, field by field. Whatever returns text returns what is wrong, or nullptr. */
#pragma once

#include "trace/packed/builder_state.h"
#include "trace/text/kernel_file.h"

enum { MASK_DIGITS = 8 };

/* A line as far as its width, with the fields that only some opcodes have further on. */
struct line_fields {
    struct trace_instruction instruction;
    uint32_t mask;
    const char *mask_text, *operands; /* `operands` is just after the width */
    uint32_t width;
    unsigned destination_count, source_count;
    bool reads_tail; /* the fields after the operands count too */
    uint64_t value;
};

/* How many block, warp, cluster and SM numbers start the line: no header key says. */
const char *count_id_fields(const char *line, bool has_line_numbers, unsigned *count);

/* `line` starts after any of those numbers. */
const char *read_fields(const struct kernel_file *file, struct program *program, const char *line,
                        struct line_fields *fields);

/* Gives the builder's last step its operand. */
const char *emit_transfer(struct builder *builder, const struct line_fields *fields);
