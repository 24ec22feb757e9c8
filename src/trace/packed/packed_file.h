/* A whole trace in one file: a preamble, the kernels' parts, and a directory. */
#pragma once

#include "trace/catalog.h"

bool is_packed_file(const char *path);

/* Fills an empty trace, which has no store yet. */
bool packed_file_read(struct trace *trace, const char *path, struct error *error);
