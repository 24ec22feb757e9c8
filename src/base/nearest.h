/* Suggests the valid name that a mistyped one was meant to be. */
#pragma once

#include <stddef.h>

/* The one of `count` names, at least one, that is fewest edits from `typed`. Ignores letter case;
 * the first wins a tie. */
const char *nearest_name(const char *typed, const char *const *names, size_t count);

/* "a, b, c", for a message that lists the valid names. The caller frees it. */
char *list_names(const char *const *names, size_t count);
