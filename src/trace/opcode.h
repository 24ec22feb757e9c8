/* What the names in a trace line mean. */
#pragma once

#include "trace/trace.h"

#include <stddef.h>

/* Fills in the fields that follow from `opcode`, for any generation of code. */
void opcode_classify(struct trace_instruction *instruction);

/* Settles what also depends on the kernel or on the operands that the trace holds. */
void opcode_specialise(struct trace_instruction *instruction, const struct trace_kernel *kernel);

/* Reads "R4", "UR6", "P0" and the like. False for what names no register. */
bool register_from_name(const char *name, size_t length, uint16_t *number);
