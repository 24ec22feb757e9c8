#include "support/generated.h"

#include "base/numbers.h"
#include "comm/comm.h"
#include "support/testing.h"

#include <stdio.h>

struct trace *open_alone(const char *name)
{
    struct error error = {};
    struct comm *comm = comm_alone();
    struct trace *trace =
        trace_open(name, &(struct trace_options){.scratch_folder = P_tmpdir}, comm, &error);
    comm_leave(comm);
    if (!trace)
        fail_msg("%s: %s", name, error.message);
    return trace;
}

static void take_operands(struct warp_cursor *cursor, struct seen_step *step)
{
    enum operand_stream stream = operand_stream_of(step->instruction);
    if (step->instruction->has_addresses) {
        struct lane_addresses lanes = cursor_addresses(cursor, stream, step->mask);
        step->address_count = count_bits(step->mask);
        for (unsigned i = 0; i < step->address_count; i++)
            step->addresses[i] = lanes.base + (lanes.offsets ? lanes.offsets[i] : i * lanes.stride);
    }
    if (step->instruction->has_transfer)
        step->transfer = cursor_transfer(cursor);
    if (step->instruction->has_value)
        step->value = cursor_value(cursor, stream);
}

void visit_steps(const char *name, step_visitor *visit, void *context)
{
    struct error error = {};
    struct trace *trace = open_alone(name);
    struct trace_program program;
    assert_true(trace_load_kernel(trace, 0, &program, &error));
    struct seen_step step = {.kernel = trace_kernel(trace, 0)};
    for (; step.block < step.kernel->block_count; step.block++) {
        struct warp_cursor cursors[WARP_LANES] = {};
        assert_true(cursors_open_block(trace, 0, step.block, cursors, &error));
        for (step.warp = 0; step.warp < step.kernel->warps_per_block; step.warp++) {
            struct warp_cursor *cursor = &cursors[step.warp];
            while (cursor->step != cursor->end) {
                step.instruction = &program.instructions[cursor->step->instruction];
                step.mask = cursor->step->mask;
                step.address_count = 0;
                if (step.mask)
                    take_operands(cursor, &step);
                visit(&step, context);
                if (++cursor->step == cursor->end)
                    assert_true(cursor_next_chunk(cursor, &error));
            }
            cursor_close(cursor);
        }
    }
    trace_unload_kernel(trace, 0);
    trace_close(trace);
}
