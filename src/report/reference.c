/* The counter reference, docs/counters.md. */
#include "report/flat.h"
#include "report/formats.h"
#include "results/layout.h"

static void begin_table(FILE *out, const char *path, const char *meaning)
{
    fprintf(out,
            "\n## `%s`\n\n%s\n\n| Name | Unit | Meaning | Nsight Compute |\n|---|---|---|---|\n",
            path, meaning);
}

static void write_row(FILE *out, const struct counter_info *info, const struct name_list *names)
{
    fprintf(out, "| `%s` | %s | %s", info->key, info->unit, info->meaning);
    for (unsigned i = 0; names && i < names->count; i++)
        fprintf(out, "%s`%s`%s", i ? ", " : " One of ", names->names[i],
                i + 1 < names->count ? "" : ".");
    fprintf(out, *info->nsight ? " | `%s` |\n" : " | %s|\n", info->nsight);
}

static void write_counters(FILE *out, const struct counter_list *counters)
{
    for (unsigned i = 0; i < counters->count; i++)
        write_row(out, &counters->items[i], nullptr);
}

static bool is_summed_counter(const struct field *field)
{
    size_t first = offsetof(struct totals, counters);
    return field->offset >= first && field->offset < first + TOTAL_COLUMNS * sizeof(uint64_t);
}

static void write_sheets(FILE *out)
{
    for (enum sheet sheet = 0; sheet < SHEET_INSTRUCTION; sheet++) {
        struct latency_columns latency;
        struct array_layout layout = sheet_layout(&(struct config){}, sheet, &latency);
        begin_table(out, layout.path, layout.meaning);
        write_counters(out, layout.row_names.count ? &layout.row_names : &layout.columns);
    }
}

void report_reference(FILE *out)
{
    fputs(
        "# Counters\n\n"
        "Every counter and figure, under its dataset in the [results file](results.md). The JSON\n"
        "and CSV reports use the same names. A sector is 32 bytes, and a share runs from 0 to 1\n"
        "where Nsight Compute gives a percentage.\n\n"
        "`warploom report --reference` writes this page from the declarations.\n",
        out);
    write_sheets(out);
    begin_table(out, total_table.path,
                "Each kernel's SM, L2, DRAM and GPU counters, summed over components, and these.");
    FOR_EACH_FIELD (field, &total_fields)
        if (!is_summed_counter(field))
            write_row(out, &field->info, nullptr);

    const struct table_layout *tables[] = {&figure_table,    &kernel_table, &instruction_table,
                                           &request_table,   &rank_table,   &mapping_table,
                                           &prediction_table};
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        begin_table(out, tables[i]->path, tables[i]->meaning);
        FOR_EACH_FIELD (field, tables[i]->fields)
            write_row(out, &field->info, field->names);
    }
    struct array_layout timeline = timeline_layout();
    begin_table(out, timeline.path, timeline.meaning);
    write_counters(out, &timeline.columns);
}
