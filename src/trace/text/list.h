/* Kernel lists: kernelslist.g and its kin. */
#pragma once

#include "trace/catalog.h"

/* Adds the commands of a folder, a list or one kernel file. The kernels' entries stay blank, and
 * their files' paths go to `paths`, one after another with their zero bytes. */
bool list_read(const char *name, struct trace *trace, struct buffer *paths, struct error *error);
