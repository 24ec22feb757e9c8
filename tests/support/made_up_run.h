/* Results files made without the model, from counters that a test chooses. */
#pragma once

#include "results/reader.h"

enum { MADE_UP_PROGRAM = 4 };

struct made_up_run {
    char *folder, *path; /* a fresh folder, and a results file in it */
    struct config config;
    struct run_description description;
    struct run_outcome outcome;
    struct timeline timeline;
    struct trace_kernel kernel;
    struct trace_instruction program[MADE_UP_PROGRAM];
    struct error error;
};

/* The default GPU, changed by "key=value" assignments up to a nullptr. */
struct made_up_run *made_up_run(const char *assignment, ...);
/* Removes its folder too. */
void made_up_free(struct made_up_run *run);

struct results_writer *made_up_writer(struct made_up_run *run);
/* An empty record of 1000 cycles from cycle 1000 * row, for run->kernel. */
struct kernel_record *made_up_record(struct made_up_run *run, uint32_t row);
/* Fills about one cell in `sparseness` with a count that follows from the row and the place. */
void fill_record(struct kernel_record *record, unsigned sparseness);
/* These check that all went well, and free the record or the writer. */
void add_record(struct made_up_run *run, struct results_writer *writer,
                struct kernel_record *record);
struct results *publish_and_open(struct made_up_run *run, struct results_writer *writer);

uint64_t *cell_of(const struct kernel_record *record, enum sheet sheet, size_t row, size_t column);
unsigned files_in(const char *folder);
