/* The syntax of a native config. */
#pragma once

#include "base/error.h"

struct ini_entry {
    const char *key;   /* with its section, if it is in one and has no dot of its own */
    const char *value; /* without quotes */
    const char *place; /* "file:line" */
};

typedef bool ini_visitor(void *context, const struct ini_entry *entry, struct error *error);

/* Visits the entries of `text` in order, until one fails. Messages call the text `name`. */
bool visit_ini_entries(const char *text, const char *name, ini_visitor *visit, void *context,
                       struct error *error);
