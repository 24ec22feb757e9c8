#include "base/ranges.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

static bool take_id(const char **text, uint64_t *id)
{
    *text += strspn(*text, " ");
    if (!isdigit((unsigned char)**text))
        return false;
    char *end = nullptr;
    errno = 0;
    *id = strtoull(*text, &end, 10);
    *text = end + strspn(end, " ");
    return !errno;
}

bool test_ranges(const char *text, uint64_t id, bool *is_inside)
{
    *is_inside = false;
    do {
        uint64_t first = 0;
        if (!take_id(&text, &first))
            return false;
        uint64_t last = first;
        if (*text == '-') {
            text++;
            if (!take_id(&text, &last))
                last = UINT64_MAX;
        }
        if (last < first)
            return false;
        *is_inside |= first <= id && id <= last;
    } while (*text++ == ',');
    return text[-1] == '\0';
}
