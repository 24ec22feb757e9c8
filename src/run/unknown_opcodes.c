#include "run/unknown_opcodes.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_NAMED = 32 };

struct opcode_count {
    char name[32];
    uint64_t count;
};

static void add_count(struct unknown_opcodes *unknown, const char *opcode, uint64_t count)
{
    struct opcode_count added = {.count = count};
    size_t known = BUFFER_COUNT(&unknown->counts, struct opcode_count);
    snprintf(added.name, sizeof added.name, "%.*s", (int)strcspn(opcode, "."), opcode);
    for (size_t i = 0; i < known; i++) {
        struct opcode_count *earlier = &BUFFER_ITEMS(&unknown->counts, struct opcode_count)[i];
        if (i == MOST_NAMED || strcmp(earlier->name, added.name) == 0) {
            earlier->count += count;
            return;
        }
    }
    if (known == MOST_NAMED)
        snprintf(added.name, sizeof added.name, "others");
    *BUFFER_PUSH(&unknown->counts, struct opcode_count) = added;
}

void unknown_opcodes_add(struct unknown_opcodes *unknown, const struct kernel_record *record)
{
    for (size_t i = 0; i < record->program.count; i++)
        if (record->program.instructions[i].is_unknown)
            add_count(
                unknown, record->program.instructions[i].opcode,
                record->sheets[SHEET_INSTRUCTION][i * INSTRUCTION_COLUMNS + INSTRUCTION_ISSUED]);
}

char *unknown_opcodes_warning(const struct unknown_opcodes *unknown)
{
    char *warning = nullptr;
    for (size_t i = 0; i < BUFFER_COUNT(&unknown->counts, struct opcode_count); i++) {
        const struct opcode_count *opcode = &BUFFER_ITEMS(&unknown->counts, struct opcode_count)[i];
        char *longer = format_text("%s%s %s (%" PRIu64 " issued)",
                                   warning ? warning : "unknown opcodes ran on the integer unit",
                                   warning ? "," : ":", opcode->name, opcode->count);
        free(warning);
        warning = longer;
    }
    return warning;
}
