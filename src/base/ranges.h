/* Ranges of ids as users type them: "3", "2-5,9" or "4-". */
#pragma once

#include <stdint.h>

/* False if the ranges are malformed. */
bool test_ranges(const char *text, uint64_t id, bool *is_inside);
