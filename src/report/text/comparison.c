/* What changed between two runs. */
#include "report/text/sections.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static void write_run(FILE *out, const char *when, const struct results *results)
{
    char *line =
        format_text("%s: %s on %s", results->path, results->run.trace_name, results->run.gpu_name);
    char *shown = printable(line);
    fprintf(out, "%-7s %s, digest %016" PRIx64 "%s\n", when, shown, results->digest,
            results->outcome.is_complete ? "" : ", INCOMPLETE");
    free(line);
    free(shown);
}

static double seconds_of(const struct selection *run, const struct totals *totals)
{
    return ratio_of(totals->cycles, run->results->run.config->clock_core);
}

static void write_verdict(FILE *out, const struct selection *before, const struct selection *after)
{
    double old = seconds_of(before, &before->all.totals),
           new = seconds_of(after, &after->all.totals);
    fprintf(out, "Simulated time went from %s to %s, a speed-up of %.3f.\n",
            with_prefix(old, "s").text, with_prefix(new, "s").text, ratio_of(old, new));
    if (before->results->digest == after->results->digest)
        fputs("Every counter of the model is the same.\n", out);
    if (before->results->run.trace_identity != after->results->run.trace_identity)
        fputs("The traces differ.\n", out);
}

static void write_config(FILE *out, const struct changes *changes)
{
    write_heading(out, "Config");
    for (size_t i = 0; i < json_array_size(changes->keys); i++) {
        const char *before = key_change(changes, i, "before"),
                   *after = key_change(changes, i, "after");
        char *line =
            format_text("  %-32s %s -> %s", key_change(changes, i, "key"),
                        *before ? before : "(no such key)", *after ? after : "(no such key)");
        char *shown = printable(line);
        fprintf(out, "%s\n", shown);
        free(line);
        free(shown);
    }
    if (!json_array_size(changes->keys))
        fputs("  No key differs.\n", out);
}

static double seconds_gained(const struct changes *changes, const struct kernel_pair *pair)
{
    return (pair->before ? seconds_of(changes->before, &pair->before->totals) : 0) -
           (pair->after ? seconds_of(changes->after, &pair->after->totals) : 0);
}

static int most_changed_first(const void *left, const void *right, void *changes)
{
    double a = fabs(seconds_gained(changes, left)), b = fabs(seconds_gained(changes, right));
    if (a != b)
        return a < b ? 1 : -1;
    return compare_unsigned(pair_launch(left)->id, pair_launch(right)->id);
}

static void write_pair(FILE *out, const struct changes *changes, const struct kernel_pair *pair)
{
    fprintf(out, "%9" PRIu64 " %14s %14s", pair_launch(pair)->id,
            pair->before ? with_commas(pair->before->totals.cycles).text : "-",
            pair->after ? with_commas(pair->after->totals.cycles).text : "-");
    if (pair->before && pair->after)
        fprintf(out, " %9.3f",
                ratio_of(seconds_of(changes->before, &pair->before->totals),
                         seconds_of(changes->after, &pair->after->totals)));
    else
        fprintf(out, " %9s", pair->after ? "new" : "gone");
    end_with_label(out, pair->label);
}

static void write_kernels(FILE *out, const struct changes *changes)
{
    size_t count = changes->pair_count;
    struct kernel_pair *pairs = allocate(count, sizeof *pairs);
    memcpy(pairs, changes->pairs, count * sizeof *pairs);
    if (count > MOST_LISTED)
        qsort_r(pairs, count, sizeof *pairs, most_changed_first, (void *)changes);
    write_heading(out, count > MOST_LISTED ? "Kernels whose time changed most" : "Kernels");
    fprintf(out, "%9s %14s %14s %9s  %s\n", "id", "cycles before", "cycles after", "speed-up",
            "name");
    for (size_t i = 0; i < min_of(count, MOST_LISTED); i++)
        write_pair(out, changes, &pairs[i]);
    if (count > MOST_LISTED)
        fprintf(out, "  and %s more\n", with_commas(count - MOST_LISTED).text);
    free(pairs);
}

static struct words value_in_words(const struct field *field, const void *row)
{
    struct words words;
    const char *text = field_text(field, row);
    if (field->type == FIELD_UNSIGNED)
        return with_commas(field_unsigned(field, row));
    if (strcmp(field->info.unit, "share") == 0)
        return as_percent(field_number(field, row));
    if (strcmp(field->info.unit, "B/s") == 0 || strcmp(field->info.unit, "s") == 0)
        return with_prefix(field_number(field, row), field->info.unit);
    if (text)
        snprintf(words.text, sizeof words.text, "%s", text);
    else
        snprintf(words.text, sizeof words.text, "%.4g", field_number(field, row));
    return words;
}

/* Each of the many rates follows from a count and the time, and each sum of cycles from a mean. */
static bool says_little(const struct counter_info *info)
{
    if (strstr(info->key, "_per_second") || strstr(info->key, "share_of_peak"))
        return !strstr(info->key, ".bytes_per_second") && !strstr(info->key, ".flops_per_second");
    return fnmatch("latency.*.cycles", info->key, 0) == 0;
}

static void write_change(FILE *out, const struct value_change *change, const void *)
{
    const struct field *field = change->field;
    struct words before = value_in_words(field, change->before),
                 after = value_in_words(field, change->after);
    double old = field_text(field, change->before) ? 0 : field_number(field, change->before);
    double growth = old > 0 ? field_number(field, change->after) / old - 1 : INFINITY;
    if (fabs(growth) < 0.01 || strcmp(before.text, after.text) == 0 || says_little(&field->info))
        return;
    fprintf(out, "  %-34s %16s %16s", field->info.key, before.text, after.text);
    if (old > 0)
        fprintf(out, " %+9.1f%%", 100 * growth);
    fputc('\n', out);
}

void write_text_changes(FILE *out, const struct changes *changes)
{
    write_run(out, "before", changes->before->results);
    write_run(out, "after", changes->after->results);
    write_verdict(out, changes->before, changes->after);
    write_config(out, changes);
    write_kernels(out, changes);
    write_heading(out, "Changes of 1% or more, over all these kernels");
    if (!visit_changes(out, changes, nullptr, write_change, nullptr))
        fputs("  None differs.\n", out);
}
