/* Writes any trace as grouped text, which Accel-Sim runs and which opens to the same identity. */
#pragma once

#include "trace/trace.h"

/* Accepts a new or empty folder. One with files may hold someone's only copy of a trace. */
bool text_folder_is_free(const char *folder, struct error *error);

/* Fills a free folder with kernelslist.g, and a .traceg or .traceg.xz file for each kernel. Not
 * collective. A failure removes what was written. */
bool trace_write_text(struct trace *trace, const char *folder, bool compresses,
                      struct error *error);
