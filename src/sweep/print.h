/* A finished sweep, in each format. */
#pragma once

#include "sweep/findings.h"

/* The same table: a row for each point, with all counters and figures. */
bool save_sweep_hdf5(const char *path, const struct sweep *sweep, struct error *error);
void print_sweep_csv(FILE *out, const struct sweep *sweep);

void print_sweep_html(FILE *out, const struct sweep *sweep);

/* For a terminal: the main columns; and the messages and counts, which also suit a share. */
void print_sweep_text(FILE *out, const struct sweep *sweep);
void print_sweep_summary(FILE *out, const struct sweep *sweep);
