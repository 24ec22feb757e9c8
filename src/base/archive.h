/* Saves or restores plain state. One function a component lists its state for both directions. */
#pragma once

#include "base/memory.h"
#include "base/pool.h"
#include "base/ring.h"

struct archive {
    struct buffer *saved;      /* nullptr when restoring */
    const uint8_t *next, *end; /* what is left to restore */
};

static inline bool archive_is_restoring(const struct archive *archive)
{
    return !archive->saved;
}

void archive_bytes(struct archive *archive, void *data, size_t size);
/* For large tables that are mostly zeros. When restoring, the table must be all zeros. */
void archive_table(struct archive *archive, void *data, size_t size);
void archive_buffer(struct archive *archive, struct buffer *buffer);
void archive_ring(struct archive *archive, struct ring *ring, size_t item_size);
void archive_pool(struct archive *archive, struct pool *pool, size_t item_size);

#define ARCHIVE(archive, object) archive_bytes(archive, &(object), sizeof(object))
