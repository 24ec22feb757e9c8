/* Reads an .xz file from the start of any of its blocks. */
#pragma once

#include "base/error.h"

#include <stddef.h>
#include <stdint.h>

struct xz_reader;

bool is_xz_start(const void *data, size_t size);

/* The file and the path stay the caller's. */
struct xz_reader *xz_open(int file, uint64_t file_size, const char *path, struct error *error);
void xz_close(struct xz_reader *reader);

uint64_t xz_text_size(const struct xz_reader *reader);
uint64_t xz_block_count(const struct xz_reader *reader);

/* Goes to the start of the block that holds a byte of the text, and returns where that is. */
uint64_t xz_seek(struct xz_reader *reader, uint64_t offset);
/* Gives 0 bytes only at the end, by when every block that was read has passed its check. */
bool xz_read(struct xz_reader *reader, char *out, size_t room, size_t *count, struct error *error);
