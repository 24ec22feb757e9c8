/* A long run has millions of these numbers, so they are printed without building a JSON tree. */
#include "report/html/figures.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "report/analysis.h"
#include "report/html/page.h"

struct rows {
    FILE *out;
    const struct config *config;
    bool prints_keys;   /* the first row names the columns */
    struct buffer text; /* the row so far, each field followed by a comma */
    json_t *phrases;    /* text that rows refer to, with the number of each */
};

static void put_whole(struct rows *rows, uint64_t value)
{
    char digits[21], *start = digits + sizeof digits;
    *--start = ',';
    do
        *--start = (char)('0' + value % 10);
    while (value /= 10);
    buffer_append(&rows->text, start, (size_t)(digits + sizeof digits - start));
}

static void put_key(struct rows *rows, const char *group, const char *name)
{
    char *key = format_text("\"%s%s%s\",", group, *group ? ":" : "", name);
    buffer_append(&rows->text, key, strlen(key));
    free(key);
}

static void put_count(struct rows *rows, const char *group, const char *name, uint64_t value)
{
    if (rows->prints_keys)
        put_key(rows, group, name);
    else
        put_whole(rows, value);
}

static void put_real(struct rows *rows, const char *group, const char *name, double value)
{
    char text[32];
    if (rows->prints_keys || value == 0 || !isfinite(value))
        put_count(rows, group, name, 0);
    else
        buffer_append(&rows->text, text, (size_t)snprintf(text, sizeof text, "%.5g,", value));
}

static void put_phrase(struct rows *rows, const char *name, const char *phrase)
{
    if (!json_object_get(rows->phrases, phrase))
        json_object_set_new(rows->phrases, phrase,
                            json_integer((json_int_t)json_object_size(rows->phrases)));
    put_count(rows, "", name, (uint64_t)json_integer_value(json_object_get(rows->phrases, phrase)));
}

static void end_row(struct rows *rows, bool is_first)
{
    rows->text.data[rows->text.size - 1] = ']';
    fputs(is_first ? "[" : ",\n[", rows->out);
    fwrite(rows->text.data, 1, rows->text.size, rows->out);
    rows->text.size = 0;
}

static void put_traffic(struct rows *rows, const char *key, const struct traffic *traffic)
{
    put_count(rows, "requests", key, traffic->requests);
    put_count(rows, "bytes", key, traffic->bytes);
    put_real(rows, "request_rate", key, traffic->requests_per_second);
    put_real(rows, "rate", key, traffic->bytes_per_second);
}

static void put_curve(struct rows *rows, const struct miss_curve *curve)
{
    char *sentence = explain_curve(curve);
    put_phrase(rows, "curve_sentence", sentence);
    free(sentence);
    put_count(rows, "", "has_curve", curve->is_known);
    put_count(rows, "", "footprint", curve->footprint_bytes);
    put_real(rows, "", "compulsory", curve->compulsory_ratio);
    for (int row = 0; row < CURVE_ROWS; row++)
        put_real(rows, "miss_ratio", (char[]){(char)('0' + row), '\0'}, curve->miss_ratio[row]);
}

static void put_analysis(struct rows *rows, const struct analysis *analysis)
{
    put_phrase(rows, "limiter", analysis->limiter.text);
    put_phrase(rows, "limiter_key", analysis->limiter.key);
    put_real(rows, "", "seconds", analysis->seconds);
    put_real(rows, "", "ipc", analysis->ipc);
    put_real(rows, "", "l1_hit_rate", analysis->l1_hit_rate);
    put_real(rows, "", "l2_hit_rate", analysis->l2_hit_rate);
    put_real(rows, "", "active_share", analysis->active_share);
    put_real(rows, "", "occupancy", analysis->achieved_occupancy);
    put_real(rows, "", "most_occupancy", analysis->theoretical_occupancy);
    put_real(rows, "", "flops", analysis->roofline.flops_per_second);
    put_real(rows, "", "intensity", analysis->roofline.flops_per_dram_byte);
    put_real(rows, "", "peak_flops", analysis->roofline.peak_flops_per_second);
    for (int level = 0; level < LEVEL_COUNT; level++) {
        put_traffic(rows, level_labels[level].key, &analysis->levels[level]);
        put_real(rows, "share", level_labels[level].key, analysis->levels[level].share_of_peak);
    }
    for (int flow = 0; flow < FLOW_COUNT; flow++)
        put_traffic(rows, flow_labels[flow].key, &analysis->flows[flow]);
    for (int stage = 0; stage < STAGE_COUNT; stage++)
        put_real(rows, "stage", stage_infos[stage].key, analysis->stage_means[stage]);
    for (int slot = 0; slot < SLOT_COUNT; slot++)
        put_real(rows, "slot", slot_labels[slot].key, analysis->slot_shares[slot]);
    for (int resource = 0; resource < RESOURCE_COUNT; resource++)
        put_real(rows, "use", resource_labels[resource].key, analysis->use[resource]);
    put_curve(rows, &analysis->curve);
}

