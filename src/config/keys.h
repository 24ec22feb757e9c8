/* The declarations of keys.def, as a table. */
#pragma once

#include "config/config.h"

#include <stddef.h>

/* Key `l2.ways` is KEY_l2_ways. */
enum key_id {
#define COUNT(section, name, ...) KEY_##section##_##name,
#define SIZE COUNT
#define SIZES COUNT
#define FREQUENCY COUNT
#define TIME COUNT
#define FLAG COUNT
#define CHOICE COUNT
#include "config/keys.def"
#undef COUNT
#undef SIZE
#undef SIZES
#undef FREQUENCY
#undef TIME
#undef FLAG
#undef CHOICE
    KEY_TOTAL
};

enum key_kind {
    KIND_COUNT,
    KIND_SIZE,
    KIND_SIZES,
    KIND_FREQUENCY,
    KIND_TIME,
    KIND_FLAG,
    KIND_CHOICE,
};

struct key {
    const char *name; /* with its section: "l2.ways" */
    const char *section, *default_text, *meaning;
    size_t offset; /* in struct config */
    enum key_kind kind;
    enum clock clock;           /* of a time */
    uint64_t least, most;       /* of a choice: 0 and the place of its last name */
    const char *const *choices; /* of a choice */
};

extern const struct key config_keys[KEY_TOTAL];
extern const char *const clock_names[CLOCK_COUNT];

/* In any letter case. KEY_TOTAL if there is none. */
enum key_id find_key(const char *name);
const char *nearest_key(const char *name);

/* "ways" for `l2.ways`. */
const char *name_in_section(const struct key *key);

/* All keys, with each section's together and otherwise as declared. */
struct key_order {
    enum key_id ids[KEY_TOTAL];
    bool starts_section[KEY_TOTAL];
};

struct key_order keys_by_section(void);

/* The resolved value of any key but a list of sizes. */
uint64_t config_number(const struct config *config, enum key_id id);
