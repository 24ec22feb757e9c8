#include "report/analysis.h"

#include "report/words.h"

#include <math.h>
#include <stdlib.h>

/* A change in the miss ratio below this is within the error of sampling. */
constexpr double NOTICEABLE = 0.02;

static char *explain_gain(const struct miss_curve *curve)
{
    const double *ratios = curve->miss_ratio;
    double now = ratios[CURVE_ACTUAL_ROW], best = ratios[CURVE_ROWS - 1];
    unsigned row = CURVE_ACTUAL_ROW + 1;
    while (ratios[row] > best + (now - best) / 10)
        row++;
    return format_text("A bigger L2 would help: at %s, %u times its size, read misses would fall "
                       "from %s to %s.",
                       as_size(curve->capacity_bytes[row]).text, 1U << (row - CURVE_ACTUAL_ROW),
                       as_percent(now).text, as_percent(ratios[row]).text);
}

static char *explain_fit(const struct miss_curve *curve)
{
    double now = curve->miss_ratio[CURVE_ACTUAL_ROW];
    unsigned row = CURVE_ACTUAL_ROW;
    while (row > 0 && curve->miss_ratio[row - 1] < now + NOTICEABLE)
        row--;
    return format_text("A bigger L2 would not help: %s%s of reads miss%s, and %s %s.",
                       now < NOTICEABLE ? "only " : "", as_percent(now).text,
                       now < NOTICEABLE ? "" : ", on data that is touched for the first time",
                       as_size(curve->capacity_bytes[row]).text,
                       row < CURVE_ACTUAL_ROW ? "would do as well"
                                              : "is the least that does as well");
}

char *explain_curve(const struct miss_curve *curve)
{
    if (!curve->is_known)
        return format_text("There is no curve: the L2 or stats.curve_sampling is off, or no read "
                           "reached a sampled slice.");
    double now = curve->miss_ratio[CURVE_ACTUAL_ROW], best = curve->miss_ratio[CURVE_ROWS - 1];
    if (now - best >= NOTICEABLE)
        return explain_gain(curve);
    if (best - curve->compulsory_ratio < NOTICEABLE)
        return explain_fit(curve);
    return format_text("A bigger L2 would not help: %s of reads miss, and even %s would not hold "
                       "their data until it is used again.",
                       as_percent(now).text, as_size(curve->capacity_bytes[CURVE_ROWS - 1]).text);
}

double latency_percentile(const uint64_t row[LATENCY_COLUMNS], double share)
{
    const uint64_t *buckets = row + LATENCY_FIRST_BUCKET;
    double reads = 0;
    for (unsigned bucket = 0; bucket < LATENCY_BUCKETS; bucket++)
        reads += buckets[bucket];
    double left = share * reads;
    for (unsigned bucket = 0; bucket < LATENCY_BUCKETS; bucket++) {
        if (!buckets[bucket] || buckets[bucket] < left) {
            left -= buckets[bucket];
            continue;
        }
        double start = latency_bucket_start(bucket), last = latency_bucket_start(bucket + 1) - 1;
        /* Where one bucket holds all, as for a fixed delay, the mean says where in it they lie. */
        if (buckets[bucket] == reads)
            return row[LATENCY_SUM] / reads;
        return start + (last - start) * left / buckets[bucket];
    }
    return 0;
}

struct rank_use analyse_ranks(const struct run_outcome *outcome)
{
    double busy = 0, busiest = 0, idle = 0;
    for (uint32_t i = 0; i < outcome->rank_count; i++) {
        const struct rank_report *rank = &outcome->ranks[i];
        double seconds = rank->convert_seconds + rank->compute_seconds;
        busy += seconds;
        busiest = fmax(busiest, seconds);
        idle += rank->wait_seconds + rank->exchange_seconds;
    }
    struct rank_use use = {.busy_share = ratio_of(busy, busy + idle),
                           .imbalance = ratio_of(busiest * outcome->rank_count, busy)};
    for (uint32_t i = 0; i < outcome->prediction_count; i++) {
        double speedup = outcome->predicted_speedups[i];
        if (speedup >= 1.25 * use.worthwhile_speedup && 2 * speedup >= 1U << i) {
            use.worthwhile_ranks = 1U << i;
            use.worthwhile_speedup = speedup;
        }
    }
    return use;
}

uint64_t instruction_stalls(const struct results_instruction *instruction)
{
    uint64_t cycles = 0;
    for (enum stall stall = 0; stall < STALL_COUNT; stall++)
        cycles += instruction->counters[INSTRUCTION_FIRST_STALL + stall];
    return cycles;
}

uint64_t instruction_conflicts(const struct results_instruction *instruction)
{
    return instruction->counters[INSTRUCTION_SHARED_CONFLICTS] +
           instruction->counters[INSTRUCTION_L1_CONFLICTS];
}

static int heaviest_first(const void *left, const void *right, void *context)
{
    const struct results_instruction *a = left, *b = right;
    instruction_weight *weigh = *(instruction_weight **)context;
    int order = compare_unsigned(weigh(b), weigh(a));
    return order ? order : compare_unsigned(a->pc, b->pc);
}

size_t rank_instructions(struct results_instruction *instructions, size_t count,
                         instruction_weight *weigh)
{
    qsort_r(instructions, count, sizeof *instructions, heaviest_first, &weigh);
    while (count && !weigh(&instructions[count - 1]))
        count--;
    return count;
}
