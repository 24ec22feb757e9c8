#include "report/perfetto.h"

#include <jansson.h>
#include <stdlib.h>

#include "report/analysis.h"
#include "report/tracks.h"

/* The format has processes and threads. Ours are the GPU and its streams. */
enum { GPU_PROCESS = 1 };

static void put_event(FILE *out, const char *before, json_t *event)
{
    fputs(before, out);
    json_object_set_new(event, "pid", json_integer(GPU_PROCESS));
    json_dumpf(event, out, JSON_COMPACT | JSON_REAL_PRECISION(15));
    json_decref(event);
}

static json_t *name_event(const char *what, uint32_t thread, json_t *name)
{
    return json_pack("{ss ss sI s{so}}", "ph", "M", "name", what, "tid", (json_int_t)thread, "args",
                     "name", name);
}

/* Whole nanoseconds, as Perfetto keeps them: rounding a start and a length apart could make a
 * kernel overlap the next, and Perfetto drops such slices. */
static double nanoseconds(const struct config *config, uint64_t cycle)
{
    return (double)(uint64_t)((unsigned __int128)cycle * 1000000000 / config->clock_core);
}

static json_t *kernel_event(const struct selection *selection, uint32_t index, uint32_t thread)
{
    const struct config *config = selection->results->run.config;
    const struct results_kernel *kernel = &selection->results->kernels[index];
    const uint32_t *grid = kernel->launch.grid, *block = kernel->launch.block;
    struct analysis analysis;
    analyse(config, &kernel->totals, &analysis);
    json_t *details =
        json_pack("{sI sI so so sI sf sf sf sf ss}", "id", (json_int_t)kernel->launch.id, "cycles",
                  (json_int_t)kernel->facts.cycles, "grid",
                  json_sprintf("%u x %u x %u", grid[0], grid[1], grid[2]), "block",
                  json_sprintf("%u x %u x %u", block[0], block[1], block[2]), "warp_instructions",
                  (json_int_t)kernel->totals.sm[SM_WARP_INSTRUCTIONS], "ipc", analysis.ipc,
                  "occupancy", analysis.achieved_occupancy, "l1.hit_rate", analysis.l1_hit_rate,
                  "l2.hit_rate", analysis.l2_hit_rate, "limited_by", analysis.limiter.text);

    double start = nanoseconds(config, kernel->facts.start);
    double end = nanoseconds(config, kernel->facts.start + kernel->facts.cycles);
    return json_pack("{ss ss ss sI sf sf so}", "ph", "X", "cat", "kernel", "name",
                     selection->labels[index], "tid", (json_int_t)thread, "ts", start / 1000, "dur",
                     (end - start) / 1000, "args", details);
}

static void put_stream(FILE *out, const struct selection *selection, uint32_t place)
{
    struct kernel_set kernels = selection->streams[place].kernels;
    unsigned long long stream = selection->results->kernels[kernels.indices[0]].launch.stream;
    uint32_t thread = GPU_PROCESS + 1 + place;
    put_event(out, ",\n", name_event("thread_name", thread, json_sprintf("Stream %llu", stream)));
    for (uint32_t i = 0; i < kernels.count; i++)
        put_event(out, ",\n", kernel_event(selection, kernels.indices[i], thread));
}

/* Perfetto names a counter's track by the event's name and the argument's. */
static void put_track(FILE *out, const struct config *config, const struct tracks *tracks,
                      enum track track)
{
    for (uint32_t bin = 0; bin <= tracks->bin_count; bin++) {
        double value = bin < tracks->bin_count ? tracks->values[track][bin] : 0;
        put_event(out, ",\n",
                  json_pack("{ss ss sf s{sf}}", "ph", "C", "name", track_infos[track].label, "ts",
                            nanoseconds(config, bin * tracks->bin_cycles) / 1000, "args",
                            track_infos[track].unit, value));
    }
}

void report_perfetto(FILE *out, const struct selection *selection)
{
    const struct run_description *run = &selection->results->run;
    put_event(out, "{\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n",
              name_event("process_name", GPU_PROCESS,
                         json_sprintf("%s on %s", run->trace_name, run->gpu_name)));
    for (uint32_t place = 0; place < selection->stream_count; place++)
        put_stream(out, selection, place);

    struct tracks *tracks = allocate(1, sizeof *tracks);
    make_tracks(selection->results, tracks);
    for (enum track track = 0; track < TRACK_COUNT; track++)
        put_track(out, run->config, tracks, track);
    free(tracks);
    fputs("\n]}\n", out);
}
