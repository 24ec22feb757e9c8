#include "compare/comparison.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "base/numbers.h"
#include "report/words.h"

const struct results_kernel *simulated_kernel(const struct comparison *comparison, size_t ours)
{
    const struct selection *selection = comparison->selection;
    return &selection->results->kernels[selection->all.kernels.indices[ours]];
}

static void replace(char **text, char *replacement)
{
    free(*text);
    *text = replacement;
}

static void list_launches(struct comparison *comparison)
{
    const struct selection *selection = comparison->selection;
    struct nsight_export *export = &comparison->export;
    struct launch_list *ours = &comparison->ours, *theirs = &comparison->theirs;
    ours->count = selection->all.kernels.count;
    ours->launches = allocate(ours->count, sizeof(struct launch));
    for (size_t i = 0; i < ours->count; i++) {
        const struct trace_kernel *kernel = &simulated_kernel(comparison, i)->launch;
        ours->launches[i] = (struct launch){
            .name = selection->labels[selection->all.kernels.indices[i]],
            .blocks = (uint64_t)kernel->grid[0] * kernel->grid[1] * kernel->grid[2],
            .threads_per_block = (uint64_t)kernel->block[0] * kernel->block[1] * kernel->block[2]};
    }

    theirs->count = export->launch_count;
    theirs->launches = allocate(theirs->count, sizeof(struct launch));
    for (size_t i = 0; i < theirs->count; i++) {
        struct nsight_launch *launch = &export->launches[i];
        replace(&launch->name, demangled(launch->name));
        theirs->launches[i] = (struct launch){.name = launch->name,
                                              .blocks = launch->blocks,
                                              .threads_per_block = launch->threads_per_block};
    }
    if (export->device)
        replace(&export->device, printable(export->device));
}

static uint64_t id_of(const struct comparison *comparison, bool is_simulated, size_t place)
{
    return is_simulated ? simulated_kernel(comparison, place)->launch.id
                        : comparison->export.launches[place].id;
}

static bool find_given(const struct comparison *comparison, bool is_simulated, uint64_t id,
                       size_t *place, struct error *error)
{
    const struct launch_list *list = is_simulated ? &comparison->ours : &comparison->theirs;
    const char *path =
        is_simulated ? comparison->selection->results->path : comparison->export_path;
    size_t found = 0;
    for (size_t i = 0; i < list->count; i++)
        if (id_of(comparison, is_simulated, i) == id) {
            *place = i;
            found++;
        }
    if (found != 1)
        return bad_input(error, "--pair: %s has %zu kernels with id %" PRIu64, path, found, id);
    return list->launches[*place].verdict != MATCH_GIVEN ||
           bad_input(error, "--pair: id %" PRIu64 " of %s is given twice", id, path);
}

static bool pair_given(struct comparison *comparison, const struct compare_options *options,
                       struct error *error)
{
    for (size_t i = 0; i < options->pair_count; i++) {
        size_t ours = 0, theirs = 0;
        if (!find_given(comparison, true, options->pairs[i].kernel_id, &ours, error) ||
            !find_given(comparison, false, options->pairs[i].launch_id, &theirs, error))
            return false;
        comparison->ours.launches[ours].partner = theirs;
        comparison->theirs.launches[theirs].partner = ours;
        comparison->ours.launches[ours].verdict = MATCH_GIVEN;
        comparison->theirs.launches[theirs].verdict = MATCH_GIVEN;
    }
    return true;
}

static void sort_out(struct comparison *comparison, struct launch_list list, bool is_simulated)
{
    for (size_t i = 0; i < list.count; i++) {
        const struct launch *launch = &list.launches[i];
        if (launch->partner == NO_PARTNER)
            comparison->unmatched[comparison->unmatched_count++] =
                (struct unmatched){is_simulated, id_of(comparison, is_simulated, i), launch};
        else if (is_simulated)
            comparison->kernels[comparison->kernel_count++] =
                (struct compared_kernel){.ours = i, .theirs = launch->partner};
    }
}

static bool refuse_for_no_match(const struct comparison *comparison, struct error *error)
{
    const char *path = comparison->selection->results->path;
    for (size_t i = 0; i < comparison->ours.count; i++) {
        const struct launch *launch = &comparison->ours.launches[i];
        if (launch->verdict == MATCH_AMBIGUOUS)
            return bad_input(error,
                             "the match is ambiguous: %s has %zu and %s has %zu launches of %.200s "
                             "with one grid and block; give --in-order or --pair",
                             path, launch->alike_here, comparison->export_path, launch->alike_there,
                             launch->name);
    }
    if (!comparison->ours.count)
        return bad_input(error, "%s holds no kernel", path);
    const struct launch *ours = comparison->ours.launches, *theirs = comparison->theirs.launches;
    return bad_input(error,
                     "no kernel matches in name, grid and block: %s starts with %.200s (%" PRIu64
                     " blocks of %" PRIu64 "), and %s with %.200s (%" PRIu64 " of %" PRIu64
                     "); --pair matches them by id",
                     path, ours->name, ours->blocks, ours->threads_per_block,
                     comparison->export_path, theirs->name, theirs->blocks,
                     theirs->threads_per_block);
}

