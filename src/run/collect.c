/* Brings the ranks' counts of ended kernels, and their logged requests, to the results file. */
#include "run/simulation.h"

#include <stdlib.h>

uint64_t thread_instructions_of(const struct kernel_record *record)
{
    uint64_t total = 0;
    for (size_t sm = 0; sm < record->rows[SHEET_SM]; sm++)
        total += record->sheets[SHEET_SM][sm * SM_COLUMNS + SM_THREAD_INSTRUCTIONS];
    return total;
}

static void add_other_ranks(struct simulation *simulation, struct kernel_record *record)
{
    struct buffer own = {}, others = {};
    if (!is_first_rank(simulation))
        record_pack(record, &own);
    comm_gather(simulation->comm, &own, &others, nullptr);
    for (const uint8_t *next = others.data; next && next < others.data + others.size;)
        next = record_add_packed(record, next);
    buffer_free(&own);
    buffer_free(&others);
}

static bool write_kernel(struct simulation *simulation, uint16_t slot, struct error *error)
{
    const struct kernel_record *record = simulation->gpu->tally.records[slot];
    gpu_complete_record(simulation->gpu, slot);
    unknown_opcodes_add(&simulation->unknown_opcodes, record);
    for (size_t sm = 0; sm < simulation->gpu->config->sm_count; sm++)
        simulation->unresolved_waits +=
            record->sheets[SHEET_SM][sm * SM_COLUMNS + SM_MBARRIER_UNRESOLVED];
    if (simulation->request->on_kernel)
        simulation->request->on_kernel(simulation->request->context, record);
    return results_add_kernel(simulation->writer, record, error);
}

bool collect_kernels(struct simulation *simulation, uint64_t row_limit, struct error *error)
{
    struct gpu *gpu = simulation->gpu;
    uint16_t *slots = BUFFER_ITEMS(&gpu->ended_launches, uint16_t);
    size_t count = BUFFER_COUNT(&gpu->ended_launches, uint16_t), kept = 0;
    bool ok = true;
    for (size_t i = 0; i < count; i++) {
        struct kernel_record *record = gpu->tally.records[slots[i]];
        if (record->facts.row >= row_limit) {
            slots[kept++] = slots[i];
            continue;
        }
        simulation->thread_instructions += thread_instructions_of(record);
        add_other_ranks(simulation, record);
        if (ok && is_first_rank(simulation))
            ok = write_kernel(simulation, slots[i], error);
        gpu_close_launch(gpu, slots[i]);
    }
    gpu->ended_launches.size = kept * sizeof *slots;
    return kept == count || comm_agree(simulation->comm, ok, 0, error);
}

static int compare_requests(const void *left, const void *right)
{
    const struct logged_request *a = left, *b = right;
    if (a->issue_cycle != b->issue_cycle)
        return a->issue_cycle < b->issue_cycle ? -1 : 1;
    return (a->id > b->id) - (a->id < b->id);
}

bool collect_requests(struct simulation *simulation, struct error *error)
{
    if (!simulation->config.stats_request_sampling)
        return true;
    struct buffer all = {};
    comm_gather(simulation->comm, &simulation->gpu->tally.requests, &all, nullptr);
    simulation->gpu->tally.requests.size = 0;
    size_t count = BUFFER_COUNT(&all, struct logged_request);
    bool ok = true;
    if (count) {
        qsort(all.data, count, sizeof(struct logged_request), compare_requests);
        ok = results_add_requests(simulation->writer, BUFFER_ITEMS(&all, struct logged_request),
                                  count, error);
    }
    buffer_free(&all);
    return comm_agree(simulation->comm, ok, 0, error);
}
