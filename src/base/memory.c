#include "base/memory.h"

#include "base/error.h"

#include <malloc.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

static void *checked(void *memory)
{
    if (!memory)
        panic("out of memory");
    return memory;
}

void *allocate(size_t count, size_t size)
{
    return checked(calloc(count ? count : 1, size));
}

void *allocate_lines(size_t count, size_t size)
{
    size_t bytes = (count * size / HOST_LINE + 1) * HOST_LINE;
    return memset(checked(aligned_alloc(HOST_LINE, bytes)), 0, bytes);
}

void *reallocate(void *memory, size_t count, size_t size)
{
    return checked(reallocarray(memory, count ? count : 1, size));
}

char *format_text(const char *format, ...)
{
    char *text = nullptr;
    va_list args;
    va_start(args, format);
    int length = vasprintf(&text, format, args);
    va_end(args);
    return checked(length < 0 ? nullptr : text);
}

void *heap_take_huge_pages(void)
{
    enum { LARGEST_BLOCK = 4 << 20, HEAP_STEP = 128 << 20, PAST_FIRST_HEAP = 1 << 20 };
    mallopt(M_MMAP_THRESHOLD, LARGEST_BLOCK);
    mallopt(M_TOP_PAD, HEAP_STEP);
    /* This grows the heap by a step, and is never touched: it fills the heap up to a huge page. */
    uint8_t *filler = reallocate(nullptr, PAST_FIRST_HEAP, 1);
    size_t size = PAST_FIRST_HEAP + -((uintptr_t)filler + PAST_FIRST_HEAP) % HUGE_PAGE_BYTES;
    madvise(filler + size, HEAP_STEP - HUGE_PAGE_BYTES, MADV_HUGEPAGE);
    return reallocate(filler, size, 1);
}

/* getrusage would include the peak of the program that started this one, such as a notebook. */
uint64_t peak_resident_bytes(void)
{
    static const char label[] = "VmHWM:";
    FILE *status = fopen("/proc/self/status", "re");
    if (!status)
        return 0;
    uint64_t kibibytes = 0;
    for (char line[256]; !kibibytes && fgets(line, sizeof line, status);)
        if (strncmp(line, label, strlen(label)) == 0)
            kibibytes = strtoull(line + strlen(label), nullptr, 10);
    fclose(status);
    return kibibytes * 1024;
}

void buffer_reserve(struct buffer *buffer, size_t capacity)
{
    if (capacity <= buffer->capacity)
        return;
    buffer->capacity = capacity > 2 * buffer->capacity ? capacity : 2 * buffer->capacity;
    buffer->data = reallocate(buffer->data, buffer->capacity, 1);
}

void buffer_append(struct buffer *buffer, const void *data, size_t size)
{
    if (size)
        memcpy(buffer_extend(buffer, size), data, size);
}

void buffer_free(struct buffer *buffer)
{
    free(buffer->data);
    *buffer = (struct buffer){};
}
