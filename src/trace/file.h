/* Whole reads and writes at an offset. On failure errno says why; it is 0 at the end of a file. */
#pragma once

#include "base/error.h"

#include <stddef.h>
#include <stdint.h>

/* Opens a regular file. Returns -1, and an error that names it, if that fails. */
int file_open(const char *path, uint64_t *size, struct error *error);
bool file_read(int file, uint64_t offset, void *data, size_t size);
bool file_write(int file, uint64_t offset, const void *data, size_t size);

/* For a failed file_read. */
bool file_read_error(struct error *error, const char *path, uint64_t offset);
