/* Names and quantities as people read them. */
#pragma once

#include <stdint.h>

/* Short enough to return by value: `printf("%s", with_prefix(x, "B/s").text)`. */
struct words {
    char text[40];
};

struct words with_commas(uint64_t count);                 /* 1,234,567 */
struct words with_prefix(double value, const char *unit); /* 1.23 GB/s, 45.6 us */
struct words as_size(uint64_t bytes);                     /* 768 KiB */
struct words as_percent(double share);                    /* 12.3% */

/* The caller frees these. Neither result holds a control character. */
char *printable(const char *text);
char *demangled(const char *name);
