#include "cli/gpu_options.h"

#include "base/nearest.h"

#define DEFAULT_GPU "qv100"

enum { OPTION_GPU = 0x1000, OPTION_SET, OPTION_IGNORE_UNKNOWN };

void gpu_options_add_config(struct gpu_options *options, const char *name)
{
    *BUFFER_PUSH(&options->configs, const char *) = name;
}

static error_t parse_option(int key, char *argument, struct argp_state *state)
{
    struct gpu_options *options = state->input;
    switch (key) {
    case OPTION_GPU:
        gpu_options_add_config(options, argument);
        return 0;
    case OPTION_SET:
        *BUFFER_PUSH(&options->assignments, const char *) = argument;
        return 0;
    case OPTION_IGNORE_UNKNOWN:
        options->ignore_unknown = true;
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static const struct argp_option option_table[] = {
    {"gpu", OPTION_GPU, "PRESET|FILE", 0,
     "The GPU: a preset, an INI file, or a GPGPU-Sim config file or folder. Repeat it to apply "
     "several files in turn (default: " DEFAULT_GPU ")",
     0},
    {"set", OPTION_SET, "KEY=VALUE", 0, "Change one key, as in l2.ways=12 or clock.core=2GHz", 0},
    {"ignore-unknown", OPTION_IGNORE_UNKNOWN, nullptr, 0,
     "Skip unknown keys and options in config files", 0},
    {},
};

const struct argp gpu_options_argp = {.options = option_table, .parser = parse_option};

static const char *const *config_names(const struct gpu_options *options, size_t *count)
{
    static const char *const default_names[] = {DEFAULT_GPU};
    *count = options->configs.size ? BUFFER_COUNT(&options->configs, const char *) : 1;
    return options->configs.size ? BUFFER_ITEMS(&options->configs, const char *) : default_names;
}

struct settings *gpu_options_load(const struct gpu_options *options, struct error *error)
{
    size_t count;
    const char *const *names = config_names(options, &count);
    struct settings *settings = settings_new();
    bool ok = settings_load_all(settings, names, count, options->ignore_unknown, error);
    for (size_t i = 0; ok && i < BUFFER_COUNT(&options->assignments, const char *); i++)
        ok = settings_assign(settings, BUFFER_ITEMS(&options->assignments, const char *)[i], error);
    if (ok)
        return settings;
    settings_free(settings);
    return nullptr;
}

char *gpu_options_name(const struct gpu_options *options)
{
    size_t count;
    const char *const *names = config_names(options, &count);
    return list_names(names, count);
}

void gpu_options_free(struct gpu_options *options)
{
    buffer_free(&options->configs);
    buffer_free(&options->assignments);
}
