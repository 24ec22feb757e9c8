#include "report/html/details.h"

#include <stdlib.h>

#include "base/numbers.h"
#include "report/analysis.h"

enum { TOP_STALLING = 10, TOP_CONFLICTING = 6, MOST_FUNCTIONS = 40, MOST_KERNELS = 200 };
/* These keep a page small and quick to write, for any run on any GPU: the bytes of the results file
 * that may be unpacked for each kind of scope, and the loads that the page may hold for each. */
enum { READ_BUDGET = 256 << 20, WHOLE_RUN_BUDGET = 768 << 20, LOAD_BUDGET = 400000 };
/* About what is unpacked to get at one kernel's part of a sheet. */
enum { LEAST_READ = 256 << 10 };

/* A component's load is the sum of some of its counters. */
static const struct {
    enum sheet sheet;
    unsigned column_count, columns[3];
} LOADS[] = {
    {SHEET_SM, 1, {SM_WARP_INSTRUCTIONS}},
    {SHEET_L2, 3, {L2_READ_SECTORS, L2_WRITE_SECTORS, L2_ATOMIC_SECTORS}},
    {SHEET_DRAM, 2, {DRAM_READ_SECTORS, DRAM_WRITE_SECTORS}},
    {SHEET_BANK, 2, {BANK_READ_SECTORS, BANK_WRITE_SECTORS}},
};

struct detailer {
    const struct results *results;
    uint64_t most_scopes;
    struct error *error;
};

static json_t *numbers(const uint64_t *values, size_t count)
{
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(list, json_integer((json_int_t)values[i]));
    return list;
}

static bool add_loads(const struct detailer *detailer, json_t *scope, struct kernel_set kernels)
{
    json_t *loads = json_object();
    json_object_set_new(scope, "loads", loads);
    for (size_t i = 0; i < COUNT_OF(LOADS); i++) {
        enum sheet sheet = LOADS[i].sheet;
        uint64_t *cells = results_read_sheet(detailer->results, sheet, kernels, detailer->error);
        if (!cells)
            return false;
        size_t rows = sheet_rows(detailer->results->run.config, sheet);
        for (size_t row = 0; row < rows; row++) {
            uint64_t load = 0;
            for (unsigned column = 0; column < LOADS[i].column_count; column++)
                load += cells[row * sheet_columns(sheet) + LOADS[i].columns[column]];
            cells[row] = load;
        }
        json_object_set_new(loads, sheet_infos[sheet].name, numbers(cells, rows));
        free(cells);
    }
    return true;
}

static bool add_latency(const struct detailer *detailer, json_t *scope, struct kernel_set kernels)
{
    uint64_t *cells =
        results_read_sheet(detailer->results, SHEET_LATENCY, kernels, detailer->error);
    if (!cells)
        return false;
    json_t *stages = json_array();
    for (size_t stage = 0; stage < STAGE_COUNT; stage++) {
        const uint64_t *row = cells + stage * LATENCY_COLUMNS,
                       *buckets = row + LATENCY_FIRST_BUCKET;
        size_t count = LATENCY_BUCKETS;
        while (count && !buckets[count - 1])
            count--;
        json_array_append_new(stages, json_pack("{so sf sf}", "buckets", numbers(buckets, count),
                                                "median", latency_percentile(row, 0.5), "p99",
                                                latency_percentile(row, 0.99)));
    }
    json_object_set_new(scope, "latency", stages);
    free(cells);
    return true;
}

static json_t *heaviest(struct results_instruction *instructions, size_t count,
                        instruction_weight *weigh, size_t most)
{
    json_t *list = json_array();
    uint64_t total = 0;
    for (size_t i = 0; i < count; i++)
        total += weigh(&instructions[i]);
    size_t shown = min_of(rank_instructions(instructions, count, weigh), most);
    for (size_t i = 0; i < shown; i++) {
        const struct results_instruction *instruction = &instructions[i];
        json_array_append_new(
            list,
            json_pack("{sI sI ss sI sf so}", "pc", (json_int_t)instruction->pc, "line",
                      (json_int_t)instruction->source_line, "opcode", instruction->opcode, "weight",
                      (json_int_t)weigh(instruction), "share", ratio_of(weigh(instruction), total),
                      "counters", numbers(instruction->counters, INSTRUCTION_COLUMNS)));
    }
    return list;
}

static bool add_instructions(const struct detailer *detailer, json_t *scope,
                             struct kernel_set kernels)
{
    size_t count;
    struct results_instruction *instructions =
        results_read_instructions(detailer->results, kernels, &count, detailer->error);
    if (!instructions)
        return false;
    json_object_set_new(scope, "stalling",
                        heaviest(instructions, count, instruction_stalls, TOP_STALLING));
    json_object_set_new(scope, "conflicting",
                        heaviest(instructions, count, instruction_conflicts, TOP_CONFLICTING));
    free(instructions);
    return true;
}

static int rising(const void *first, const void *second)
{
    return compare_unsigned(*(const uint32_t *)first, *(const uint32_t *)second);
}

