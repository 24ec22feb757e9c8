/* A sweep in outline: make the traces ready, name each point, and obtain those that differ. */
#include "sweep/sweep.h"

#include "report/words.h"
#include "sweep/deal.h"
#include "sweep/point.h"
#include "trace/file.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

struct sweeping {
    struct sweep *sweep;
    const struct sweep_request *request;
    struct comm *comm;
    unsigned jobs;
    uint64_t executable;
    struct ready_trace *traces;
    size_t concluded, task_count;
};

static bool hash_executable(uint64_t *hash, struct error *error)
{
    static const char path[] = "/proc/self/exe";
    uint64_t size = 0;
    int file = file_open(path, &size, error);
    if (file < 0)
        return false;
    void *bytes = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file, 0);
    close(file);
    if (bytes == MAP_FAILED)
        return fault(error, "cannot read %s: %m", path);
    *hash = XXH3_64bits(bytes, size);
    munmap(bytes, size);
    return true;
}

/* On every rank, which also shows that each can write there. */
static bool make_folders(const char *folder, struct error *error)
{
    static const char *const parts[] = {"", "/" POINTS_FOLDER, "/" TRACES_FOLDER};
    bool ok = *folder || bad_input(error, "the name of the sweep's folder is empty");
    for (size_t i = 0; ok && i < COUNT_OF(parts); i++) {
        char *path = format_text("%s%s/", folder, parts[i]);
        ok = ((mkdir(path, 0777) == 0 || errno == EEXIST) && access(path, W_OK) == 0) ||
             bad_input(error, "cannot write in the folder %s: %m", path);
        free(path);
    }
    return ok;
}

static bool attempt_trace(void *context, uint32_t trace, struct error *error)
{
    struct sweeping *sweeping = context;
    return make_trace_ready(sweeping->request, sweeping->request->traces[trace],
                            sweeping->executable, &sweeping->traces[trace], error);
}

static void conclude_trace(void *context, uint32_t trace, const struct error *failure)
{
    verdict_set(&((struct sweeping *)context)->traces[trace].verdict, failure);
}

static bool share_has_trace(const struct sweep *sweep, size_t trace)
{
    for (size_t config = 0; config < sweep->config_count; config++)
        if (is_in_share(sweep->request, trace * sweep->config_count + config))
            return true;
    return false;
}

static bool make_traces_ready(struct sweeping *sweeping, struct error *error)
{
    const struct sweep_request *request = sweeping->request;
    size_t count = request->trace_count;
    struct deal deal = {.folder = request->folder,
                        .outcomes = sweeping->traces,
                        .outcome_size = sizeof *sweeping->traces};
    /* Shares start on different traces, rather than all wait for the first. */
    for (uint32_t trace = 0; trace < count; trace++)
        if (share_has_trace(sweeping->sweep, trace))
            *BUFFER_PUSH(&deal.tasks, struct task) =
                (struct task){trace, (double)(count + (trace + request->share) % count)};
    struct work work = {.at_once = sweeping->jobs,
                        .attempt = attempt_trace,
                        .conclude = conclude_trace,
                        .context = sweeping};
    bool ok = deal_and_work(&deal, &work, sweeping->comm, error);

    struct buffer all = {};
    buffer_append(&all, sweeping->traces, count * sizeof *sweeping->traces);
    comm_broadcast(sweeping->comm, 0, &all);
    memcpy(sweeping->traces, all.data, all.size);
    buffer_free(&all);
    return ok;
}

static void tell_of(const struct sweeping *sweeping, size_t place, const char *lead)
{
    const struct point *point = &sweeping->sweep->points[place];
    if (!sweeping->request->progress)
        return;
    char *label = point_label(sweeping->sweep, place), *message = printable(point->verdict.message);
    fprintf(sweeping->request->progress, "%s%s: %s\n", lead, label,
            point->verdict.state == POINT_finished ? with_prefix(point->host_seconds, "s").text
                                                   : message);
    free(label);
    free(message);
}

/* A point whose config or trace is unusable fails here, and gets no name. */
static void name_points(struct sweeping *sweeping, size_t config)
{
    const struct sweep *sweep = sweeping->sweep;
    struct config resolved;
    struct error failure;
    struct settings *settings = grid_settings(sweep->request->grid, config, &resolved, &failure);
    for (size_t trace = 0; trace < sweep->request->trace_count; trace++) {
        size_t place = trace * sweep->config_count + config;
        struct point *point = &sweep->points[place];
        const struct ready_trace *ready = &sweeping->traces[trace];
        if (!is_in_share(sweep->request, place))
            continue;
        if (ready->verdict.state != POINT_finished)
            point->verdict = ready->verdict;
        else if (!settings)
            verdict_set(&point->verdict, &failure);
        else
            point_name(point, ready, &resolved, sweeping->executable);
        if (!*point->results && comm_rank(sweeping->comm) == 0)
            tell_of(sweeping, place, "cannot run ");
    }
    settings_free(settings);
}

static int by_name(const void *left, const void *right, void *context)
{
    const struct point *points = context;
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    int order = strcmp(points[a].results, points[b].results);
    return order ? order : compare_unsigned(a, b);
}

