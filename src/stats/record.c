#include "base/memory.h"
#include "stats/catalog.h"
#include "stats/counts.h"

#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

constexpr uint32_t END_OF_SHEET = UINT32_MAX;

static size_t sheet_cells(const struct kernel_record *record, enum sheet sheet)
{
    return (size_t)record->rows[sheet] * sheet_columns(sheet);
}

struct kernel_record *record_new(const struct config *config, const struct trace_kernel *kernel,
                                 struct trace_program program)
{
    struct kernel_record *record = allocate(1, sizeof *record);
    record->kernel = kernel;
    record->program = program;
    size_t cells = 0;
    for (enum sheet sheet = 0; sheet < SHEET_COUNT; sheet++) {
        record->rows[sheet] =
            sheet == SHEET_INSTRUCTION ? program.count : sheet_rows(config, sheet);
        cells += sheet_cells(record, sheet);
    }
    record->sheets[0] = allocate(cells, sizeof(uint64_t));
    for (enum sheet sheet = 1; sheet < SHEET_COUNT; sheet++)
        record->sheets[sheet] = record->sheets[sheet - 1] + sheet_cells(record, sheet - 1);
    return record;
}

void record_free(struct kernel_record *record)
{
    if (record)
        free(record->sheets[0]);
    free(record);
}

void record_pack(const struct kernel_record *record, struct buffer *packed)
{
    buffer_append(packed, &record->dram_end, sizeof record->dram_end);
    for (enum sheet sheet = 0; sheet < SHEET_COUNT; sheet++) {
        unsigned columns = sheet_columns(sheet);
        const uint64_t *cells = record->sheets[sheet];
        for (uint32_t row = 0; row < record->rows[sheet]; row++, cells += columns) {
            if (are_all_zero(cells, columns))
                continue;
            buffer_append(packed, &row, sizeof row);
            buffer_append(packed, cells, columns * sizeof *cells);
        }
        buffer_append(packed, &END_OF_SHEET, sizeof END_OF_SHEET);
    }
}

static void take(const uint8_t **packed, void *value, size_t size)
{
    memcpy(value, *packed, size);
    *packed += size;
}

const uint8_t *record_add_packed(struct kernel_record *record, const uint8_t *packed)
{
    uint64_t value;
    take(&packed, &value, sizeof value);
    record->dram_end = max_of(record->dram_end, value);
    for (enum sheet sheet = 0; sheet < SHEET_COUNT; sheet++) {
        unsigned columns = sheet_columns(sheet);
        uint32_t row;
        for (take(&packed, &row, sizeof row); row != END_OF_SHEET;
             take(&packed, &row, sizeof row)) {
            uint64_t *cells = record->sheets[sheet] + (size_t)row * columns;
            for (unsigned column = 0; column < columns; column++) {
                take(&packed, &value, sizeof value);
                cells[column] += value;
            }
        }
    }
    return packed;
}

/* Linear in the counts, so it stays the same however a PC's work is spread over the program. */
static uint64_t instruction_digest(const struct kernel_record *record)
{
    uint64_t digest = 0;
    const uint64_t *cell = record->sheets[SHEET_INSTRUCTION];
    for (uint32_t row = 0; row < record->program.count; row++) {
        uint64_t pc = record->program.instructions[row].pc;
        for (unsigned column = 0; column < INSTRUCTION_COLUMNS; column++)
            digest += *cell++ * (scramble(pc << 32 | column) | 1);
    }
    return digest;
}

uint64_t record_digest(const struct kernel_record *record)
{
    /* The place in the trace is left out: packing a selection of kernels changes it. */
    const struct kernel_facts *facts = &record->facts;
    const uint64_t values[] = {
        facts->row,           facts->start,           facts->cycles,
        facts->blocks_per_sm, facts->occupancy_limit, facts->l1_bytes,
        facts->is_cut,        record->dram_end,       instruction_digest(record),
    };
    uint64_t digest = XXH3_64bits(values, sizeof values);
    for (enum sheet sheet = 0; sheet < SHEET_COUNT; sheet++)
        if (sheet != SHEET_CURVE && sheet != SHEET_INSTRUCTION)
            digest = XXH3_64bits_withSeed(record->sheets[sheet],
                                          sheet_cells(record, sheet) * sizeof(uint64_t), digest);
    return digest;
}
