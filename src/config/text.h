/* Config files as text. */
#pragma once

#include "base/error.h"

/* Far above any real config. A chain of `base` or `-config` may hold this many files. */
enum { MAX_CONFIG_BYTES = 1 << 20, MAX_INCLUDE_DEPTH = 16 };

/* The whole file, without a byte-order mark and with \n for line ends, or nullptr. The caller frees
 * it. */
char *read_config_text(const char *path, struct error *error);

/* `name` as seen from the folder of the file `neighbour`. The caller frees it. */
char *path_beside(const char *neighbour, const char *name);

/* Cuts the blanks off both ends, in place. */
char *trim_blanks(char *text);
