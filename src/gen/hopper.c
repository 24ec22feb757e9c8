#include "gen/hopper.h"

#include "base/numbers.h"

enum { BARRIER_ADDRESS = UR(4), BARRIER_STATE = UR(6), DESCRIPTOR = UR(8), PARITY_BIT = 31 };

void relaxed_cluster_barrier(struct warp *warp)
{
    compute(warp, OP("UCGABAR_ARV", NONE));
    compute(warp, OP("UCGABAR_WAIT", NONE));
    compute(warp, OP("CCTL.IVALL", NONE));
}

void cluster_barrier(struct warp *warp)
{
    compute(warp, OP("MEMBAR.ALL.CTA", NONE));
    compute(warp, OP("MEMBAR.ALL.GPU", NONE));
    compute(warp, OP("ERRBAR", NONE));
    compute(warp, OP("CGAERRBAR", NONE));
    relaxed_cluster_barrier(warp);
}

static void operate(struct warp *warp, struct operation operation, uint32_t lanes, uint64_t address,
                    uint64_t value)
{
    static const struct instruction_text form = {.has_addresses = true, .has_value = true};
    uint32_t predicate = warp->predicate;
    warp->predicate &= lanes;
    if (emit_step(warp, operation, &form)) {
        builder_strided_addresses(warp->builder, address, 0);
        builder_value(warp->builder, value);
    }
    warp->predicate = predicate;
}

void mbarrier_init(struct warp *warp, uint64_t address, uint32_t arrivals)
{
    /* The state holds the negated count twice: as expected, and as still pending. */
    uint64_t negated = bit_at(20) - arrivals;
    operate(warp, OP("SYNCS.EXCH.64", NONE, BARRIER_ADDRESS, BARRIER_STATE), 1, address,
            negated << 43 | negated << 1);
}

void mbarrier_arrive_and_expect(struct warp *warp, uint64_t address, uint32_t bytes)
{
    compute(warp, OP("MOV", SCRATCH));
    operate(warp, OP("SYNCS.ARRIVE.TRANS64", NONE, BARRIER_ADDRESS, SCRATCH), 1, address, bytes);
}

void mbarrier_arrive(struct warp *warp, uint64_t address)
{
    compute(warp, OP("PRMT", SCRATCH, SHARED_POINTER));
    operate(warp, OP("SYNCS.ARRIVE.TRANS64.RED.A1T0", NONE, SCRATCH), 1, address, 0);
}

static void mark(struct warp *warp, struct code_slot *slot, const char *marker)
{
    if (!warp->active)
        return;
    if (!slot->operation.opcode) {
        struct instruction_text text = {.opcode = marker};
        *slot = (struct code_slot){OP(marker, NONE), builder_instruction(warp->builder, &text)};
    }
    builder_step(warp->builder, slot->handle, ALL_LANES);
}

void mbarrier_wait(struct warp *warp, uint64_t address, unsigned parity)
{
    compute(warp, OP("SHF.L.U32", SCRATCH, COUNTER));
    mark(warp, &warp->markers[0], "REPLAY_START");
    operate(warp, OP("SYNCS.PHASECHK.TRANS64.TRYWAIT", NONE, BARRIER_ADDRESS, SCRATCH), ALL_LANES,
            address, (uint64_t)parity << PARITY_BIT);
    reconverge(warp, branch(warp, ALL_LANES)); /* the one pass that a trace keeps falls through */
    mark(warp, &warp->markers[1], "REPLAY_END");
}

/* Returns the number of runs. */
static uint32_t clip_box(const struct matrix *matrix, struct box box, int64_t *runs)
{
    uint64_t pitch = matrix_pitch(matrix->row_bytes);
    if (box.row >= matrix->rows || box.byte >= pitch)
        return 0;
    uint64_t rows = min_of(box.rows, matrix->rows - box.row);
    uint64_t bytes = min_of(box.row_bytes, pitch - box.byte);
    if (bytes == pitch) {
        bytes *= rows;
        rows = 1;
    }
    for (uint64_t row = 0; row < rows; row++) {
        runs[2 * row] = (int64_t)(row * pitch);
        runs[2 * row + 1] = (int64_t)bytes;
    }
    return (uint32_t)rows;
}

void bulk_copy(struct warp *warp, const char *opcode, const struct matrix *matrix, struct box box,
               uint64_t mbarrier, uint16_t multicast)
{
    static const struct instruction_text form = {.has_transfer = true};
    compute(warp, OP("UIADD3", DESCRIPTOR, DESCRIPTOR));
    uint32_t predicate = warp->predicate;
    warp->predicate &= 1;
    if (emit_step(warp, OP(opcode, NONE), &form)) {
        int64_t runs[2 * MAX_BOX_ROWS];
        struct bulk_transfer transfer = {.mbarrier = mbarrier,
                                         .bytes = box.rows * box.row_bytes,
                                         .multicast = multicast,
                                         .run_count = clip_box(matrix, box, runs),
                                         .runs = runs};
        if (transfer.run_count)
            transfer.base = matrix->base + box.row * matrix_pitch(matrix->row_bytes) + box.byte;
        builder_transfer(warp->builder, &transfer);
    }
    warp->predicate = predicate;
}

void group_mma(struct warp *warp, const char *opcode, uint16_t sums, bool commits)
{
    static const struct instruction_text forms[] = {{}, {.commits_group = true}};
    emit_step(warp, OP(opcode, sums, DESCRIPTOR, sums), &forms[commits]);
}
