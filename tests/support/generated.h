/* Opens a workload, and shows a test each step of its first kernel with the operands unpacked. */
#pragma once

#include "trace/cursor.h"

struct seen_step {
    const struct trace_kernel *kernel;
    const struct trace_instruction *instruction;
    uint64_t block;
    uint32_t warp, mask;
    unsigned address_count;
    uint64_t addresses[WARP_LANES]; /* of the active lanes */
    struct bulk_transfer transfer;
    uint64_t value;
};

typedef void step_visitor(const struct seen_step *step, void *context);

/* Fails the test if the trace is refused. */
struct trace *open_alone(const char *name);
void visit_steps(const char *name, step_visitor *visit, void *context);
