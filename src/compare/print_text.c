#include "compare/print.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"
#include "compare/kernel_name.h"

enum { MOST_ROWS = 20, NAME_WIDTH = 44 };

static struct words decimal(const char *suffix, int decimals, bool is_signed, double value)
{
    struct words words = {"-"};
    if (!isnan(value))
        snprintf(words.text, sizeof words.text, is_signed ? "%+.*f%s" : "%.*f%s", decimals, value,
                 suffix);
    return words;
}

static struct words as_error(double error)
{
    bool is_visible = !(fabs(error) < 0.0005);
    return decimal("%", 1, is_visible, is_visible ? 100 * error : 0);
}

struct words in_words(const struct measure *measure, double value)
{
    if (isnan(value))
        return (struct words){"-"};
    switch (measure->dimension) {
    case DIMENSION_SECONDS:
        return with_prefix(value, "s");
    case DIMENSION_PER_SECOND:
        return with_prefix(value, "B/s");
    case DIMENSION_PERCENT:
        return as_percent(value);
    default:
        if (value < 100 && value != floor(value))
            return decimal("", 2, false, value);
        return value < 1e18 ? with_commas((uint64_t)round(value)) : with_prefix(value, "");
    }
}

static void print_counters(FILE *out, const struct comparison *comparison)
{
    const char *const row = "%-24s %7s %15s %15s %10s %9s %9s %11s\n";
    fputc('\n', out);
    fprintf(out, row, "Counter", "Kernels", "Simulated", "Measured", "Mean error", "Bias", "Worst",
            "Correlation");
    for (size_t c = 0; c < comparison->counter_count; c++) {
        const struct measure *measure = comparison->counters[c].measure;
        const struct agreement *agreement = &comparison->counters[c].agreement;
        fprintf(out, row, measure->key, with_commas(agreement->count).text,
                in_words(measure, agreement->simulated).text,
                in_words(measure, agreement->measured).text,
                decimal("%", 1, false, 100 * agreement->mean_error).text,
                as_error(agreement->bias).text, as_error(agreement->worst_error).text,
                decimal("", 3, false, agreement->correlation).text);
    }
}

static void print_name(FILE *out, const char *name)
{
    char *key = kernel_name_key(name);
    fprintf(out, "%s\n", strlen(name) > NAME_WIDTH ? key : name);
    free(key);
}

static void print_rest(FILE *out, size_t count)
{
    if (count > MOST_ROWS)
        fprintf(out, "and %s more, which --format json and html list\n",
                with_commas(count - MOST_ROWS).text);
}

static void print_kernels(FILE *out, const struct comparison *comparison)
{
    const struct compared_counter *first = &comparison->counters[0];
    if (strcmp(comparison->ranked_by, first->measure->key) == 0)
        fprintf(out, "\nWorst kernels by %s\n", comparison->ranked_by);
    else
        fprintf(out, "\nWorst kernels by mean error, with their %s\n", first->measure->key);
    fprintf(out, "%6s %9s %15s %15s %9s  %s\n", "Id", "Nsight ID", "Simulated", "Measured", "Error",
            "Kernel");
    for (size_t i = 0; i < min_of(comparison->kernel_count, MOST_ROWS); i++) {
        const struct compared_kernel *kernel = &comparison->kernels[i];
        fprintf(out, "%6" PRIu64 " %9" PRIu64 " %15s %15s %9s  ",
                simulated_kernel(comparison, kernel->ours)->launch.id,
                comparison->export.launches[kernel->theirs].id,
                in_words(first->measure, first->simulated[i]).text,
                in_words(first->measure, first->measured[i]).text, as_error(kernel->error).text);
        print_name(out, comparison->ours.launches[kernel->ours].name);
    }
    print_rest(out, comparison->kernel_count);
}

static void print_unmatched(FILE *out, const struct comparison *comparison)
{
    if (comparison->unmatched_count)
        fprintf(out, "\nNot matched\n");
    for (size_t i = 0; i < min_of(comparison->unmatched_count, MOST_ROWS); i++) {
        const struct unmatched *one = &comparison->unmatched[i];
        char *reason = explain_match(one->launch, one->is_simulated);
        fprintf(out, "%-7s %6" PRIu64 "  %-57s  ", one->is_simulated ? "results" : "export",
                one->id, reason);
        print_name(out, one->launch->name);
        free(reason);
    }
    print_rest(out, comparison->unmatched_count);
}

void print_comparison_text(FILE *out, const struct comparison *comparison)
{
    const char *device = comparison->export.device;
    char *gpu = printable(comparison->selection->results->run.gpu_name);
    fprintf(out, "Matched %s of %s kernels simulated on %s with %s profiled%s%s.\n",
            with_commas(comparison->kernel_count).text, with_commas(comparison->ours.count).text,
            gpu, with_commas(comparison->theirs.count).text, device ? " on " : "",
            device ? device : "");
    free(gpu);
    for (size_t i = 0; i < json_array_size(comparison->notes); i++)
        fprintf(out, "Note: %s\n", json_string_value(json_array_get(comparison->notes, i)));
    print_counters(out, comparison);
    print_kernels(out, comparison);
    print_unmatched(out, comparison);
}
