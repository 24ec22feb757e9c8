/* What a reader of a comparison must know before trusting its figures. */
#include "compare/comparison.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

char *explain_match(const struct launch *launch, bool is_simulated)
{
    const char *other = is_simulated ? "the export" : "the results";
    switch (launch->verdict) {
    case MATCH_NONE:
        return format_text("no launch with this name, grid and block in %s", other);
    case MATCH_AMBIGUOUS:
        return format_text("ambiguous: %zu such launches here and %zu in %s", launch->alike_here,
                           launch->alike_there, other);
    case MATCH_SURPLUS:
        return format_text("each such launch in %s has another partner", other);
    case MATCH_BY_SHAPE:
        return format_text("grid and block alone");
    case MATCH_GIVEN:
        return format_text("--pair");
    default:
        return format_text("name and order");
    }
}

static size_t count_verdicts(struct launch_list list, enum match_verdict verdict)
{
    size_t count = 0;
    for (size_t i = 0; i < list.count; i++)
        count += list.launches[i].verdict == verdict;
    return count;
}

static void note_matches(json_t *notes, const struct comparison *comparison)
{
    const struct compared_kernel *worst = comparison->kernels;
    size_t ambiguous = count_verdicts(comparison->ours, MATCH_AMBIGUOUS), cut = 0;
    if (count_verdicts(comparison->ours, MATCH_BY_SHAPE))
        json_array_append_new(
            notes,
            json_sprintf("The names differ, as in %s and %s. Kernels are matched by grid, block "
                         "and order alone, so check that they are the same.",
                         comparison->ours.launches[worst->ours].name,
                         comparison->theirs.launches[worst->theirs].name));
    if (ambiguous)
        json_array_append_new(
            notes,
            json_sprintf("The match is ambiguous for %zu of the simulated kernels, which are left "
                         "out: the two sides launch them a different number of times. Give "
                         "--in-order or --pair.",
                         ambiguous));
    for (size_t i = 0; i < comparison->kernel_count; i++)
        cut += simulated_kernel(comparison, comparison->kernels[i].ours)->facts.is_cut;
    if (cut)
        json_array_append_new(notes,
                              json_sprintf("A limit cut short %zu of the simulated kernels.", cut));
}

static void note_device(json_t *notes, const struct comparison *comparison)
{
    const struct source *source;
    const struct nsight_launch *launch = &comparison->export.launches[comparison->kernels->theirs];
    double measured = measured_value(&comparison->measures.sm_count, launch, &source).value;
    double simulated = (double)comparison->selection->results->run.config->sm_count;
    if (islessgreater(measured, simulated))
        json_array_append_new(
            notes, json_sprintf("The profiled GPU has %.0f SMs, and the simulated one %.0f.",
                                measured, simulated));
}

/* A column shares one scaled unit, which can leave a small kernel with "0.01 Mbyte". */
static size_t count_coarse(const struct comparison *comparison, const struct measure *measure)
{
    size_t count = 0;
    for (size_t i = 0; i < comparison->kernel_count; i++) {
        const struct source *source;
        const struct nsight_launch *launch =
            &comparison->export.launches[comparison->kernels[i].theirs];
        struct reading reading = measured_value(measure, launch, &source);
        bool is_scaled = reading.step > 1 || measure->dimension == DIMENSION_SECONDS;
        count += is_scaled && reading.step / 2 > 0.01 * reading.value;
    }
    return count;
}

static void list_counter(struct buffer *list, const char *key, size_t kernels)
{
    if (!kernels)
        return;
    char *entry = format_text("%s%s (%zu %s)", list->size ? ", " : "", key, kernels,
                              kernels == 1 ? "kernel" : "kernels");
    buffer_append(list, entry, strlen(entry));
    free(entry);
}

static void note_list(json_t *notes, const char *sentence, struct buffer *list)
{
    if (list->size)
        json_array_append_new(
            notes, json_sprintf("%s: %.*s.", sentence, (int)list->size, (char *)list->data));
    buffer_free(list);
}

static void note_counters(json_t *notes, const struct comparison *comparison)
{
    struct buffer coarse = {}, undefined = {};
    for (size_t c = 0; c < comparison->counter_count; c++) {
        const struct measure *measure = comparison->counters[c].measure;
        list_counter(&coarse, measure->key, count_coarse(comparison, measure));
        list_counter(&undefined, measure->key, comparison->counters[c].agreement.undefined);
    }
    note_list(notes, "Rounded by over 1% in the export, which --print-units base avoids", &coarse);
    note_list(notes, "Zero on hardware alone, and so left out of the errors", &undefined);
}

json_t *note_doubts(const struct comparison *comparison)
{
    json_t *notes = json_array();
    note_matches(notes, comparison);
    note_device(notes, comparison);
    note_counters(notes, comparison);
    if (comparison->export.skipped_lines)
        json_array_append_new(notes, json_sprintf("Lines below the export's header that are not "
                                                  "launches were passed over: %zu.",
                                                  comparison->export.skipped_lines));
    return notes;
}
