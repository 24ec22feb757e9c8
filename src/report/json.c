/* A long run has millions of values, so they are printed without building a tree. */
#include "report/changes.h"
#include "report/formats.h"
#include "results/layout.h"

#include <inttypes.h>
#include <stdlib.h>

static void write_key(FILE *out, const char *separator, const char *key)
{
    fputs_unlocked(separator, out);
    putc_unlocked('"', out);
    fputs_unlocked(key, out);
    fputs_unlocked("\": ", out);
}

static void write_members(FILE *out, const char *separator, const struct field_list *fields,
                          const void *row)
{
    FOR_EACH_FIELD (field, fields) {
        write_key(out, field == fields->items ? separator : ", ", field->info.key);
        write_json_value(out, field, row);
    }
}

/* Adds to an object that has a member already, and ends it. */
static void end_with_totals(FILE *out, const struct config *config, const struct totals *totals)
{
    struct flat_record record;
    flatten(&record, config, totals);
    for (size_t part = 0; part < COUNT_OF(record.parts); part++)
        write_members(out, ", ", record.parts[part].fields, record.parts[part].row);
    char *meaning = explain_curve(&record.analysis.curve);
    write_key(out, ", ", "curve.meaning");
    write_json_text(out, meaning);
    free(meaning);
    fputc('}', out);
}

static void begin_with_header(FILE *out, const struct results *results, const char *separator)
{
    struct hash_texts hashes;
    struct file_header header =
        header_of(&results->run, &results->outcome, results->digest, &hashes);
    header.version = results->version;
    write_key(out, "{", "file");
    write_json_text(out, results->path);
    FOR_EACH_FIELD (field, &header_fields) {
        write_key(out, separator, field->info.key);
        write_json_value(out, field, &header);
    }
}

static void write_host(FILE *out, const struct run_outcome *outcome)
{
    fputs(",\n\"ranks\": [", out);
    for (uint32_t rank = 0; rank < outcome->rank_count; rank++) {
        write_members(out, rank ? ",\n{" : "\n{", &rank_fields, &outcome->ranks[rank]);
        fputc('}', out);
    }
    fputs("],\n\"predicted_speedups\": {", out);
    for (uint32_t i = 0; i < outcome->prediction_count; i++) {
        fprintf(out, "%s\"%u\": ", i ? ", " : "", 1U << i);
        write_json_value(out, &(struct field){.type = FIELD_DOUBLE},
                         &outcome->predicted_speedups[i]);
    }
    fputc('}', out);
}

static void write_kernels(FILE *out, const struct selection *selection)
{
    const struct results *results = selection->results;
    fputs(",\n\"kernels\": [", out);
    for (uint32_t i = 0; i < selection->all.kernels.count; i++) {
        uint32_t index = selection->all.kernels.indices[i];
        write_members(out, i ? ",\n{" : "\n{", &kernel_fields, &results->kernels[index]);
        write_key(out, ", ", "demangled_name");
        write_json_text(out, selection->labels[index]);
        end_with_totals(out, results->run.config, &results->kernels[index].totals);
    }
    fputs("]", out);
}

static void write_streams(FILE *out, const struct selection *selection)
{
    const struct results *results = selection->results;
    fputs(",\n\"streams\": [", out);
    for (uint32_t i = 0; i < selection->stream_count; i++) {
        const struct kernel_group *stream = &selection->streams[i];
        fprintf(out, "%s\n{\"stream\": %" PRIu64 ", \"kernel_count\": %u", i ? "," : "",
                results->kernels[stream->kernels.indices[0]].launch.stream, stream->kernels.count);
        end_with_totals(out, results->run.config, &stream->totals);
    }
    fputs("]", out);
}

static bool write_run(FILE *out, const struct selection *selection, struct error *error)
{
    const struct results *results = selection->results;
    json_t *config = config_as_json(results, error);
    if (!config)
        return false;
    begin_with_header(out, results, ",\n");
    write_key(out, ",\n", "config");
    json_dumpf(config, out, JSON_ENSURE_ASCII);
    json_decref(config);
    write_key(out, ",\n", "config_notes");
    write_json_text(out, results->run.config_notes);
    write_host(out, &results->outcome);
    fprintf(out, ",\n\"total\": {\"kernel_count\": %u", selection->all.kernels.count);
    end_with_totals(out, results->run.config, &selection->all.totals);
    write_streams(out, selection);
    write_kernels(out, selection);
    fputs("}\n", out);
    return true;
}

static void write_change(FILE *out, const struct value_change *change, const void *)
{
    write_key(out, change->is_first ? "" : ", ", change->field->info.key);
    putc_unlocked('[', out);
    write_json_value(out, change->field, change->before);
    fputs_unlocked(", ", out);
    write_json_value(out, change->field, change->after);
    putc_unlocked(']', out);
}

static void write_id(FILE *out, const char *key, const struct results_kernel *kernel)
{
    write_key(out, ", ", key);
    if (kernel)
        fprintf(out, "%" PRIu64, kernel->launch.id);
    else
        fputs("null", out);
}

static void write_changes(FILE *out, const struct changes *changes)
{
    write_key(out, "{", "before");
    begin_with_header(out, changes->before->results, ", ");
    write_key(out, "},\n", "after");
    begin_with_header(out, changes->after->results, ", ");
    write_key(out, "},\n", "config");
    json_dumpf(changes->keys, out, JSON_ENSURE_ASCII);
    fputs(",\n\"total\": {", out);
    visit_changes(out, changes, nullptr, write_change, nullptr);
    fputs("},\n\"kernels\": [", out);
    for (size_t i = 0; i < changes->pair_count; i++) {
        const struct kernel_pair *pair = &changes->pairs[i];
        write_key(out, i ? ",\n{" : "\n{", "name");
        write_json_text(out, pair_launch(pair)->name);
        write_id(out, "id_before", pair->before);
        write_id(out, "id_after", pair->after);
        fputs(", \"changes\": {", out);
        if (pair->before && pair->after)
            visit_changes(out, changes, pair, write_change, nullptr);
        fputs("}}", out);
    }
    fputs("]}\n", out);
}

bool report_json(FILE *out, const struct selection *selection, const struct selection *baseline,
                 struct error *error)
{
    return baseline ? report_changes(out, baseline, selection, write_changes, error)
                    : write_run(out, selection, error);
}
