#include "base/nearest.h"

#include "base/memory.h"
#include "base/numbers.h"

#include <ctype.h>
#include <string.h>

/* Only the start of a longer name is compared, which bounds the work. */
enum { COMPARED_LENGTH = 64 };

static int same_letter(char a, char b)
{
    return tolower((unsigned char)a) == tolower((unsigned char)b);
}

/* Insertions, deletions, substitutions and swaps of neighbours that turn one into the other. */
static uint64_t edit_distance(const char *a, const char *b)
{
    size_t a_length = strnlen(a, COMPARED_LENGTH), b_length = strnlen(b, COMPARED_LENGTH);
    uint8_t edits[COMPARED_LENGTH + 1][COMPARED_LENGTH + 1] = {{}};
    for (size_t i = 0; i <= a_length; i++) {
        for (size_t j = 0; j <= b_length; j++) {
            uint64_t best = i + j;
            if (i && j) {
                best = min_of(edits[i - 1][j], edits[i][j - 1]) + 1;
                best = min_of(best, edits[i - 1][j - 1] + !same_letter(a[i - 1], b[j - 1]));
            }
            if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) &&
                same_letter(a[i - 2], b[j - 1]))
                best = min_of(best, edits[i - 2][j - 2] + 1);
            edits[i][j] = (uint8_t)best;
        }
    }
    return edits[a_length][b_length];
}

const char *nearest_name(const char *typed, const char *const *names, size_t count)
{
    const char *nearest = names[0];
    uint64_t least = UINT64_MAX;
    for (size_t i = 0; i < count; i++) {
        uint64_t distance = edit_distance(typed, names[i]);
        if (distance < least) {
            least = distance;
            nearest = names[i];
        }
    }
    return nearest;
}

char *list_names(const char *const *names, size_t count)
{
    struct buffer list = {};
    for (size_t i = 0; i < count; i++) {
        if (i)
            buffer_append(&list, ", ", 2);
        buffer_append(&list, names[i], strlen(names[i]));
    }
    buffer_append(&list, "", 1);
    return (char *)list.data;
}
