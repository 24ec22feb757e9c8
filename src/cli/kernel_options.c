#include "cli/kernel_options.h"

#include "trace/trace.h"

enum { OPTION_KERNELS = 0x2000, OPTION_KERNEL_NAME, OPTION_WARM };

static error_t parse_option(int key, char *argument, struct argp_state *state)
{
    struct trace_options *options = state->input;
    switch (key) {
    case OPTION_KERNELS:
        options->kernel_ranges = argument;
        return 0;
    case OPTION_KERNEL_NAME:
        options->kernel_pattern = argument;
        return 0;
    case OPTION_WARM:
        options->keep_earlier = true;
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static const struct argp_option option_table[] = {
    {"warm", OPTION_WARM, nullptr, 0, "Warm the L2 with the earlier kernels that were left out", 2},
    {nullptr, 0, nullptr, 0, "Kernels:", 2},
    {"kernels", OPTION_KERNELS, "IDS", 0, "Only these, by id, as in 3 or 2-5,9 or 4-", 0},
    {"kernel-name", OPTION_KERNEL_NAME, "PATTERN", 0,
     "Only those whose name matches, as in '*gemm*'", 0},
    {},
};

const struct argp kernel_options_argp = {.options = option_table, .parser = parse_option};
const struct argp kernel_choice_argp = {.options = option_table + 1, .parser = parse_option};
