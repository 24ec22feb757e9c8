/* Inside the SMs: bank conflicts, unit use, stalls, and the instructions behind them. */
#include "report/text/sections.h"

#include <stdlib.h>

enum { MOST_FUNCTIONS = 3, MOST_INSTRUCTIONS = 8 };

/* What a list of instructions is ranked by. */
struct cost {
    const char *title, *columns;
    uint64_t (*of_totals)(const struct totals *totals);
    instruction_weight *of_instruction;
    void (*explain)(FILE *out, const struct results_instruction *instruction);
};

static int by_line_then_cost(const void *left, const void *right, void *context)
{
    const struct results_instruction *a = left, *b = right;
    const struct cost *cost = context;
    int order = compare_unsigned(a->source_line, b->source_line);
    if (!order)
        order = compare_unsigned(cost->of_instruction(b), cost->of_instruction(a));
    return order ? order : compare_unsigned(a->pc, b->pc);
}

/* Adds the costly instructions of each source line into its costliest. */
static size_t merge_lines(struct results_instruction *rows, size_t count, const struct cost *cost)
{
    qsort_r(rows, count, sizeof *rows, by_line_then_cost, (void *)cost);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        if (!kept || !rows[i].source_line || rows[i].source_line != rows[kept - 1].source_line)
            rows[kept++] = rows[i];
        else if (cost->of_instruction(&rows[i]))
            add_counts(rows[kept - 1].counters, rows[i].counters, INSTRUCTION_COLUMNS);
    }
    return kept;
}

static bool write_instructions(const struct text_report *report,
                               const struct kernel_group *function, const struct cost *cost)
{
    FILE *out = report->out;
    size_t count;
    struct results_instruction *rows =
        results_read_instructions(report->results, function->kernels, &count, report->error);
    if (!rows)
        return false;
    count = rank_instructions(rows, merge_lines(rows, count, cost), cost->of_instruction);
    fprintf(out, "\n  %s in", cost->title);
    end_with_label(out, report->selection->labels[function->kernels.indices[0]]);
    fprintf(out, "  %6s %8s  %-28s %13s %7s%s\n", "line", "PC", "opcode", "issued", "share",
            cost->columns);
    for (size_t i = 0; i < min_of(count, MOST_INSTRUCTIONS); i++) {
        const struct results_instruction *row = &rows[i];
        char *opcode = printable(row->opcode), *pc = format_text("0x%04x", row->pc);
        double share = ratio_of(cost->of_instruction(row), cost->of_totals(&function->totals));
        fprintf(out, "  %6s %8s  %-28s %13s %7s",
                row->source_line ? with_commas(row->source_line).text : "-", pc, opcode,
                with_commas(row->counters[INSTRUCTION_ISSUED]).text, as_percent(share).text);
        cost->explain(out, row);
        free(opcode);
        free(pc);
    }
    free(rows);
    return true;
}

static bool write_costliest_functions(const struct text_report *report, const struct cost *cost)
{
    const struct selection *selection = report->selection;
    uint64_t *costs = allocate(selection->function_count, sizeof *costs);
    for (uint32_t i = 0; i < selection->function_count; i++)
        costs[i] = cost->of_totals(&selection->functions[i].totals);
    bool ok = true;
    for (unsigned shown = 0; ok && shown < MOST_FUNCTIONS; shown++) {
        uint32_t costliest = 0;
        for (uint32_t i = 0; i < selection->function_count; i++)
            if (costs[i] > costs[costliest])
                costliest = i;
        if (costs[costliest])
            ok = write_instructions(report, &selection->functions[costliest], cost);
        costs[costliest] = 0;
    }
    free(costs);
    return ok;
}

static uint64_t total_conflicts(const struct totals *totals)
{
    return totals->sm[SM_SHARED_BANK_CONFLICTS] + totals->sm[SM_L1_BANK_CONFLICTS];
}

static void explain_conflicts(FILE *out, const struct results_instruction *instruction)
{
    fprintf(out, " %13s %13s\n",
            with_commas(instruction->counters[INSTRUCTION_SHARED_CONFLICTS]).text,
            with_commas(instruction->counters[INSTRUCTION_L1_CONFLICTS]).text);
}

