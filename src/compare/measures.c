#include "compare/measures.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"

enum figure {
    FIGURE_CYCLES = TOTAL_COLUMNS,
    FIGURE_SECONDS,
    FIGURE_SM_IPC,
    FIGURE_ACTIVE_CYCLES,
    FIGURE_OCCUPANCY,
    FIGURE_MOST_OCCUPANCY,
    FIGURE_L1_HIT_RATE,
    FIGURE_L2_HIT_RATE,
    FIGURE_DRAM_RATE,
    FIGURE_DRAM_SHARE,
    FIGURE_END
};

/* Names with spaces or capitals are the details page's. */
static const struct {
    enum figure figure;
    enum dimension dimension;
    const char *key, *unit, *metrics[MOST_SOURCES];
} FIGURES[] = {
    /* clang-format off */
    {FIGURE_CYCLES, DIMENSION_COUNT, "cycles", "core cycles",
     {"gpc__cycles_elapsed.max", "Elapsed Cycles", "sm__cycles_elapsed.max",
      "gpc__cycles_elapsed.avg", "sm__cycles_elapsed.avg"}},
    {FIGURE_SECONDS, DIMENSION_SECONDS, "seconds", "seconds",
     {"gpu__time_duration.sum", "Duration"}},
    {FIGURE_SM_IPC, DIMENSION_COUNT, "sm.ipc", "instructions a cycle",
     {"sm__inst_executed.avg.per_cycle_elapsed", "Executed Ipc Elapsed"}},
    {FIGURE_ACTIVE_CYCLES, DIMENSION_COUNT, "sm.mean_active_cycles", "core cycles",
     {"sm__cycles_active.avg", "SM Active Cycles"}},
    {FIGURE_OCCUPANCY, DIMENSION_PERCENT, "achieved_occupancy", "share",
     {"sm__warps_active.avg.pct_of_peak_sustained_active", "Achieved Occupancy"}},
    {FIGURE_MOST_OCCUPANCY, DIMENSION_PERCENT, "theoretical_occupancy", "share",
     {"sm__maximum_warps_per_active_cycle_pct", "Theoretical Occupancy"}},
    {FIGURE_L1_HIT_RATE, DIMENSION_PERCENT, "l1.sector_hit_rate", "share",
     {"l1tex__t_sector_hit_rate.pct", "L1/TEX Hit Rate"}},
    {FIGURE_L2_HIT_RATE, DIMENSION_PERCENT, "l2.sector_hit_rate", "share",
     {"lts__t_sector_hit_rate.pct", "L2 Hit Rate"}},
    {FIGURE_DRAM_RATE, DIMENSION_PER_SECOND, "dram.bytes_per_second", "bytes a second",
     {"dram__bytes.sum.per_second", "Memory Throughput"}},
    {FIGURE_DRAM_SHARE, DIMENSION_PERCENT, "dram.share_of_peak", "share",
     {"dram__throughput.avg.pct_of_peak_sustained_elapsed",
      "gpu__dram_throughput.avg.pct_of_peak_sustained_elapsed", "DRAM Throughput"}},
    /* clang-format on */
};

/* Other ways to a counter than the name in its declaration. */
static const struct {
    const char *key;
    enum dimension dimension;
    struct {
        const char *metric;
        double weight;
    } terms[MOST_TERMS];
} ALIASES[] = {
    /* clang-format off */
    {"warp_instructions", DIMENSION_COUNT, {{"sm__inst_executed.sum", 1}}},
    {"warp_instructions", DIMENSION_COUNT, {{"Executed Instructions", 1}}},
    {"shared.loads", DIMENSION_COUNT, {{"sm__sass_inst_executed_op_shared_ld.sum", 1}}},
    {"shared.stores", DIMENSION_COUNT, {{"sm__sass_inst_executed_op_shared_st.sum", 1}}},
    {"l2.read_misses", DIMENSION_COUNT,
     {{"lts__t_sectors_srcunit_tex_op_read_lookup_miss.sum", 1}}},
    {"dram.read_sectors", DIMENSION_BYTES, {{"dram__bytes_read.sum", 1.0 / SECTOR_BYTES}}},
    {"dram.write_sectors", DIMENSION_BYTES, {{"dram__bytes_write.sum", 1.0 / SECTOR_BYTES}}},
    {"fp32.flops", DIMENSION_COUNT,
     {{"smsp__sass_thread_inst_executed_op_fadd_pred_on.sum", 1},
      {"smsp__sass_thread_inst_executed_op_fmul_pred_on.sum", 1},
      {"smsp__sass_thread_inst_executed_op_ffma_pred_on.sum", 2}}},
    {"fp64.flops", DIMENSION_COUNT,
     {{"smsp__sass_thread_inst_executed_op_dadd_pred_on.sum", 1},
      {"smsp__sass_thread_inst_executed_op_dmul_pred_on.sum", 1},
      {"smsp__sass_thread_inst_executed_op_dfma_pred_on.sum", 2}}},
    /* clang-format on */
};

static bool ends_with(const char *text, const char *end)
{
    return strlen(text) >= strlen(end) && strcmp(text + strlen(text) - strlen(end), end) == 0;
}

static struct term new_term(struct measures *measures, const char *name, enum dimension dimension,
                            double weight)
{
    bool is_whole = ends_with(name, ".sum") || ends_with(name, ".max") ||
                    strcmp(name, "Elapsed Cycles") == 0 ||
                    strcmp(name, "Executed Instructions") == 0;
    measures->metrics[measures->metric_count] = (struct nsight_metric){
        name, dimension, is_whole && dimension != DIMENSION_SECONDS ? WHOLE_NUMBER : ANY_NUMBER};
    return (struct term){measures->metric_count++, weight};
}