static void put_totals(struct rows *rows, const struct totals *totals)
{
    struct analysis analysis;
    analyse(rows->config, totals, &analysis);
    put_count(rows, "", "cycles", totals->cycles);
    put_count(rows, "", "timed_reads", totals->timed_reads);
    put_analysis(rows, &analysis);
    for (unsigned column = 0; column < TOTAL_COLUMNS; column++)
        put_count(rows, "", total_info(column)->key, totals->counters[column]);
}

static void put_launch(struct rows *rows, const struct results_kernel *kernel, uint32_t function,
                       uint32_t stream)
{
    static const char *const axes[] = {"x", "y", "z"};
    put_count(rows, "", "id", kernel->launch.id);
    put_count(rows, "", "function", function);
    put_count(rows, "", "stream", stream);
    put_count(rows, "", "start", kernel->facts.start);
    put_count(rows, "", "is_cut", kernel->facts.is_cut);
    put_count(rows, "", "registers", kernel->launch.registers);
    put_count(rows, "", "shared_size", kernel->launch.shared_bytes);
    put_count(rows, "", "l1_size", kernel->facts.l1_bytes);
    put_count(rows, "", "blocks_per_sm", kernel->facts.blocks_per_sm);
    put_phrase(rows, "occupancy_limit", occupancy_limit_names.names[kernel->facts.occupancy_limit]);
    for (int axis = 0; axis < 3; axis++) {
        put_count(rows, "grid", axes[axis], kernel->launch.grid[axis]);
        put_count(rows, "block", axes[axis], kernel->launch.block[axis]);
    }
}

/* For each of the file's kernels, the place of its group. */
static uint32_t *group_places(const struct results *results, const struct kernel_group *groups,
                              uint32_t count)
{
    uint32_t *places = allocate(results->kernel_count, sizeof *places);
    for (uint32_t place = 0; place < count; place++)
        for (uint32_t i = 0; i < groups[place].kernels.count; i++)
            places[groups[place].kernels.indices[i]] = place;
    return places;
}

/* A kernel's row is its totals, then its launch. */
static void put_kernels(struct rows *rows, const struct selection *selection)
{
    const struct results *results = selection->results;
    uint32_t *functions = group_places(results, selection->functions, selection->function_count);
    uint32_t *streams = group_places(results, selection->streams, selection->stream_count);
    fputs(",\"kernels\":[", rows->out);
    for (uint32_t i = 0; i < selection->all.kernels.count; i++) {
        uint32_t index = selection->all.kernels.indices[i];
        put_totals(rows, &results->kernels[index].totals);
        put_launch(rows, &results->kernels[index], functions[index], streams[index]);
        end_row(rows, i == 0);
    }
    fputs("]", rows->out);
    free(functions);
    free(streams);
}

/* A group of one kernel has a null row, as the kernel's own serves. */
static void put_groups(struct rows *rows, const char *name, const struct kernel_group *groups,
                       uint32_t count)
{
    fprintf(rows->out, ",\"%s\":[", name);
    for (uint32_t i = 0; i < count; i++) {
        if (groups[i].kernels.count == 1) {
            fputs(i ? ",null" : "null", rows->out);
            continue;
        }
        put_totals(rows, &groups[i].totals);
        end_row(rows, i == 0);
    }
    fputs("]", rows->out);
}

void add_figures(FILE *out, const char *id, const struct selection *selection)
{
    struct rows rows = {.out = out,
                        .config = selection->results->run.config,
                        .prints_keys = true,
                        .phrases = json_object()};
    page_begin_data(out, id);
    fputs("{\"keys\":", out);
    put_totals(&rows, &selection->all.totals);
    put_launch(&rows, &(struct results_kernel){}, 0, 0);
    end_row(&rows, true);
    rows.prints_keys = false;

    fputs(",\"whole\":", out);
    put_totals(&rows, &selection->all.totals);
    end_row(&rows, true);
    put_groups(&rows, "functions", selection->functions, selection->function_count);
    put_groups(&rows, "streams", selection->streams, selection->stream_count);
    put_kernels(&rows, selection);
    fputs("}", out);
    page_end_data(out);

    char *phrases_id = format_text("%s-phrases", id);
    page_add_data(out, phrases_id, rows.phrases);
    free(phrases_id);
    buffer_free(&rows.text);
}
