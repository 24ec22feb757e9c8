#include "support/config_fuzzing.h"

#include "support/config_files.h"

#include <stdlib.h>
#include <string.h>

void check_config_loads_back(const struct settings *settings)
{
    struct config config, again;
    struct error error;
    if (!settings_resolve(settings, &config, &error))
        return;
    char *text = settings_explained(settings, &config);
    struct settings *loaded = settings_new();
    if (!apply_config_text(loaded, text, &error) || !settings_resolve(loaded, &again, &error) ||
        memcmp(&config, &again, sizeof config) != 0)
        abort();
    settings_free(loaded);
    free(text);
}
