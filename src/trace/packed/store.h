/* Where packed bytes live: a packed file, or a volume for each rank that is in memory while it is
 * small and in a nameless scratch file after that. Everything in a store is a checksummed frame. */
#pragma once

#include "comm/comm.h"

#include <zstd.h>

struct store;

/* The content is under 4 GiB. A compressor only saves setting one up for each frame. */
void frame_append(struct buffer *out, const struct buffer *content, ZSTD_CCtx *compressor,
                  int zstd_level);

/* Collective, unless `comm` is nullptr. Level 0 leaves frames uncompressed. A folder that cannot be
 * used is an error only once something spills. */
struct store *store_create(const char *folder, int zstd_level, struct comm *comm);
/* One read-only volume: the file, which the store then owns. */
struct store *store_from_file(int file, uint64_t size, const char *path);
void store_close(struct store *store);

/* Appends a frame to this rank's volume. A failure shows in store_is_sound. */
void store_write(struct store *store, const struct buffer *content);
uint64_t store_size(const struct store *store);
bool store_is_sound(const struct store *store, struct error *error);
/* Collective: ends the writing, and makes every volume readable on every rank. */
bool store_share(struct store *store, struct comm *comm, struct error *error);

/* Reads the frame at `*offset`, and moves the offset past it. Both results last until the next
 * read: the frame's content, or the frame as it is stored. */
const struct buffer *store_read(struct store *store, uint32_t volume, uint64_t *offset,
                                struct error *error);
const struct buffer *store_read_frame(struct store *store, uint32_t volume, uint64_t *offset,
                                      struct error *error);
/* For content that makes no sense. Returns false. */
bool store_damaged(const struct store *store, uint64_t offset, struct error *error);
