/* The INI files of configs/, built into the executable. */
#pragma once

#include <stddef.h>

struct preset {
    const char *name;
    const char *text; /* its first line is a comment that says what it is */
};

extern const struct preset presets[];
extern const size_t preset_count;

/* In any letter case. nullptr if there is none. */
const struct preset *find_preset(const char *name);
/* Their names, with commas between. The caller frees it. */
char *list_presets(void);