bool write_conflicts(const struct text_report *report)
{
    const uint64_t *sm = report->totals->sm;
    const struct {
        const char *label;
        uint64_t requests, conflicts;
    } rows[] = {
        {"shared loads", sm[SM_SHARED_LOADS], sm[SM_SHARED_LOAD_CONFLICTS]},
        {"shared stores", sm[SM_SHARED_STORES], sm[SM_SHARED_STORE_CONFLICTS]},
        {"shared atomics", sm[SM_SHARED_ATOMICS], sm[SM_SHARED_ATOMIC_CONFLICTS]},
        {"L1", report->analysis.levels[LEVEL_INSTRUCTIONS].requests - sm[SM_CONSTANT_LOADS],
         sm[SM_L1_BANK_CONFLICTS]},
    };
    write_heading(report->out, "Bank conflicts, as extra passes");
    fprintf(report->out, "%19s %13s %13s %12s\n", "", "requests", "conflicts", "per request");
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        fprintf(report->out, "  %-17s %13s %13s %12.2f\n", rows[i].label,
                with_commas(rows[i].requests).text, with_commas(rows[i].conflicts).text,
                ratio_of(rows[i].conflicts, rows[i].requests));
    static const struct cost cost = {"Conflicts", "        shared            L1", total_conflicts,
                                     instruction_conflicts, explain_conflicts};
    return write_costliest_functions(report, &cost);
}

static void write_share(FILE *out, const char *label, double share)
{
    if (share <= 0)
        return;
    fprintf(out, "  %-17s %7s", label, as_percent(share).text);
    end_with_bar(out, share);
}

void write_use(const struct text_report *report)
{
    FILE *out = report->out;
    const struct analysis *analysis = &report->analysis;
    write_heading(out, "Use of the GPU");
    for (enum resource resource = 0; resource < RESOURCE_COUNT; resource++)
        write_share(out, resource_labels[resource].key, analysis->use[resource]);
    fprintf(out, "  SMs had a block %s of the time. Occupancy was then %s, of a possible %s",
            as_percent(analysis->active_share).text, as_percent(analysis->achieved_occupancy).text,
            as_percent(analysis->theoretical_occupancy).text);
    struct kernel_set all = report->selection->all.kernels;
    if (all.count == 1)
        fprintf(out, " (limit: %s)",
                occupancy_limit_names
                    .names[report->results->kernels[all.indices[0]].facts.occupancy_limit]);
    fputs(".\n", out);
    const struct roofline *roofline = &analysis->roofline;
    if (roofline->flops_per_second <= 0)
        return;
    fprintf(out, "  %s, %s of the peak", with_prefix(roofline->flops_per_second, "flop/s").text,
            as_percent(ratio_of(roofline->flops_per_second, roofline->peak_flops_per_second)).text);
    if (roofline->flops_per_dram_byte > 0)
        fprintf(out, ", at %.2f flop per DRAM byte; DRAM bounds anything below %.2f",
                roofline->flops_per_dram_byte,
                ratio_of(roofline->peak_flops_per_second, roofline->peak_dram_bytes_per_second));
    fputs(".\n", out);
}

static uint64_t total_stalls(const struct totals *totals)
{
    uint64_t cycles = 0;
    for (enum stall stall = 0; stall < STALL_COUNT; stall++)
        cycles += totals->sm[SM_FIRST_STALL + stall];
    return cycles;
}

static void explain_stalls(FILE *out, const struct results_instruction *instruction)
{
    const uint64_t *cycles = instruction->counters + INSTRUCTION_FIRST_STALL;
    enum stall longest = 0;
    for (enum stall stall = 0; stall < STALL_COUNT; stall++)
        if (cycles[stall] > cycles[longest])
            longest = stall;
    fprintf(out, " %13s  %s\n", with_commas(instruction_stalls(instruction)).text,
            slot_labels[longest].text);
}

bool write_stalls(const struct text_report *report)
{
    write_heading(report->out, "Scheduler cycles");
    write_share(report->out, slot_labels[SLOT_ISSUED].text,
                report->analysis.slot_shares[SLOT_ISSUED]);
    for (unsigned slot = 0; slot < SLOT_ISSUED; slot++)
        write_share(report->out, slot_labels[slot].text, report->analysis.slot_shares[slot]);
    static const struct cost cost = {"Stalls", "        cycles  mostly", total_stalls,
                                     instruction_stalls, explain_stalls};
    return write_costliest_functions(report, &cost);
}
