#include "base/archive.h"

#include "base/error.h"

enum { TABLE_PIECE = 1024 };

void archive_bytes(struct archive *archive, void *data, size_t size)
{
    if (!archive_is_restoring(archive)) {
        buffer_append(archive->saved, data, size);
    } else if (size) {
        /* The state's checksum and model version were checked, so this is no fault of the input. */
        if (size > (size_t)(archive->end - archive->next))
            panic("a checkpoint's state ends early");
        memcpy(data, archive->next, size);
        archive->next += size;
    }
}

void archive_table(struct archive *archive, void *data, size_t size)
{
    static const uint8_t zeros[TABLE_PIECE];
    for (size_t offset = 0; offset < size; offset += TABLE_PIECE) {
        uint8_t *piece = (uint8_t *)data + offset;
        size_t length = min_of(TABLE_PIECE, size - offset);
        bool is_used = !archive_is_restoring(archive) && memcmp(piece, zeros, length) != 0;
        ARCHIVE(archive, is_used);
        if (is_used)
            archive_bytes(archive, piece, length);
    }
}

void archive_buffer(struct archive *archive, struct buffer *buffer)
{
    ARCHIVE(archive, buffer->size);
    buffer_reserve(buffer, buffer->size);
    archive_bytes(archive, buffer->data, buffer->size);
}

void archive_ring(struct archive *archive, struct ring *ring, size_t item_size)
{
    uint32_t count = ring_count(ring);
    ARCHIVE(archive, count);
    for (uint32_t i = 0; i < count; i++) {
        void *item = archive_is_restoring(archive) ? ring_push(ring, item_size)
                                                   : ring_item(ring, ring->head + i, item_size);
        archive_bytes(archive, item, item_size);
    }
}

void archive_pool(struct archive *archive, struct pool *pool, size_t item_size)
{
    ARCHIVE(archive, pool->first_free);
    ARCHIVE(archive, pool->highest);
    if (!pool->highest)
        return;
    while (pool->highest >= pool->capacity)
        pool_grow(pool, item_size);
    archive_bytes(archive, pool_item(pool, 1, item_size), pool->highest * item_size);
}