static bool match_kernels(struct comparison *comparison, const struct compare_options *options,
                          struct error *error)
{
    list_launches(comparison);
    if (!pair_given(comparison, options, error))
        return false;
    match_launches(comparison->ours, comparison->theirs, options->from_first);
    comparison->kernels = allocate(comparison->ours.count, sizeof *comparison->kernels);
    comparison->unmatched =
        allocate(comparison->ours.count + comparison->theirs.count, sizeof *comparison->unmatched);
    sort_out(comparison, comparison->ours, true);
    sort_out(comparison, comparison->theirs, false);
    return comparison->kernel_count || refuse_for_no_match(comparison, error);
}

/* Keeps the measures that the export has for any compared kernel. */
static void choose_counters(struct comparison *comparison)
{
    const struct measures *measures = &comparison->measures;
    for (const struct measure *measure = measures->items;
         measure < measures->items + measures->count; measure++) {
        const struct source *source = nullptr;
        for (size_t i = 0; !source && i < comparison->kernel_count; i++)
            measured_value(measure, &comparison->export.launches[comparison->kernels[i].theirs],
                           &source);
        if (source)
            comparison->counters[comparison->counter_count++] = (struct compared_counter){
                .measure = measure,
                .metric = source_name(measures, source),
                .simulated = allocate(comparison->kernel_count, sizeof(double)),
                .measured = allocate(comparison->kernel_count, sizeof(double))};
    }
}

static void fill_values(struct comparison *comparison)
{
    for (size_t i = 0; i < comparison->kernel_count; i++) {
        const struct compared_kernel *kernel = &comparison->kernels[i];
        double simulated[MOST_MEASURES];
        simulated_values(&comparison->measures, comparison->selection->results->run.config,
                         &simulated_kernel(comparison, kernel->ours)->totals, simulated);
        for (size_t c = 0; c < comparison->counter_count; c++) {
            struct compared_counter *counter = &comparison->counters[c];
            const struct source *source;
            counter->simulated[i] = simulated[counter->measure - comparison->measures.items];
            counter->measured[i] =
                measured_value(counter->measure, &comparison->export.launches[kernel->theirs],
                               &source)
                    .value;
        }
    }
}

static int worst_first(const void *first, const void *second)
{
    const struct compared_kernel *a = first, *b = second;
    double a_size = isnan(a->error) ? -1 : fabs(a->error);
    double b_size = isnan(b->error) ? -1 : fabs(b->error);
    if (a_size != b_size)
        return a_size < b_size ? 1 : -1;
    return compare_unsigned(a->ours, b->ours);
}

static double mean_error_of_kernel(const struct comparison *comparison, size_t kernel)
{
    double simulated[MOST_MEASURES], measured[MOST_MEASURES];
    for (size_t c = 0; c < comparison->counter_count; c++) {
        simulated[c] = comparison->counters[c].simulated[kernel];
        measured[c] = comparison->counters[c].measured[kernel];
    }
    return measure_agreement(simulated, measured, comparison->counter_count).mean_error;
}

static void rank_kernels(struct comparison *comparison)
{
    const struct compared_counter *first = &comparison->counters[0];
    bool has_time = first->measure <= &comparison->measures.items[MEASURE_SECONDS];
    comparison->ranked_by = has_time ? first->measure->key : "all counters";
    fill_values(comparison);
    for (size_t i = 0; i < comparison->kernel_count; i++)
        comparison->kernels[i].error = has_time
                                           ? relative_error(first->simulated[i], first->measured[i])
                                           : mean_error_of_kernel(comparison, i);
    qsort(comparison->kernels, comparison->kernel_count, sizeof *comparison->kernels, worst_first);
    fill_values(comparison);
}

static bool compare_counters(struct comparison *comparison, struct error *error)
{
    choose_counters(comparison);
    if (!comparison->counter_count)
        return bad_input(error,
                         "%s has no metric that warploom counts; profile with ncu --set full, or "
                         "with at least --metrics gpc__cycles_elapsed.max",
                         comparison->export_path);
    rank_kernels(comparison);
    for (size_t c = 0; c < comparison->counter_count; c++) {
        struct compared_counter *counter = &comparison->counters[c];
        counter->agreement =
            measure_agreement(counter->simulated, counter->measured, comparison->kernel_count);
    }
    comparison->notes = note_doubts(comparison);
    return true;
}

struct comparison *compare_with_export(const struct selection *selection,
                                       const struct compare_options *options, struct error *error)
{
    struct comparison *comparison = allocate(1, sizeof *comparison);
    comparison->selection = selection;
    comparison->export_path = printable(options->export_path);
    list_measures(&comparison->measures);
    struct nsight_request request = {comparison->measures.metrics,
                                     comparison->measures.metric_count, options->mark};
    if (nsight_read(options->export_path, &request, &comparison->export, error) &&
        match_kernels(comparison, options, error) && compare_counters(comparison, error))
        return comparison;
    comparison_free(comparison);
    return nullptr;
}

void comparison_free(struct comparison *comparison)
{
    if (!comparison)
        return;
    for (size_t c = 0; c < comparison->counter_count; c++) {
        free(comparison->counters[c].metric);
        free(comparison->counters[c].simulated);
        free(comparison->counters[c].measured);
    }
    json_decref(comparison->notes);
    nsight_free(&comparison->export);
    free(comparison->export_path);
    free(comparison->ours.launches);
    free(comparison->theirs.launches);
    free(comparison->kernels);
    free(comparison->unmatched);
    free(comparison);
}
