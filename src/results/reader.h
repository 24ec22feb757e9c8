/* A results file as plain data. Counters are found by name, so a file of an earlier release opens
 * with zeros for those that it lacks. All text is valid UTF-8, but may hold control characters. */
#pragma once

#include "results/writer.h"
#include "stats/totals.h"

struct results_kernel {
    struct trace_kernel launch; /* its name is as the trace has it */
    struct kernel_facts facts;
    uint64_t first_instruction, instruction_count; /* its rows in the file */
    bool is_finished;
    struct totals totals; /* last, so that the writer can keep just what comes before */
};

enum { OPCODE_BYTES = 52 };
struct results_instruction {
    uint32_t kernel; /* its row */
    uint32_t pc;
    uint32_t source_line; /* 0 when the trace has none */
    char opcode[OPCODE_BYTES];
    uint64_t counters[INSTRUCTION_COLUMNS];
};

struct results {
    const char *path;
    const char *version; /* of the release that wrote it */
    uint64_t digest;
    struct run_description run;
    struct run_outcome outcome;
    uint32_t kernel_count; /* in list order; an incomplete file lacks the unfinished ones */
    const struct results_kernel *kernels;
    uint64_t request_count; /* rows of the request log */
};

/* Some of a file's kernels, as rising indices into results.kernels. */
struct kernel_set {
    const uint32_t *indices;
    uint32_t count;
};

struct results *results_open(const char *path, struct error *error);
void results_free(struct results *results); /* takes nullptr */

void results_sum_totals(const struct results *results, struct kernel_set kernels,
                        struct totals *totals);

/* The rest is read when asked for, and the caller frees it. nullptr means that the file is damaged.
 */

/* Any sheet but the instructions, summed over kernels: [sheet_rows()][sheet_columns()]. It takes
 * time in proportion to the kernels and components. */
uint64_t *results_read_sheet(const struct results *results, enum sheet sheet,
                             struct kernel_set kernels, struct error *error);

/* The instructions that were issued, sorted by PC. Those of several kernels are merged where PC,
 * line and opcode agree, which suits the launches of one function. */
struct results_instruction *results_read_instructions(const struct results *results,
                                                      struct kernel_set kernels, size_t *count,
                                                      struct error *error);

/* Up to `*count` rows of the request log from row `first`; sets `*count` to how many there were. */
struct logged_request *results_read_requests(const struct results *results, uint64_t first,
                                             size_t *count, struct error *error);
