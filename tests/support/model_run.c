#include "support/model_run.h"

#include "support/testing.h"

#include <stdlib.h>

bool try_run(struct run_request request, struct comm *comm, struct error *error)
{
    request.output = request.output ? request.output : DEFAULT_OUTPUT;
    request.gpu_name = request.gpu_name ? request.gpu_name : "test";
    struct run_result result;
    bool ok = run_simulation(&request, comm, &result, error);
    free(result.warning);
    return ok;
}

static bool try_alone(struct run_request request, struct error *error)
{
    struct comm *comm = comm_alone();
    bool ok = try_run(request, comm, error);
    comm_leave(comm);
    return ok;
}

struct results *open_results(const char *path)
{
    struct error error;
    struct results *results = results_open(path, &error);
    if (!results)
        fail_msg("%s", error.message);
    return results;
}

struct results *run_alone(struct run_request request)
{
    struct error error;
    if (!try_alone(request, &error))
        fail_msg("%s", error.message);
    return open_results(request.output ? request.output : DEFAULT_OUTPUT);
}

uint64_t *read_sheet(const struct results *results, enum sheet sheet, uint32_t kernel)
{
    struct error error;
    uint64_t *cells = results_read_sheet(results, sheet, (struct kernel_set){&kernel, 1}, &error);
    assert_non_null(cells);
    return cells;
}

struct logged_request *read_requests(const struct results *results)
{
    struct error error;
    size_t count = results->request_count;
    struct logged_request *requests = results_read_requests(results, 0, &count, &error);
    assert_non_null(requests);
    assert_int_equal(count, results->request_count);
    return requests;
}

struct results *run_plain(const char *trace, const char *const *changes)
{
    struct settings *settings = plain_settings(changes);
    struct results *results =
        run_alone((struct run_request){.trace_name = trace, .settings = settings});
    settings_free(settings);
    assert_conserved(results);
    return results;
}

struct totals totals_of(const char *trace, const char *const *changes)
{
    struct results *results = run_plain(trace, changes);
    struct totals totals = results->kernels[results->kernel_count - 1].totals;
    results_free(results);
    return totals;
}

uint64_t cycles_of(const char *trace, const char *const *changes)
{
    return totals_of(trace, changes).cycles;
}

struct analysis analysis_of(const char *trace, const char *const *changes)
{
    struct config config = plain_config(changes);
    struct totals totals = totals_of(trace, changes);
    struct analysis analysis;
    analyse(&config, &totals, &analysis);
    return analysis;
}

uint64_t cost_of(const char *before, const char *added, const char *const *changes)
{
    char *code = format_text("%s%s", before, added);
    uint64_t longer = cycles_of(KERNEL({code}), changes);
    free(code);
    return longer - cycles_of(KERNEL({before}), changes);
}

struct error refusal_of(const char *trace, const char *const *changes)
{
    struct settings *settings = plain_settings(changes);
    struct error error = {};
    assert_false(
        try_alone((struct run_request){.trace_name = trace, .settings = settings}, &error));
    assert_int_equal(error.status, STATUS_BAD_INPUT);
    settings_free(settings);
    return error;
}
