#include "report/html/details.h"

#include <stdlib.h>

#include "base/numbers.h"
#include "report/analysis.h"

enum { TOP_STALLING = 12, TOP_CONFLICTING = 6, MOST_FUNCTIONS = 40, MOST_KERNELS = 200 };
/* Of the components' counters, the most that are read for each kind of scope, and the most loads
 * that a page holds. They keep a page small and quick to write, on any GPU. */
enum { CELL_BUDGET = 24 << 20, LOAD_BUDGET = 400000 };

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
    uint64_t kernel_cells, scope_loads; /* what one kernel costs to read, and one scope to hold */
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
    json_t *loads = json_pack("{sI}", "kernels", (json_int_t)kernels.count);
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
    size_t shown = min_of(rank_instructions(instructions, count, weigh), most);
    for (size_t i = 0; i < shown; i++) {
        const struct results_instruction *instruction = &instructions[i];
        json_array_append_new(list, json_pack("{sI sI ss sI so}", "pc", (json_int_t)instruction->pc,
                                              "line", (json_int_t)instruction->source_line,
                                              "opcode", instruction->opcode, "weight",
                                              (json_int_t)weigh(instruction), "counters",
                                              numbers(instruction->counters, INSTRUCTION_COLUMNS)));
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
                                 uint64_t most)
{
    uint32_t *indices = allocate(kernels.count, sizeof *indices);
    for (uint32_t i = 0; i < kernels.count; i++)
        indices[i] = kernels.indices[i];
    qsort_r(indices, kernels.count, sizeof *indices, longest_first, (void *)results);
    uint32_t count = min_of(kernels.count, most);
    qsort(indices, count, sizeof *indices, rising);
    return (struct kernel_set){indices, count};
}

/* Loads cover only the longest kernels if all of them would cost more than `cells`. */
static bool describe_scope(const struct detailer *detailer, json_t *scope,
                           struct kernel_set kernels, uint64_t cells)
{
    struct kernel_set loaded =
        longest(detailer->results, kernels, max_of(cells / detailer->kernel_cells, 1));
    bool is_read = add_latency(detailer, scope, kernels) && add_loads(detailer, scope, loaded);
    free((void *)loaded.indices);
    return is_read;
}

static bool describe_function(const struct detailer *detailer, json_t *scopes, uint32_t place,
                              struct kernel_set kernels, uint64_t cells)
{
    char key[12];
    json_t *scope = json_object();
    snprintf(key, sizeof key, "%u", place);
    json_object_set_new(scopes, key, scope);
    return describe_scope(detailer, scope, kernels, cells) &&
           add_instructions(detailer, scope, kernels);
}

static uint64_t affordable(const struct detailer *detailer, uint64_t most)
{
    return max_of(min_of(most, LOAD_BUDGET / detailer->scope_loads), 1);
}

/* By their place among the selection's functions. */
static bool describe_functions(const struct detailer *detailer, json_t *scopes,
                               const struct selection *selection)
{
    uint32_t count = min_of(selection->function_count, affordable(detailer, MOST_FUNCTIONS));
    for (uint32_t place = 0; place < count; place++)
        if (!describe_function(detailer, scopes, place, selection->functions[place].kernels,
                               CELL_BUDGET / count))
            return false;
    return true;
}

/* By their place among the selection's kernels. */
static bool describe_kernels(const struct detailer *detailer, json_t *scopes, struct kernel_set all)
{
    struct kernel_set chosen = longest(detailer->results, all, affordable(detailer, MOST_KERNELS));
    bool is_read = true;
    for (uint32_t place = 0, next = 0; is_read && next < chosen.count; place++)
        if (all.indices[place] == chosen.indices[next])
            is_read = describe_function(detailer, scopes, place,
                                        (struct kernel_set){&chosen.indices[next++], 1}, 0);
    free((void *)chosen.indices);
    return is_read;
}

json_t *describe_details(const struct selection *selection, struct error *error)
{
    struct detailer detailer = {.results = selection->results, .error = error};
    for (size_t i = 0; i < COUNT_OF(LOADS); i++) {
        uint64_t rows = sheet_rows(selection->results->run.config, LOADS[i].sheet);
        detailer.scope_loads += rows;
        detailer.kernel_cells += rows * sheet_columns(LOADS[i].sheet);
    }

    json_t *whole = json_object(), *functions = json_object(), *kernels = json_object();
    json_t *details =
        json_pack("{so so so}", "whole", whole, "functions", functions, "kernels", kernels);
    if (describe_scope(&detailer, whole, selection->all.kernels, CELL_BUDGET) &&
        describe_functions(&detailer, functions, selection) &&
        describe_kernels(&detailer, kernels, selection->all.kernels))
        return details;
    json_decref(details);
    return NULL;
}
