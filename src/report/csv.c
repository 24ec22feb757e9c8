/* A row for each kernel; for two runs, a row for each value that changed. */
#include "report/changes.h"
#include "report/formats.h"
#include "results/layout.h"

#include <inttypes.h>
#include <stdlib.h>

static void write_keys(FILE *out, const struct field_list *fields)
{
    FOR_EACH_FIELD (field, fields)
        fprintf(out, ",%s", field->info.key);
}

static void write_values(FILE *out, const struct field_list *fields, const void *row)
{
    FOR_EACH_FIELD (field, fields) {
        putc_unlocked(',', out);
        write_csv_value(out, field, row);
    }
}

static void write_kernels(FILE *out, const struct selection *selection)
{
    const struct results *results = selection->results;
    struct flat_record record;
    flatten(&record, results->run.config, &selection->all.totals);
    fputs("demangled_name", out);
    write_keys(out, &kernel_fields);
    for (size_t part = 0; part < COUNT_OF(record.parts); part++)
        write_keys(out, record.parts[part].fields);
    fputc('\n', out);
    for (uint32_t i = 0; i < selection->all.kernels.count; i++) {
        uint32_t index = selection->all.kernels.indices[i];
        flatten(&record, results->run.config, &results->kernels[index].totals);
        write_csv_text(out, selection->labels[index]);
        write_values(out, &kernel_fields, &results->kernels[index]);
        for (size_t part = 0; part < COUNT_OF(record.parts); part++)
            write_values(out, record.parts[part].fields, record.parts[part].row);
        fputc('\n', out);
    }
}

static void write_change(FILE *out, const struct value_change *change, const void *scope)
{
    fputs_unlocked(scope, out);
    fputs_unlocked(change->field->info.key, out);
    putc_unlocked(',', out);
    write_csv_value(out, change->field, change->before);
    putc_unlocked(',', out);
    write_csv_value(out, change->field, change->after);
    putc_unlocked('\n', out);
}

static void write_pair(FILE *out, const struct changes *changes, const struct kernel_pair *pair)
{
    /* A long name is given once, rather than with each of hundreds of values. */
    char *scope = format_text("kernel,%" PRIu64 ",", pair_launch(pair)->id);
    fprintf(out, "%sname,", scope);
    write_csv_text(out, pair->before ? pair->label : "");
    fputc(',', out);
    write_csv_text(out, pair->after ? pair->label : "");
    fputc('\n', out);
    if (pair->before && pair->after)
        visit_changes(out, changes, pair, write_change, scope);
    free(scope);
}

static void write_changes(FILE *out, const struct changes *changes)
{
    static const char *const parts[] = {"key", "before", "after"};
    fputs("scope,id,key,before,after\n", out);
    for (size_t i = 0; i < json_array_size(changes->keys); i++) {
        fputs("config,", out);
        for (size_t part = 0; part < COUNT_OF(parts); part++) {
            fputc(',', out);
            write_csv_text(out, key_change(changes, i, parts[part]));
        }
        fputc('\n', out);
    }
    visit_changes(out, changes, nullptr, write_change, "total,,");
    for (size_t i = 0; i < changes->pair_count; i++)
        write_pair(out, changes, &changes->pairs[i]);
}

bool report_csv(FILE *out, const struct selection *selection, const struct selection *baseline,
                struct error *error)
{
    if (baseline)
        return report_changes(out, baseline, selection, write_changes, error);
    write_kernels(out, selection);
    return true;
}
