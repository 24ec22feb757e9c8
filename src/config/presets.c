#include "config/presets.h"

#include "base/nearest.h"
#include "base/numbers.h"
#include "preset_files.h"

#include <strings.h>

#define PRESET(name, text) {name, text},
#define NAME_OF(name, text) name,

const struct preset presets[] = {PRESET_FILES(PRESET)};
const size_t preset_count = COUNT_OF(presets);

const struct preset *find_preset(const char *name)
{
    for (size_t i = 0; i < preset_count; i++)
        if (strcasecmp(presets[i].name, name) == 0)
            return &presets[i];
    return nullptr;
}

char *list_presets(void)
{
    static const char *const names[] = {PRESET_FILES(NAME_OF)};
    return list_names(names, COUNT_OF(names));
}
