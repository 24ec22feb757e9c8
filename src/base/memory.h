/* Allocation that cannot fail, and a growable run of bytes. */
#pragma once

#include <stddef.h>
#include <stdint.h>

[[gnu::returns_nonnull]] void *allocate(size_t count, size_t size); /* zeroed */
/* The same, starting on a cache line of the host. */
[[gnu::returns_nonnull]] void *allocate_lines(size_t count, size_t size);
[[gnu::returns_nonnull]] void *reallocate(void *memory, size_t count, size_t size);
[[gnu::format(printf, 1, 2), gnu::returns_nonnull]] char *format_text(const char *format, ...);

enum { HOST_LINE = 64, HUGE_PAGE_BYTES = 2 << 20 };

static inline void prefetch(const void *data, size_t size)
{
    for (size_t offset = 0; offset < size; offset += HOST_LINE)
        __builtin_prefetch((const char *)data + offset);
    __builtin_prefetch((const char *)data + size - 1);
}

/* Moves what is allocated from now on to huge pages, as page faults would take a third of a short
 * run. Returns a block for the caller to free when it ends. */
void *heap_take_huge_pages(void);

/* The most memory that this process has held, or 0 if the system does not say. */
uint64_t peak_resident_bytes(void);

/* All zeros is an empty buffer. */
struct buffer {
    uint8_t *data;
    size_t size, capacity;
};

void buffer_reserve(struct buffer *buffer, size_t capacity);
void buffer_append(struct buffer *buffer, const void *data, size_t size);
void buffer_free(struct buffer *buffer);

/* Adds `size` unset bytes and returns them. */
static inline void *buffer_extend(struct buffer *buffer, size_t size)
{
    if (__builtin_expect(buffer->size + size > buffer->capacity, 0))
        buffer_reserve(buffer, buffer->size + size);
    buffer->size += size;
    return buffer->data + buffer->size - size;
}

static inline void swap_buffers(struct buffer *a, struct buffer *b)
{
    struct buffer first = *a;
    *a = *b;
    *b = first;
}

/* A buffer seen as an array. */
#define BUFFER_PUSH(buffer, type) ((type *)buffer_extend(buffer, sizeof(type)))
#define BUFFER_ITEMS(buffer, type) ((type *)(void *)(buffer)->data)
#define BUFFER_COUNT(buffer, type) ((buffer)->size / sizeof(type))
