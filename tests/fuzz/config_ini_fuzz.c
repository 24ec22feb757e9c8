#include "support/config_files.h"
#include "support/config_fuzzing.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = strndup((const char *)data, size);
    struct settings *settings = settings_new();
    struct error error;
    if (apply_config_text(settings, text, &error))
        check_config_loads_back(settings);
    settings_free(settings);
    free(text);
    return 0;
}
