#include "results/instructions.h"

#include "results/utf8.h"

#include <stdlib.h>
#include <string.h>

static int by_place(const void *left, const void *right)
{
    const struct results_instruction *a = left, *b = right;
    if (a->pc != b->pc)
        return compare_unsigned(a->pc, b->pc);
    if (a->source_line != b->source_line)
        return compare_unsigned(a->source_line, b->source_line);
    return strcmp(a->opcode, b->opcode);
}

size_t merge_instructions(struct results_instruction *rows, size_t count)
{
    qsort(rows, count, sizeof *rows, by_place);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        if (kept && by_place(&rows[kept - 1], &rows[i]) == 0)
            add_counts(rows[kept - 1].counters, rows[i].counters, INSTRUCTION_COLUMNS);
        else
            rows[kept++] = rows[i];
    }
    return kept;
}

struct results_instruction *instructions_of_record(const struct kernel_record *record,
                                                   size_t *count)
{
    struct results_instruction *rows = reallocate(nullptr, record->program.count, sizeof *rows);
    struct results_instruction *row = rows;
    const uint64_t *counters = record->sheets[SHEET_INSTRUCTION];
    for (uint32_t i = 0; i < record->program.count; i++, counters += INSTRUCTION_COLUMNS) {
        if (are_all_zero(counters, INSTRUCTION_COLUMNS))
            continue;
        const struct trace_instruction *instruction = &record->program.instructions[i];
        row->kernel = record->facts.row;
        row->pc = instruction->pc;
        row->source_line = instruction->source_line;
        copy_valid_utf8(row->opcode, sizeof row->opcode, instruction->opcode);
        memcpy(row->counters, counters, sizeof row->counters);
        row++;
    }
    *count = merge_instructions(rows, (size_t)(row - rows));
    return rows;
}
