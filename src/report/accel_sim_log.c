#include "report/accel_sim_log.h"

#include "base/numbers.h"
#include "config/derived.h"
#include "report/words.h"
#include "stats/figures.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MINUTE = 60, HOUR = 60 * MINUTE, DAY = 24 * HOUR };

struct cycle_span {
    uint64_t start, end;
};

/* Sectors that a cache looked up. The rest of them missed. */
struct lookups {
    uint64_t sectors, hits, merged;
};

struct cache_lines {
    const char *total_name, *breakdown_name;
    struct lookups reads, writes, local_reads, local_writes; /* the first two of any space */
};

void accel_sim_log_banner(FILE *out, const char *build)
{
    fprintf(out, "Accel-Sim [build %s]\nwarploom %s, in place of GPGPU-Sim [build %s]\n", build,
            WARPLOOM_VERSION, build);
}

void accel_sim_log_remarks(FILE *out, const char *label, const char *text)
{
    while (*text) {
        int length = (int)strcspn(text, "\n");
        fprintf(out, "warploom: %s: %.*s\n", label, length, text);
        text += length + (text[length] == '\n');
    }
}

/* Joins a span to those that it touches, and returns how many cycles were new. */
static uint64_t cover(struct buffer *covered, struct cycle_span added)
{
    size_t count = BUFFER_COUNT(covered, struct cycle_span), after = count;
    buffer_extend(covered, sizeof added);
    struct cycle_span *spans = BUFFER_ITEMS(covered, struct cycle_span);
    while (after && spans[after - 1].start > added.end)
        after--;
    size_t first = after;
    uint64_t known = 0;
    for (; first && spans[first - 1].end >= added.start; first--) {
        struct cycle_span touched = spans[first - 1];
        known += touched.end - touched.start;
        added.start = min_of(added.start, touched.start);
        added.end = max_of(added.end, touched.end);
    }
    memmove(spans + first + 1, spans + after, (count - after) * sizeof added);
    spans[first] = added;
    covered->size = (first + 1 + count - after) * sizeof added;
    return added.end - added.start - known;
}

static void print_count(FILE *out, const char *name, uint64_t count)
{
    fprintf(out, "%s = %" PRIu64 "\n", name, count);
}

static void print_progress(FILE *out, const char *prefix, const struct totals *totals)
{
    uint64_t instructions = totals->sm[SM_THREAD_INSTRUCTIONS];
    fprintf(out, "%s_sim_cycle = %" PRIu64 "\n%s_sim_insn = %" PRIu64 "\n%s_ipc = %12.4f\n", prefix,
            totals->cycles, prefix, instructions, prefix,
            ratio_of((double)instructions, (double)totals->cycles));
}

static void print_use(const struct accel_sim_log *log, const char *occupancy_name,
                      const char *bandwidth_name, const struct totals *totals)
{
    struct analysis analysis;
    analyse(log->config, totals, &analysis);
    fprintf(log->out, "%s = %.4f%% \n%s  = %12.4f GB/Sec\n", occupancy_name,
            100 * analysis.achieved_occupancy, bandwidth_name,
            analysis.levels[LEVEL_L2].bytes_per_second / 1e9);
}

static uint64_t misses_of(struct lookups lookups)
{
    return lookups.sectors - lookups.hits - lookups.merged;
}

static struct lookups without(struct lookups all, struct lookups part)
{
    return (struct lookups){all.sectors - part.sectors, all.hits - part.hits,
                            all.merged - part.merged};
}

/* Accel-Sim counts a merged read twice, and tells a missing sector from a missing line. */
static void print_breakdown(FILE *out, const char *cache, const char *kind, struct lookups lookups)
{
    const struct {
        const char *name;
        uint64_t count;
    } outcomes[] = {
        {"HIT", lookups.hits}, {"HIT_RESERVED", lookups.merged}, {"MISS", misses_of(lookups)},
        {"SECTOR_MISS", 0},    {"MSHR_HIT", lookups.merged},     {"TOTAL_ACCESS", lookups.sectors},
    };
    for (size_t i = 0; i < COUNT_OF(outcomes); i++)
        fprintf(out, "\t%s[%s][%s] = %" PRIu64 "\n", cache, kind, outcomes[i].name,
                outcomes[i].count);
}

static void print_cache(FILE *out, const struct cache_lines *cache)
{
    const char *total = cache->total_name, *breakdown = cache->breakdown_name;
    uint64_t sectors = cache->reads.sectors + cache->writes.sectors;
    uint64_t misses = misses_of(cache->reads) + misses_of(cache->writes);
    fprintf(out, "%s_accesses = %" PRIu64 "\n", total, sectors);
    fprintf(out, "%s_misses = %" PRIu64 "\n", total, misses);
    fprintf(out, "%s_miss_rate = %.4f\n", total, ratio_of((double)misses, (double)sectors));
    fprintf(out, "%s_pending_hits = %" PRIu64 "\n", total, cache->reads.merged);
    print_breakdown(out, breakdown, "GLOBAL_ACC_R", without(cache->reads, cache->local_reads));
    print_breakdown(out, breakdown, "GLOBAL_ACC_W", without(cache->writes, cache->local_writes));
    print_breakdown(out, breakdown, "LOCAL_ACC_R", cache->local_reads);
    print_breakdown(out, breakdown, "LOCAL_ACC_W", cache->local_writes);
}

