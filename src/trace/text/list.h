/* Kernel lists: kernelslist.g and its kin. */
#pragma once

#include "trace/catalog.h"

/* Adds the commands of a folder, a list or one kernel file. The kernels' entries stay blank. */
bool list_read(const char *name, struct trace *trace, struct error *error);
