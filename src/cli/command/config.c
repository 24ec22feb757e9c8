#include "cli/arguments.h"
#include "cli/command.h"
#include "cli/gpu_options.h"
#include "config/presets.h"
#include "config/reference.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { OPTION_LIST = 0x100, OPTION_REFERENCE, OPTION_IN_CYCLES };

struct config_options {
    struct gpu_options gpu;
    bool lists_presets, writes_reference, in_cycles;
};

static error_t parse_option(int key, char *argument, struct argp_state *state)
{
    struct config_options *options = state->input;
    switch (key) {
    case ARGP_KEY_INIT:
        state->child_inputs[0] = &options->gpu;
        return 0;
    case ARGP_KEY_ARG:
        gpu_options_add_config(&options->gpu, argument);
        return 0;
    case OPTION_LIST:
        options->lists_presets = true;
        return 0;
    case OPTION_REFERENCE:
        options->writes_reference = true;
        return 0;
    case OPTION_IN_CYCLES:
        options->in_cycles = true;
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static const struct argp parser = {
    .options =
        (const struct argp_option[]){
            {"in-cycles", OPTION_IN_CYCLES, nullptr, 0,
             "Write each time in cycles of its own clock", 0},
            {"list", OPTION_LIST, nullptr, 0, "List the presets", 0},
            {"reference", OPTION_REFERENCE, nullptr, 0, "Describe every key, in Markdown", 0},
            {},
        },
    .parser = parse_option,
    .args_doc = "[PRESET|FILE...]",
    .doc = "Show the effective config as INI that loads back. Comments give each latency in cycles "
           "and in ns, the peak rates and the unloaded latencies. Given a GPGPU-Sim config, this "
           "writes its native form.",
    .children = (const struct argp_child[]){{.argp = &gpu_options_argp}, {}},
};

static void print_presets(void)
{
    for (size_t i = 0; i < preset_count; i++) {
        const char *title = presets[i].text + strspn(presets[i].text, "# ");
        printf("%-10s  %.*s\n", presets[i].name, (int)strcspn(title, "\r\n"), title);
    }
}

static bool print_config(const struct config_options *options, struct error *error)
{
    struct settings *settings = gpu_options_load(&options->gpu, error);
    struct config config;
    bool ok = settings && settings_resolve(settings, &config, error);
    if (ok) {
        if (options->in_cycles)
            settings_fix_in_cycles(settings, &config);
        char *text = settings_explained(settings, &config);
        fputs(text, stdout);
        free(text);
    }
    settings_free(settings);
    return ok;
}

static bool run(int argc, char **argv, struct comm *comm, struct error *error)
{
    struct config_options options = {};
    bool ok = parse_arguments(&parser, argc, argv, &options, comm, error);
    if (ok && options.lists_presets)
        print_presets();
    else if (ok && options.writes_reference)
        write_key_reference(stdout);
    else if (ok)
        ok = print_config(&options, error);
    gpu_options_free(&options.gpu);
    return ok;
}

const struct command command_config = {
    .summary = "Show a GPU's effective config and what follows from it", .run = run};