static void print_l1(FILE *out, const uint64_t *sm)
{
    struct cache_lines l1 = {
        "\tL1D_total_cache",
        "Total_core_cache_stats_breakdown",
        {sm[SM_L1_READ_SECTORS], sm[SM_L1_READ_HITS], sm[SM_L1_READ_MERGED]},
        {sm[SM_L1_WRITE_SECTORS], sm[SM_L1_WRITE_HITS], 0},
        {sm[SM_L1_LOCAL_READ_SECTORS], sm[SM_L1_LOCAL_READ_HITS], sm[SM_L1_LOCAL_READ_MERGED]},
        {sm[SM_L1_LOCAL_WRITE_SECTORS], sm[SM_L1_LOCAL_WRITE_HITS], 0},
    };
    print_cache(out, &l1);
}

/* To Accel-Sim an atomic is a read. */
static void print_l2(FILE *out, const uint64_t *l2)
{
    struct cache_lines lines = {
        "L2_total_cache",
        "L2_cache_stats_breakdown",
        {l2[L2_READ_SECTORS] + l2[L2_ATOMIC_SECTORS], l2[L2_READ_HITS] + l2[L2_ATOMIC_HITS],
         l2[L2_READ_MERGED] + l2[L2_ATOMIC_MERGED]},
        {l2[L2_WRITE_SECTORS], l2[L2_WRITE_HITS], 0},
        {l2[L2_LOCAL_READ_SECTORS], l2[L2_LOCAL_READ_HITS], l2[L2_LOCAL_READ_MERGED]},
        {l2[L2_LOCAL_SECTORS] - l2[L2_LOCAL_READ_SECTORS], l2[L2_LOCAL_WRITE_HITS], 0},
    };
    print_cache(out, &lines);
}

static void print_running_counts(FILE *out, const struct totals *run)
{
    print_count(out, "gpu_tot_issued_cta", run->sm[SM_BLOCKS]);
    print_l1(out, run->sm);
    print_count(out, "gpgpu_n_tot_w_icount", run->sm[SM_WARP_INSTRUCTIONS]);
    print_count(out, "gpgpu_n_shmem_bkconflict", run->sm[SM_SHARED_BANK_CONFLICTS]);
    print_count(out, "gpgpu_n_l1cache_bkconflict", run->sm[SM_L1_BANK_CONFLICTS]);
    print_count(out, "total dram reads", run->dram[DRAM_READ_SECTORS]);
    print_count(out, "total dram writes", run->dram[DRAM_WRITE_SECTORS]);
    print_l2(out, run->l2);
}

/* Scripts take only whole seconds, and divide by them. The rates use the exact time. */
static void print_host_time(const struct accel_sim_log *log, double seconds)
{
    uint64_t whole = (uint64_t)fmax(ceil(seconds), 1);
    double cycle_rate = ratio_of((double)log->run.cycles, seconds);
    fprintf(log->out,
            "gpgpu_simulation_time = %" PRIu64 " days, %" PRIu64 " hrs, %" PRIu64 " min, %" PRIu64
            " sec (%" PRIu64 " sec)\n",
            whole / DAY, whole % DAY / HOUR, whole % HOUR / MINUTE, whole % MINUTE, whole);
    fprintf(log->out,
            "gpgpu_simulation_rate = %.0f (inst/sec)\n"
            "gpgpu_simulation_rate = %.0f (cycle/sec)\n"
            "gpgpu_silicon_slowdown = %.0fx\n",
            ratio_of((double)log->run.sm[SM_THREAD_INSTRUCTIONS], seconds), cycle_rate,
            ratio_of((double)clock_hertz(log->config, CLOCK_CORE), cycle_rate));
}

void accel_sim_log_kernel(struct accel_sim_log *log, const struct kernel_record *record,
                          double host_seconds)
{
    const struct kernel_facts *facts = &record->facts;
    struct totals kernel;
    totals_of_record(&kernel, record, log->config);
    add_counts(log->run.counters, kernel.counters, TOTAL_COLUMNS);
    log->run.cycles +=
        cover(&log->spans, (struct cycle_span){facts->start, facts->start + facts->cycles});

    char *name = printable(record->kernel->name);
    fprintf(log->out, "\nkernel_name = %s \nkernel_launch_uid = %u \n", name, facts->row + 1);
    free(name);
    print_count(log->out, "kernel_stream_id", record->kernel->stream);
    print_progress(log->out, "gpu", &kernel);
    print_progress(log->out, "gpu_tot", &log->run);
    print_use(log, "gpu_occupancy", "L2_BW", &kernel);
    print_use(log, "gpu_tot_occupancy", "L2_BW_total", &log->run);
    print_running_counts(log->out, &log->run);
    print_host_time(log, host_seconds);
    /* The job monitor reads the logs of running jobs. */
    fflush(log->out);
}

void accel_sim_log_end(FILE *out, bool has_met_limit)
{
    if (has_met_limit)
        fputs("GPGPU-Sim: ** break due to reaching the maximum cycles (or instructions) **\n", out);
    fputs("GPGPU-Sim: *** simulation thread exiting ***\nGPGPU-Sim: *** exit detected ***\n", out);
}

void accel_sim_log_free(struct accel_sim_log *log)
{
    buffer_free(&log->spans);
}