/* For each point, the first with the same results file. The caller frees it. */
static uint32_t *find_originals(const struct sweep *sweep)
{
    size_t count = sweep->point_count;
    uint32_t *sorted = allocate(count, sizeof *sorted),
             *originals = allocate(count, sizeof *sorted);
    for (uint32_t i = 0; i < count; i++)
        sorted[i] = originals[i] = i;
    qsort_r(sorted, count, sizeof *sorted, by_name, sweep->points);
    for (size_t i = 1; i < count; i++) {
        const char *name = sweep->points[sorted[i]].results;
        if (*name && strcmp(name, sweep->points[sorted[i - 1]].results) == 0)
            originals[sorted[i]] = originals[sorted[i - 1]];
    }
    free(sorted);
    return originals;
}

static bool attempt_point(void *context, uint32_t place, struct error *error)
{
    const struct sweeping *sweeping = context;
    const struct sweep *sweep = sweeping->sweep;
    return point_obtain(sweep->request, &sweeping->traces[place / sweep->config_count],
                        place % sweep->config_count, &sweep->points[place], error);
}

static void conclude_point(void *context, uint32_t place, const struct error *failure)
{
    struct sweeping *sweeping = context;
    struct point *point = &sweeping->sweep->points[place];
    point_conclude(sweeping->request, point, failure);
    /* A rank does not know how far the others are. */
    char *lead = comm_size(sweeping->comm) > 1
                     ? format_text("[rank %u] ", comm_rank(sweeping->comm))
                     : format_text("[%zu/%zu] ", ++sweeping->concluded, sweeping->task_count);
    if (!point->is_reused && !sweeping->request->only_collects)
        tell_of(sweeping, place, lead);
    free(lead);
}

static void list_tasks(const struct sweeping *sweeping, const uint32_t *originals,
                       struct buffer *tasks)
{
    const struct sweep *sweep = sweeping->sweep;
    uint32_t place = 0;
    for (size_t trace = 0; trace < sweep->request->trace_count; trace++) {
        double cost = (double)sweeping->traces[trace].warp_instructions;
        for (size_t config = 0; config < sweep->config_count; config++, place++) {
            const struct point *point = &sweep->points[place];
            if (*point->results && originals[place] == place)
                *BUFFER_PUSH(tasks, struct task) =
                    (struct task){place, point_has_results(sweep->request, point) ? 0 : cost};
        }
    }
}

static bool obtain_points(struct sweeping *sweeping, struct error *error)
{
    const struct sweep *sweep = sweeping->sweep;
    for (size_t config = 0; config < sweep->config_count; config++)
        name_points(sweeping, config);
    uint32_t *originals = find_originals(sweep);
    struct deal deal = {.folder = sweep->request->folder,
                        .outcomes = sweep->points,
                        .outcome_size = sizeof *sweep->points};
    if (comm_rank(sweeping->comm) == 0)
        list_tasks(sweeping, originals, &deal.tasks);
    sweeping->task_count = BUFFER_COUNT(&deal.tasks, struct task);
    struct work work = {.at_once = sweeping->jobs,
                        .attempt = attempt_point,
                        .conclude = conclude_point,
                        .context = sweeping};
    bool ok = deal_and_work(&deal, &work, sweeping->comm, error);
    for (size_t place = 0; place < sweep->point_count; place++) {
        if (originals[place] == place)
            continue;
        sweep->points[place] = sweep->points[originals[place]];
        sweep->points[place].is_reused = true;
    }
    free(originals);
    return ok;
}

bool sweep_run(struct sweep *sweep, const struct sweep_request *request, struct comm *comm,
               struct error *error)
{
    *sweep = (struct sweep){.request = request, .config_count = grid_size(request->grid)};
    sweep->point_count = sweep->config_count * request->trace_count;
    struct sweeping sweeping = {.sweep = sweep, .request = request, .comm = comm};
    sweeping.jobs = request->jobs ? request->jobs : comm_size(comm) > 1 ? 1 : usable_cores();
    bool ok = hash_executable(&sweeping.executable, error) && make_folders(request->folder, error);
    if (!comm_agree(comm, ok, 0, error))
        return false;
    sweep->points = shared_allocate(sweep->point_count, sizeof *sweep->points);
    sweeping.traces = shared_allocate(request->trace_count, sizeof *sweeping.traces);
    ok = make_traces_ready(&sweeping, error) && obtain_points(&sweeping, error);
    shared_free(sweeping.traces, request->trace_count, sizeof *sweeping.traces);
    return ok;
}

void sweep_free(struct sweep *sweep)
{
    shared_free(sweep->points, sweep->point_count, sizeof *sweep->points);
}

char *point_label(const struct sweep *sweep, size_t point)
{
    const struct sweep_request *request = sweep->request;
    char *config = grid_label(request->grid, point % sweep->config_count, NO_AXIS);
    char *whole = format_text("%s%s%s", request->traces[point / sweep->config_count],
                              *config ? " " : "", config);
    char *label = printable(whole);
    free(config);
    free(whole);
    return label;
}
