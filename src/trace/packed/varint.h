/* Numbers of variable length (LEB128), the one encoding of everything in the packed form. */
#pragma once

#include "base/memory.h"
#include "base/numbers.h"

#include <string.h>

enum { MAX_NUMBER_BYTES = 10 };

/* Maps differences near zero, of either sign, to small numbers. */
static inline uint64_t fold_sign(uint64_t value)
{
    return value << 1 ^ (0 - (value >> 63));
}

static inline uint64_t unfold_sign(uint64_t value)
{
    return value >> 1 ^ (0 - (value & 1));
}

static inline uint8_t *write_number(uint8_t *out, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        *out++ = (uint8_t)(value | 0x80);
    *out = (uint8_t)value;
    return out + 1;
}

static inline void put_number(struct buffer *buffer, uint64_t value)
{
    uint8_t *end = write_number(buffer_extend(buffer, MAX_NUMBER_BYTES), value);
    buffer->size = (size_t)(end - buffer->data);
}

static inline void put_signed(struct buffer *buffer, uint64_t value)
{
    put_number(buffer, fold_sign(value));
}

static inline void put_bytes(struct buffer *buffer, const void *data, size_t size)
{
    put_number(buffer, size);
    buffer_append(buffer, data, size);
}

/* Reading past the end, or a number out of range, gives 0 and sets `failed`, which stays set. */
struct unpacker {
    const uint8_t *next, *end;
    bool failed;
};

static inline struct unpacker unpack(const struct buffer *buffer)
{
    return (struct unpacker){buffer->data,
                             buffer->size ? buffer->data + buffer->size : buffer->data, false};
}

static inline size_t bytes_left(const struct unpacker *in)
{
    return (size_t)(in->end - in->next);
}

static inline uint64_t take_number(struct unpacker *in)
{
    if (LIKELY(in->next != in->end && *in->next < 0x80))
        return *in->next++;
    uint64_t value = 0;
    for (unsigned shift = 0; LIKELY(in->next != in->end && shift < 64); shift += 7) {
        uint8_t byte = *in->next++;
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return value;
    }
    in->failed = true;
    return 0;
}

static inline uint64_t take_signed(struct unpacker *in)
{
    return unfold_sign(take_number(in));
}

static inline uint64_t take_at_most(struct unpacker *in, uint64_t most)
{
    uint64_t value = take_number(in);
    if (LIKELY(value <= most))
        return value;
    in->failed = true;
    return 0;
}

/* A count of items that take a byte or more each, so that damage cannot ask for much memory. */
static inline size_t take_count(struct unpacker *in)
{
    return take_at_most(in, bytes_left(in) ? bytes_left(in) - 1 : 0);
}

static inline struct unpacker take_bytes(struct unpacker *in)
{
    uint64_t size = take_number(in);
    if (in->failed || size > bytes_left(in)) {
        in->failed = true;
        return (struct unpacker){in->next, in->next, true};
    }
    in->next += size;
    return (struct unpacker){in->next - size, in->next, false};
}
