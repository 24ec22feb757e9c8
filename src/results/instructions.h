/* Counters by instruction, in an order that does not depend on the program's. */
#pragma once

#include "results/reader.h"

/* Sorts by PC, merges rows with the same PC, line and opcode, and returns how many are left. */
size_t merge_instructions(struct results_instruction *rows, size_t count);

/* The instructions that count anything, merged. The caller frees them. */
struct results_instruction *instructions_of_record(const struct kernel_record *record,
                                                   size_t *count);
