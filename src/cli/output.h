/* Where a command's text goes: to standard output, or safely to a file. */
#pragma once

#include <stddef.h>
#include <stdio.h>

#include "base/error.h"

typedef bool output_writer(FILE *out, const void *context, struct error *error);

/* `path` is nullptr or "-" for standard output. A failure leaves an earlier file as it was, and a
 * path that is one of the `inputs` is refused. */
bool write_output(const char *path, const char *const *inputs, size_t input_count,
                  output_writer *write, const void *context, struct error *error);

/* In any letter case. Takes nullptr. */
bool has_suffix(const char *path, const char *suffix);
