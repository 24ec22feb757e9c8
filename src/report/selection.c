#include "report/selection.h"

#include "base/ranges.h"
#include "report/words.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

struct owned_selection {
    struct selection selection;
    struct buffer names; /* the distinct labels */
    uint32_t *by_name, *by_stream;
};

typedef int kernel_order(const struct results_kernel *a, const struct results_kernel *b);

static int name_order(const struct results_kernel *a, const struct results_kernel *b)
{
    return strcmp(a->launch.name, b->launch.name);
}

static int stream_order(const struct results_kernel *a, const struct results_kernel *b)
{
    return compare_unsigned(a->launch.stream, b->launch.stream);
}

struct sorting {
    const struct results_kernel *kernels;
    kernel_order *order;
};

static int compare_indices(const void *left, const void *right, void *context)
{
    const struct sorting *sorting = context;
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    int order = sorting->order(&sorting->kernels[a], &sorting->kernels[b]);
    return order ? order : compare_unsigned(a, b);
}

static uint32_t *sorted(const struct results *results, struct kernel_set kernels,
                        kernel_order *order)
{
    uint32_t *indices = allocate(kernels.count, sizeof *indices);
    memcpy(indices, kernels.indices, kernels.count * sizeof *indices);
    qsort_r(indices, kernels.count, sizeof *indices, compare_indices,
            &(struct sorting){results->kernels, order});
    return indices;
}

/* Cuts sorted kernels into groups of equal ones. */
static struct kernel_group *grouped(const struct results *results, struct kernel_set kernels,
                                    kernel_order *order, uint32_t *count)
{
    struct buffer groups = {};
    const uint32_t *indices = kernels.indices;
    for (uint32_t first = 0, end = 0; first < kernels.count; first = end) {
        while (end < kernels.count &&
               order(&results->kernels[indices[first]], &results->kernels[indices[end]]) == 0)
            end++;
        struct kernel_group *group = BUFFER_PUSH(&groups, struct kernel_group);
        group->kernels = (struct kernel_set){indices + first, end - first};
        results_sum_totals(results, group->kernels, &group->totals);
    }
    *count = (uint32_t)BUFFER_COUNT(&groups, struct kernel_group);
    return BUFFER_ITEMS(&groups, struct kernel_group);
}

static int most_cycles_first(const void *left, const void *right)
{
    const struct kernel_group *a = left, *b = right;
    int order = compare_unsigned(b->totals.cycles, a->totals.cycles);
    return order ? order : compare_unsigned(a->kernels.indices[0], b->kernels.indices[0]);
}

/* Demangles each name once. */
static void label_kernels(struct owned_selection *owned, struct kernel_set all)
{
    const struct results *results = owned->selection.results;
    const char **labels = allocate(all.count, sizeof *labels);
    uint32_t *order = sorted(results, all, name_order);
    char *label = nullptr;
    for (uint32_t i = 0; i < all.count; i++) {
        const struct results_kernel *kernel = &results->kernels[order[i]];
        if (!i || name_order(&results->kernels[order[i - 1]], kernel) != 0)
            *BUFFER_PUSH(&owned->names, char *) = label = demangled(kernel->launch.name);
        labels[order[i]] = label;
    }
    free(order);
    owned->selection.labels = labels;
}

static bool is_selected(const struct selection *selection, uint32_t index, const char *choice)
{
    const struct trace_kernel *kernel = &selection->results->kernels[index].launch;
    const char *label = selection->labels[index];
    bool is_inside;
    if (test_ranges(choice, kernel->id, &is_inside))
        return is_inside;
    /* A function's name alone stands for it with any parameters. */
    size_t length = strlen(choice);
    if (strncmp(label, choice, length) == 0 && (!label[length] || label[length] == '('))
        return true;
    return fnmatch(choice, kernel->name, 0) == 0 || fnmatch(choice, label, 0) == 0;
}

static void group_kernels(struct owned_selection *owned)
{
    struct selection *selection = &owned->selection;
    const struct results *results = selection->results;
    struct kernel_set all = selection->all.kernels;
    results_sum_totals(results, all, &selection->all.totals);
    owned->by_name = sorted(results, all, name_order);
    owned->by_stream = sorted(results, all, stream_order);
    struct kernel_group *functions =
        grouped(results, (struct kernel_set){owned->by_name, all.count}, name_order,
                &selection->function_count);
    if (functions)
        qsort(functions, selection->function_count, sizeof *functions, most_cycles_first);
    selection->functions = functions;
    selection->streams = grouped(results, (struct kernel_set){owned->by_stream, all.count},
                                 stream_order, &selection->stream_count);
}

struct selection *selection_new(const struct results *results, const char *kernels,
                                struct error *error)
{
    struct owned_selection *owned = allocate(1, sizeof *owned);
    struct selection *selection = &owned->selection;
    selection->results = results;
    uint32_t *indices = allocate(results->kernel_count, sizeof *indices), count = 0;
    for (uint32_t index = 0; index < results->kernel_count; index++)
        indices[index] = index;
    label_kernels(owned, (struct kernel_set){indices, results->kernel_count});
    for (uint32_t index = 0; index < results->kernel_count; index++)
        if (!kernels || is_selected(selection, index, kernels))
            indices[count++] = index;
    selection->all.kernels = (struct kernel_set){indices, count};
    if (kernels && !count) {
        bad_input(error,
                  "no kernel of %s matches '%s'; give ids such as 2-5,9 or a name such as '*gemm*'",
                  results->path, kernels);
        selection_free(selection);
        return nullptr;
    }
    group_kernels(owned);
    return selection;
}

void selection_free(struct selection *selection)
{
    if (!selection)
        return;
    struct owned_selection *owned = (struct owned_selection *)selection;
    for (size_t i = 0; i < BUFFER_COUNT(&owned->names, char *); i++)
        free(BUFFER_ITEMS(&owned->names, char *)[i]);
    buffer_free(&owned->names);
    free(owned->by_name);
    free(owned->by_stream);
    free((void *)selection->all.kernels.indices);
    free((void *)selection->labels);
    free((void *)selection->functions);
    free((void *)selection->streams);
    free(owned);
}
