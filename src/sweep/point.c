#include "sweep/point.h"

#include "report/words.h"
#include "results/reader.h"
#include "results/utf8.h"
#include "run/run.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <xxhash.h>

void verdict_set(struct verdict *verdict, const struct error *failure)
{
    verdict->status = failure ? failure->status : STATUS_FINISHED;
    verdict->state = !failure                                ? POINT_finished
                     : failure->status == STATUS_INTERRUPTED ? POINT_not_run
                                                             : POINT_failed;
    if (failure)
        copy_valid_utf8(verdict->message, sizeof verdict->message, failure->message);
}

void point_name(struct point *point, const struct ready_trace *trace, const struct config *config,
                uint64_t executable)
{
    uint64_t causes[] = {trace->identity, trace->selection, XXH3_64bits(config, sizeof *config),
                         executable};
    snprintf(point->results, sizeof point->results, POINTS_FOLDER "/%016" PRIx64 ".h5",
             (uint64_t)XXH3_64bits(causes, sizeof causes));
}

#define FAILURE_SUFFIX ".failed"

static char *path_of(const struct sweep_request *request, const struct point *point,
                     const char *suffix)
{
    return format_text("%s/%s%s", request->folder, point->results, suffix);
}

bool point_has_results(const struct sweep_request *request, const struct point *point)
{
    char *path = path_of(request, point, "");
    bool exists = access(path, F_OK) == 0;
    free(path);
    return exists;
}

static void add_remark(struct verdict *verdict, const char *lead, const char *remark)
{
    char *all =
        format_text("%s%s%s%s", verdict->message, *verdict->message ? "; " : "", lead, remark);
    copy_valid_utf8(verdict->message, sizeof verdict->message, all);
    free(all);
}

static void sum_kernels(const struct results *results, struct totals *totals)
{
    struct totals_sum sum = {};
    for (uint32_t i = 0; i < results->kernel_count; i++)
        totals_add(&sum, results->run.config, &results->kernels[i].totals,
                   results->kernels[i].facts.start);
    totals_finish(&sum, totals);
}

static bool read_results(const char *path, const struct ready_trace *trace, struct point *point,
                         struct error *error)
{
    struct results *results = results_open(path, error);
    if (!results)
        return false;
    if (results->run.trace_identity != trace->identity) {
        results_free(results);
        unlink(path);
        return bad_input(error, "%s changed during the sweep", trace->path);
    }
    sum_kernels(results, &point->totals);
    analyse(results->run.config, &point->totals, &point->analysis);
    snprintf(point->digest, sizeof point->digest, "%016" PRIx64, results->digest);
    point->host_seconds = results->outcome.wall_seconds;
    if (*results->outcome.stop_reason)
        add_remark(&point->verdict, "stopped early by ", results->outcome.stop_reason);
    uint64_t unknown = point->totals.gpu[GPU_UNKNOWN_INSTRUCTIONS];
    if (unknown)
        add_remark(&point->verdict,
                   "warp instructions of unknown opcodes, which 'warploom run' names: ",
                   with_commas(unknown).text);
    results_free(results);
    return true;
}

static bool simulate(const struct sweep_request *request, const struct ready_trace *trace,
                     size_t config, const char *path, struct error *error)
{
    struct config resolved;
    struct settings *settings = grid_settings(request->grid, config, &resolved, error);
    struct run_request run = {
        .trace_name = trace->path,
        .trace_options = request->trace_options,
        .settings = settings,
        .gpu_name = grid_value(request->grid, config, GPU_AXIS),
        .output = path,
        .checkpoint = {.interval_seconds = DEFAULT_CHECKPOINT_SECONDS, .resumes = true},
    };
    struct comm *alone = comm_alone();
    struct run_result result = {};
    bool ok = settings && run_simulation(&run, alone, &result, error);
    free(result.warning);
    comm_leave(alone);
    settings_free(settings);
    return ok;
}

/* A note is the status as a digit, a space, and the message. */
static bool recall_failure(const struct sweep_request *request, const struct point *point,
                           struct error *error)
{
    char *path = path_of(request, point, FAILURE_SUFFIX), note[sizeof error->message] = "";
    FILE *file = fopen(path, "re");
    if (file && fread(note, 1, sizeof note - 1, file) > 2)
        (*note - '0' == STATUS_BAD_INPUT ? bad_input : fault)(error, "%s", note + 2);
    else
        *error = (struct error){STATUS_INTERRUPTED, "it has not been simulated to its end"};
    if (file)
        fclose(file);
    free(path);
    return false;
}

bool point_obtain(const struct sweep_request *request, const struct ready_trace *trace,
                  size_t config, struct point *point, struct error *error)
{
    char *path = path_of(request, point, "");
    bool exists = point_has_results(request, point);
    bool ok = point->is_reused = exists && read_results(path, trace, point, error);
    if (!ok && !request->only_collects)
        ok = simulate(request, trace, config, path, error) &&
             read_results(path, trace, point, error);
    else if (!exists)
        ok = recall_failure(request, point, error);
    free(path);
    return ok;
}

void point_conclude(const struct sweep_request *request, struct point *point,
                    const struct error *failure)
{
    verdict_set(&point->verdict, failure);
    if (request->only_collects)
        return;
    char *path = path_of(request, point, FAILURE_SUFFIX);
    unlink(path);
    FILE *file = point->verdict.state == POINT_failed ? fopen(path, "we") : nullptr;
    if (file) {
        fprintf(file, "%d %s", point->verdict.status, point->verdict.message);
        fclose(file);
    }
    free(path);
}