static void add_source(struct measures *measures, struct measure *measure, const char *metric)
{
    double weight = measure->dimension == DIMENSION_PERCENT ? 0.01 : 1;
    measure->sources[measure->source_count++].terms[0] =
        new_term(measures, metric, measure->dimension, weight);
}

static void add_counter(struct measures *measures, unsigned column)
{
    const struct counter_info *info = total_info(column);
    bool is_bytes = strcmp(info->unit, "bytes") == 0;
    struct measure measure = {.key = info->key,
                              .unit = info->unit,
                              .dimension = is_bytes ? DIMENSION_BYTES : DIMENSION_COUNT,
                              .figure = column};
    if (*info->nsight)
        add_source(measures, &measure, info->nsight);
    for (size_t i = 0; i < COUNT_OF(ALIASES); i++) {
        if (strcmp(ALIASES[i].key, info->key) != 0)
            continue;
        struct source *source = &measure.sources[measure.source_count++];
        for (int term = 0; term < MOST_TERMS && ALIASES[i].terms[term].metric; term++)
            source->terms[term] = new_term(measures, ALIASES[i].terms[term].metric,
                                           ALIASES[i].dimension, ALIASES[i].terms[term].weight);
    }
    if (measure.source_count)
        measures->items[measures->count++] = measure;
}

void list_measures(struct measures *measures)
{
    memset(measures, 0, sizeof *measures);
    for (size_t i = 0; i < COUNT_OF(FIGURES); i++) {
        struct measure *measure = &measures->items[measures->count++];
        *measure = (struct measure){.key = FIGURES[i].key,
                                    .unit = FIGURES[i].unit,
                                    .dimension = FIGURES[i].dimension,
                                    .figure = FIGURES[i].figure};
        for (int source = 0; source < MOST_SOURCES && FIGURES[i].metrics[source]; source++)
            add_source(measures, measure, FIGURES[i].metrics[source]);
    }
    for (unsigned column = 0; column < TOTAL_COLUMNS; column++)
        add_counter(measures, column);
    add_source(measures, &measures->sm_count, "device__attribute_multiprocessor_count");
    add_source(measures, &measures->sm_count, "# SMs");
}

void simulated_values(const struct measures *measures, const struct config *config,
                      const struct totals *totals, double *values)
{
    const uint64_t *sm = totals->sm, *l2 = totals->l2;
    uint64_t l2_sectors = l2[L2_READ_SECTORS] + l2[L2_WRITE_SECTORS] + l2[L2_ATOMIC_SECTORS];
    struct analysis analysis;
    analyse(config, totals, &analysis);
    /* Nsight Compute's hit rates cover writes too. Its L2 misses only where it starts a fetch. */
    double figures[FIGURE_END] = {
        [FIGURE_CYCLES] = (double)totals->cycles,
        [FIGURE_SECONDS] = analysis.seconds,
        [FIGURE_SM_IPC] = analysis.ipc / (double)config->sm_count,
        [FIGURE_ACTIVE_CYCLES] = ratio_of(sm[SM_ACTIVE_CYCLES], config->sm_count),
        [FIGURE_OCCUPANCY] = analysis.achieved_occupancy,
        [FIGURE_MOST_OCCUPANCY] = analysis.theoretical_occupancy,
        [FIGURE_L1_HIT_RATE] = ratio_of(sm[SM_L1_READ_HITS] + sm[SM_L1_WRITE_HITS],
                                        sm[SM_L1_READ_SECTORS] + sm[SM_L1_WRITE_SECTORS]),
        [FIGURE_L2_HIT_RATE] =
            ratio_of(l2_sectors - l2[L2_READ_MISSES] - l2[L2_ATOMIC_MISSES], l2_sectors),
        [FIGURE_DRAM_RATE] = analysis.levels[LEVEL_DRAM].bytes_per_second,
        [FIGURE_DRAM_SHARE] = analysis.levels[LEVEL_DRAM].share_of_peak,
    };
    for (size_t i = 0; i < measures->count; i++) {
        unsigned figure = measures->items[i].figure;
        values[i] = figure < TOTAL_COLUMNS ? (double)totals->counters[figure] : figures[figure];
    }
}

struct reading measured_value(const struct measure *measure, const struct nsight_launch *launch,
                              const struct source **source)
{
    for (unsigned i = 0; i < measure->source_count; i++) {
        const struct term *terms = measure->sources[i].terms;
        struct reading sum = {0, 0};
        for (int term = 0; term < MOST_TERMS && terms[term].weight != 0; term++) {
            sum.value += terms[term].weight * launch->values[terms[term].metric].value;
            sum.step += terms[term].weight * launch->values[terms[term].metric].step;
        }
        if (!isnan(sum.value)) {
            *source = &measure->sources[i];
            return sum;
        }
    }
    return (struct reading){NAN, 0};
}

char *source_name(const struct measures *measures, const struct source *source)
{
    char *name = format_text("%s", measures->metrics[source->terms[0].metric].name);
    for (int term = 1; term < MOST_TERMS && source->terms[term].weight != 0; term++) {
        char *longer =
            format_text("%s, %s", name, measures->metrics[source->terms[term].metric].name);
        free(name);
        name = longer;
    }
    return name;
}
