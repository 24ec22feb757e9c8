/* One key's value as it was given: a time still has its unit. */
#pragma once

#include "base/error.h"
#include "config/keys.h"

constexpr uint64_t PICOSECONDS_PER_SECOND = 1'000'000'000'000;

struct value {
    uint64_t number;
    enum clock clock;    /* whose cycles a time counts, unless it is... */
    bool is_picoseconds; /* ...fixed in time */
    struct size_list sizes;
};

/* The message names the text and the cause; the caller adds the key and the place. */
bool value_parse(const struct key *key, const char *text, struct value *value, struct error *error);
/* The one spelling that we write. The caller frees it. */
char *value_text(const struct key *key, const struct value *value);
/* What the key takes, as in "1 to 64". The caller frees it. */
char *value_range(const struct key *key);
