#include "compare/print.h"

#include <math.h>
#include <stdlib.h>

json_t *json_figure(double value)
{
    if (!isfinite(value))
        return json_null();
    return value == floor(value) && fabs(value) < 1e15 ? json_integer((json_int_t)value)
                                                       : json_real(value);
}

json_t *json_owned_text(char *text)
{
    json_t *string = json_string(text);
    free(text);
    return string;
}

static json_t *describe_counter(const struct compared_counter *counter)
{
    const struct agreement *agreement = &counter->agreement;
    return json_pack("{ss ss ss sI so so so so so so}", "key", counter->measure->key, "unit",
                     counter->measure->unit, "metric", counter->metric, "kernels",
                     (json_int_t)agreement->count, "simulated", json_figure(agreement->simulated),
                     "measured", json_figure(agreement->measured), "mean_error",
                     json_figure(agreement->mean_error), "bias", json_figure(agreement->bias),
                     "worst_error", json_figure(agreement->worst_error), "correlation",
                     json_figure(agreement->correlation));
}

static json_t *describe_kernel(const struct comparison *comparison, size_t place)
{
    const struct compared_kernel *kernel = &comparison->kernels[place];
    const struct launch *ours = &comparison->ours.launches[kernel->ours];
    const struct nsight_launch *theirs = &comparison->export.launches[kernel->theirs];
    json_t *counters = json_object();
    for (size_t c = 0; c < comparison->counter_count; c++) {
        const struct compared_counter *counter = &comparison->counters[c];
        double simulated = counter->simulated[place], measured = counter->measured[place];
        json_object_set_new(counters, counter->measure->key,
                            json_pack("{so so so}", "simulated", json_figure(simulated), "measured",
                                      json_figure(measured), "error",
                                      json_figure(relative_error(simulated, measured))));
    }
    return json_pack("{sI ss sI ss so so so}", "id",
                     (json_int_t)simulated_kernel(comparison, kernel->ours)->launch.id, "name",
                     ours->name, "nsight_id", (json_int_t)theirs->id, "nsight_name", theirs->name,
                     "matched_by", json_owned_text(explain_match(ours, true)), "error",
                     json_figure(kernel->error), "counters", counters);
}

static json_t *describe_unmatched(const struct unmatched *unmatched)
{
    return json_pack("{ss sI ss so}", "side", unmatched->is_simulated ? "results" : "export", "id",
                     (json_int_t)unmatched->id, "name", unmatched->launch->name, "reason",
                     json_owned_text(explain_match(unmatched->launch, unmatched->is_simulated)));
}

void print_comparison_json(FILE *out, const struct comparison *comparison)
{
    const struct results *results = comparison->selection->results;
    json_t *counters = json_array(), *kernels = json_array(), *unmatched = json_array();
    for (size_t c = 0; c < comparison->counter_count; c++)
        json_array_append_new(counters, describe_counter(&comparison->counters[c]));
    for (size_t i = 0; i < comparison->kernel_count; i++)
        json_array_append_new(kernels, describe_kernel(comparison, i));
    for (size_t i = 0; i < comparison->unmatched_count; i++)
        json_array_append_new(unmatched, describe_unmatched(&comparison->unmatched[i]));
    json_t *all = json_pack("{so ss ss ss? sO so ss so so}", "results",
                            json_owned_text(printable(results->path)), "gpu", results->run.gpu_name,
                            "export", comparison->export_path, "device", comparison->export.device,
                            "notes", comparison->notes, "counters", counters, "ranked_by",
                            comparison->ranked_by, "kernels", kernels, "unmatched", unmatched);
    json_dumpf(all, out, JSON_INDENT(1) | JSON_REAL_PRECISION(12));
    fputc('\n', out);
    json_decref(all);
}
