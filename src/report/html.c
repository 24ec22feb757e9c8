#include "report/html.h"

#include <inttypes.h>
#include <stdlib.h>

#include "report/analysis.h"
#include "report/changes.h"
#include "report/html/details.h"
#include "report/html/figures.h"
#include "report/html/page.h"
#include "report/tracks.h"
#include "report/words.h"

static const char *const SCRIPTS[] = {"run",      "kernels", "hierarchy", "memory", "compute",
                                      "timeline", "machine", "changes",   "report", nullptr};

static json_t *describe_labels(const struct label *labels, unsigned count)
{
    json_t *list = json_array();
    for (unsigned i = 0; i < count; i++)
        json_array_append_new(list,
                              json_pack("{ss ss}", "key", labels[i].key, "label", labels[i].text));
    return list;
}

static json_t *describe_counter(const struct counter_info *info)
{
    return json_pack("{ss ss ss}", "key", info->key, "unit", info->unit, "meaning", info->meaning);
}

static json_t *describe_counters(struct counter_list counters)
{
    json_t *list = json_array();
    for (unsigned i = 0; i < counters.count; i++)
        json_array_append_new(list, describe_counter(&counters.items[i]));
    return list;
}

/* What the figures are called, which is the same for any run. */
static json_t *describe_terms(void)
{
    json_t *counters = json_array(), *buckets = json_array();
    json_t *flows = describe_labels(flow_labels, FLOW_COUNT);
    for (unsigned column = 0; column < TOTAL_COLUMNS; column++)
        json_array_append_new(counters, describe_counter(total_info(column)));
    for (unsigned bucket = 0; bucket <= LATENCY_BUCKETS; bucket++)
        json_array_append_new(buckets, json_integer(latency_bucket_start(bucket)));
    for (unsigned flow = 0; flow < FLOW_COUNT; flow++)
        json_object_set_new(json_array_get(flows, flow), "level", json_integer(flow_levels[flow]));
    return json_pack("{so so so so so so so so si}", "counters", counters, "bucketStarts", buckets,
                     "flows", flows, "levels", describe_labels(level_labels, LEVEL_COUNT),
                     "resources", describe_labels(resource_labels, RESOURCE_COUNT), "slots",
                     describe_labels(slot_labels, SLOT_COUNT), "stages",
                     describe_counters((struct counter_list){stage_infos, STAGE_COUNT}),
                     "instructionCounters",
                     describe_counters(sheet_infos[SHEET_INSTRUCTION].counters), "actualCapacity",
                     CURVE_ACTUAL_ROW);
}

static json_t *reals(const double *values, size_t count)
{
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(list, json_real(values[i]));
    return list;
}

static json_t *describe_timeline(const struct results *results)
{
    struct tracks *tracks = allocate(1, sizeof *tracks);
    json_t *curves = json_object();
    make_tracks(results, tracks);
    for (enum track track = 0; track < TRACK_COUNT; track++)
        json_object_set_new(curves, track_infos[track].key,
                            json_pack("{ss ss so}", "label", track_infos[track].label, "unit",
                                      track_infos[track].unit, "values",
                                      reals(tracks->values[track], tracks->bin_count)));
    json_t *timeline =
        json_pack("{sI so}", "binCycles", (json_int_t)tracks->bin_cycles, "tracks", curves);
    free(tracks);
    return timeline;
}

static json_t *describe_host(const struct run_outcome *outcome)
{
    json_t *ranks = json_array();
    for (uint32_t i = 0; i < outcome->rank_count; i++) {
        const struct rank_report *rank = &outcome->ranks[i];
        json_array_append_new(ranks, json_pack("{ss sI sI sf sf sf sf}", "host", rank->host,
                                               "memory", (json_int_t)rank->peak_memory_bytes,
                                               "flits", (json_int_t)rank->flits_sent, "convert",
                                               rank->convert_seconds, "compute",
                                               rank->compute_seconds, "exchange",
                                               rank->exchange_seconds, "wait", rank->wait_seconds));
    }
    struct rank_use use = analyse_ranks(outcome);
    return json_pack("{so sf sf sf si so}", "ranks", ranks, "seconds", outcome->wall_seconds,
                     "busyShare", use.busy_share, "imbalance", use.imbalance, "worthwhileRanks",
                     (int)use.worthwhile_ranks, "predictions",
                     reals(outcome->predicted_speedups, outcome->prediction_count));
}

static json_t *describe_gpu(const struct selection *selection, json_t *settings)
{
    const struct run_description *run = &selection->results->run;
    const struct config *config = run->config;
    struct analysis analysis;
    analyse(config, &selection->all.totals, &analysis);
    json_t *capacities = json_array();
    for (int row = 0; row < CURVE_ROWS; row++)
        json_array_append_new(capacities,
                              json_integer((json_int_t)analysis.curve.capacity_bytes[row]));
    return json_pack("{ss sO ss sI si si so so}", "name", run->gpu_name, "settings", settings,
                     "notes", run->config_notes, "clock", (json_int_t)config->clock_core, "sms",
                     (int)sheet_rows(config, SHEET_SM), "channels",
                     (int)sheet_rows(config, SHEET_DRAM), "capacities", capacities, "peaks",
                     reals(analysis.peak_bytes_per_second, LEVEL_COUNT));
}

static json_t *describe_run(const struct selection *selection, json_t *settings)
{
    const struct results *results = selection->results;
    json_t *functions = json_array(), *streams = json_array();
    for (uint32_t i = 0; i < selection->function_count; i++)
        json_array_append_new(
            functions, json_string(selection->labels[selection->functions[i].kernels.indices[0]]));
    for (uint32_t i = 0; i < selection->stream_count; i++) {
        uint32_t first = selection->streams[i].kernels.indices[0];
        json_array_append_new(streams,
                              json_sprintf("%" PRIu64, results->kernels[first].launch.stream));
    }
    char *path = printable(results->path);
    json_t *run = json_pack(
        "{ss ss ss so sb ss sI so so so so so}", "path", path, "version", results->version, "trace",
        results->run.trace_name, "digest", json_sprintf("%016" PRIx64, results->digest),
        "isComplete", results->outcome.is_complete, "stopReason", results->outcome.stop_reason,
        "kernelsInFile", (json_int_t)results->kernel_count, "functionNames", functions,
        "streamNames", streams, "gpu", describe_gpu(selection, settings), "host",
        describe_host(&results->outcome), "timeline", describe_timeline(results));
    free(path);
    return run;
}

bool report_html(FILE *out, const struct selection *selection, const struct selection *baseline,
                 struct error *error)
{
    json_t *settings = config_as_json(selection->results, error);
    json_t *earlier = settings && baseline ? config_as_json(baseline->results, error) : nullptr;
    json_t *details =
        settings && (earlier || !baseline) ? describe_details(selection, error) : nullptr;
    bool is_read = details != nullptr;
    if (is_read) {
        page_begin(out);
        page_add_data(out, "terms", describe_terms());
        page_add_data(out, "details", details);
        page_add_data(out, "run", describe_run(selection, settings));
        add_figures(out, "run-figures", selection);
        if (baseline) {
            page_add_data(out, "baseline", describe_run(baseline, earlier));
            add_figures(out, "baseline-figures", baseline);
        }
        page_end(out, SCRIPTS);
    }
    json_decref(settings);
    json_decref(earlier);
    return is_read;
}
