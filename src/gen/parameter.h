/* A workload's parameters: declared once, for parsing and for the listing. */
#pragma once

#include "base/error.h"

#include <stdint.h>
#include <stdio.h>

enum { MAX_PARAMETERS = 12 };

enum parameter_type {
    PARAMETER_COUNT,
    PARAMETER_SIZE,
    PARAMETER_FLAG,
    PARAMETER_WORDS,   /* the value is the word's place among the choices */
    PARAMETER_NUMBERS, /* the value is the chosen number */
};

struct parameter {
    const char *name; /* nullptr past the end of a list */
    enum parameter_type type;
    const char *fallback;
    const char *meaning;
    struct {
        uint64_t least, most;
    } range;             /* of a count or a size */
    uint64_t multiple;   /* or 0 for any */
    const char *choices; /* "a|b|c" */
};

bool parameter_parse(const struct parameter *parameter, const char *text, uint64_t *value,
                     struct error *error);
void parameter_print(const struct parameter *parameter, FILE *out);

/* Finds `typed` among `names` in any letter case, or names the nearest. `what` is "key", say. */
bool find_name(const char *what, const char *typed, const char *const *names, size_t count,
               size_t *found, struct error *error);