static int longest_first(const void *first, const void *second, void *results)
{
    const struct results_kernel *kernels = ((const struct results *)results)->kernels;
    uint64_t a = kernels[*(const uint32_t *)first].facts.cycles;
    uint64_t b = kernels[*(const uint32_t *)second].facts.cycles;
    return a != b ? compare_unsigned(b, a) : rising(first, second);
}

/* The caller frees the indices. */
static struct kernel_set longest(const struct results *results, struct kernel_set kernels,
                                 uint32_t count)
{
    uint32_t *indices = allocate(kernels.count, sizeof *indices);
    for (uint32_t i = 0; i < kernels.count; i++)
        indices[i] = kernels.indices[i];
    qsort_r(indices, kernels.count, sizeof *indices, longest_first, (void *)results);
    qsort(indices, count, sizeof *indices, rising);
    return (struct kernel_set){indices, count};
}

static uint64_t read_cost(const struct results *results, struct kernel_set kernels,
                          bool with_instructions)
{
    uint64_t cost = 0;
    for (uint32_t i = 0; i < kernels.count; i++) {
        uint64_t gap = i ? kernels.indices[i] - kernels.indices[i - 1] : 1;
        for (enum sheet sheet = 0; sheet <= SHEET_LATENCY; sheet++) {
            uint64_t bytes =
                sizeof(uint64_t) * sheet_columns(sheet) * sheet_rows(results->run.config, sheet);
            cost += max_of(bytes, min_of(gap * bytes, LEAST_READ));
        }
        if (with_instructions)
            cost += results->kernels[kernels.indices[i]].instruction_count *
                    sizeof(struct results_instruction);
    }
    return cost;
}

/* All the kernels if the budget allows, and otherwise the longest. The caller frees the indices. */
static struct kernel_set affordable(const struct results *results, struct kernel_set kernels,
                                    bool with_instructions, uint64_t budget)
{
    for (uint32_t count = kernels.count;; count /= 2) {
        struct kernel_set chosen = longest(results, kernels, count);
        if (count <= 1 || read_cost(results, chosen, with_instructions) <= budget)
            return chosen;
        free((void *)chosen.indices);
    }
}

static bool describe_scope(const struct detailer *detailer, json_t *scope,
                           struct kernel_set kernels, bool with_instructions, uint64_t budget)
{
    struct kernel_set chosen = affordable(detailer->results, kernels, with_instructions, budget);
    json_object_set_new(scope, "kernels", json_integer(chosen.count));
    bool is_read = add_latency(detailer, scope, chosen) && add_loads(detailer, scope, chosen) &&
                   (!with_instructions || add_instructions(detailer, scope, chosen));
    free((void *)chosen.indices);
    return is_read;
}

static json_t *new_scope(json_t *scopes, uint32_t place)
{
    char key[12];
    snprintf(key, sizeof key, "%u", place);
    json_object_set_new(scopes, key, json_object());
    return json_object_get(scopes, key);
}

/* By their place among the selection's functions. */
static bool describe_functions(const struct detailer *detailer, json_t *scopes,
                               const struct selection *selection)
{
    uint32_t count =
        min_of(selection->function_count, min_of(detailer->most_scopes, MOST_FUNCTIONS));
    uint64_t cost = 0;
    for (uint32_t place = 0; place < count; place++)
        cost += read_cost(detailer->results, selection->functions[place].kernels, true);
    for (uint32_t place = 0; place < count; place++)
        if (!describe_scope(detailer, new_scope(scopes, place), selection->functions[place].kernels,
                            true, cost <= READ_BUDGET ? READ_BUDGET : READ_BUDGET / count))
            return false;
    return true;
}

/* By their place among the selection's kernels. */
static bool describe_kernels(const struct detailer *detailer, json_t *scopes, struct kernel_set all)
{
    uint32_t count = min_of(all.count, min_of(detailer->most_scopes, MOST_KERNELS));
    struct kernel_set chosen = longest(detailer->results, all, count);
    bool is_read = true;
    for (uint32_t place = 0, next = 0; is_read && next < count; place++)
        if (all.indices[place] == chosen.indices[next])
            is_read = describe_scope(detailer, new_scope(scopes, place),
                                     (struct kernel_set){&chosen.indices[next++], 1}, true, 0);
    free((void *)chosen.indices);
    return is_read;
}

json_t *describe_details(const struct selection *selection, struct error *error)
{
    uint64_t scope_loads = 0;
    for (size_t i = 0; i < COUNT_OF(LOADS); i++)
        scope_loads += sheet_rows(selection->results->run.config, LOADS[i].sheet);
    struct detailer detailer = {selection->results, divide_up(LOAD_BUDGET, max_of(scope_loads, 1)),
                                error};

    json_t *whole = json_object(), *functions = json_object(), *kernels = json_object();
    json_t *details =
        json_pack("{so so so}", "whole", whole, "functions", functions, "kernels", kernels);
    if (describe_scope(&detailer, whole, selection->all.kernels, false, WHOLE_RUN_BUDGET) &&
        describe_functions(&detailer, functions, selection) &&
        describe_kernels(&detailer, kernels, selection->all.kernels))
        return details;
    json_decref(details);
    return nullptr;
}
