/* Fills an empty trace from text or from a generated workload, the ranks sharing the work. */
#pragma once

#include "trace/catalog.h"

bool is_workload_name(const char *name);

/* Collective. The trace's store must be open for writing. */
bool trace_import(struct trace *trace, const char *name, const struct trace_options *options,
                  struct comm *comm, struct error *error);
