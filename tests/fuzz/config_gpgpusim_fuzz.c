#include "config/gpgpusim/gpu.h"
#include "support/config_fuzzing.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    /* That option would open whatever file the input names. */
    if (memmem(data, size, "-config", strlen("-config")))
        return 0;
    char *text = strndup((const char *)data, size);
    struct settings *settings = settings_new();
    struct options *options = options_new(settings);
    struct error error;
    /* Seldom refuse, as suggesting names is slow under the fuzzer and ends the import early. */
    bool ignore_unknown = size % 64 != 0;
    if (options_read_text(options, "-gpgpu_n_clusters 2", "start", &error) &&
        options_read_text(options, text, "input", &error) &&
        import_gpu(options, ignore_unknown, &error))
        check_config_loads_back(settings);
    options_free(options);
    settings_free(settings);
    free(text);
    return 0;
}
