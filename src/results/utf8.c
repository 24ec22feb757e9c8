#include "results/utf8.h"

#include "base/memory.h"

#include <string.h>
#include <unistr.h>

enum { REPLACEMENT_BYTES = 3 };

static void copy_while_room(uint8_t *to, size_t room, const uint8_t *from, size_t length)
{
    if (length <= room && !u8_check(from, length)) {
        memcpy(to, from, length);
        return;
    }
    for (const uint8_t *end = from + length; from < end;) {
        ucs4_t character;
        from += u8_mbtouc(&character, from, end - from);
        int written = u8_uctomb(to, character, (ptrdiff_t)room);
        if (written < 0)
            return;
        to += written;
        room -= written;
    }
}

char *valid_utf8(const char *bytes)
{
    const uint8_t *from = (const uint8_t *)(bytes ? bytes : "");
    size_t length = u8_strlen(from);
    size_t room = u8_check(from, length) ? REPLACEMENT_BYTES * length : length;
    uint8_t *text = allocate(room + 1, 1);
    copy_while_room(text, room, from, length);
    return (char *)text;
}

void copy_valid_utf8(char *array, unsigned size, const char *bytes)
{
    memset(array, 0, size);
    copy_while_room((uint8_t *)array, size - 1, (const uint8_t *)bytes, strnlen(bytes, size));
}
