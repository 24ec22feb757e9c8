/* The parts of the text report. Each covers all the selected kernels together. */
#pragma once

#include "report/changes.h"
#include "report/words.h"

/* Longer lists show their heaviest this many. */
enum { MOST_LISTED = 20 };

struct text_report {
    FILE *out;
    const struct selection *selection;
    const struct results *results;
    const struct config *config;
    const struct totals *totals;
    struct analysis analysis;
    struct error *error;
};

void write_kernel_lists(const struct text_report *report);
void write_traffic(const struct text_report *report);
bool write_latency(const struct text_report *report);
void write_curve(const struct text_report *report);
void write_clocks(const struct text_report *report);
bool write_conflicts(const struct text_report *report);
bool write_stalls(const struct text_report *report);
void write_use(const struct text_report *report);
changes_writer write_text_changes;

void write_heading(FILE *out, const char *title);
/* End a line: with a kernel's label, cut to fit, or with a bar of this share of its full length. */
void end_with_label(FILE *out, const char *label);
void end_with_bar(FILE *out, double share);
