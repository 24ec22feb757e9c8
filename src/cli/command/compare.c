#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <strings.h>

#include "base/numbers.h"
#include "cli/arguments.h"
#include "cli/command.h"
#include "cli/output.h"
#include "compare/print.h"

enum { OPTION_DECIMAL = 0x100, OPTION_IN_ORDER, OPTION_PAIR };
enum { RESULTS_FILE, EXPORT_FILE, FILE_COUNT };

static const struct {
    const char *name, *suffix;
    void (*print)(FILE *out, const struct comparison *comparison);
} FORMATS[] = {
    {"text", ".txt", print_comparison_text},
    {"json", ".json", print_comparison_json},
    {"html", ".html", print_comparison_html},
};

struct arguments {
    const char *files[FILE_COUNT], *output, *kernels;
    size_t format; /* past the last until one is given */
    struct compare_options options;
    struct buffer pairs; /* struct given_pair */
};

/* Returns where the number ends, or nullptr. */
static const char *read_id(const char *text, char follower, uint64_t *id)
{
    char *end;
    *id = strtoull(text, &end, 10);
    return isdigit((unsigned char)*text) && *end == follower ? end : nullptr;
}

static bool add_pair(struct arguments *arguments, const char *text)
{
    struct given_pair *pair = BUFFER_PUSH(&arguments->pairs, struct given_pair);
    const char *middle = read_id(text, '=', &pair->kernel_id);
    return middle && read_id(middle + 1, '\0', &pair->launch_id);
}

static bool choose_format(struct arguments *arguments, const char *name)
{
    for (arguments->format = 0; arguments->format < COUNT_OF(FORMATS); arguments->format++)
        if (strcasecmp(FORMATS[arguments->format].name, name) == 0)
            return true;
    return false;
}

static error_t require(struct argp_state *state, bool is_met, const char *complaint)
{
    if (!is_met)
        argp_error(state, "%s", complaint);
    return is_met ? 0 : EINVAL;
}

static error_t parse_option(int key, char *text, struct argp_state *state)
{
    struct arguments *arguments = state->input;
    switch (key) {
    case 'f':
        return require(state, choose_format(arguments, text), "--format takes text, json or html");
    case 'o':
        arguments->output = text;
        return 0;
    case 'k':
        arguments->kernels = text;
        return 0;
    case OPTION_DECIMAL:
        arguments->options.mark = strcasecmp(text, "comma") == 0 ? DECIMAL_COMMA : DECIMAL_POINT;
        return require(state, strcasecmp(text, "comma") == 0 || strcasecmp(text, "point") == 0,
                       "--decimal takes point or comma");
    case OPTION_IN_ORDER:
        arguments->options.from_first = true;
        return 0;
    case OPTION_PAIR:
        return require(state, add_pair(arguments, text), "--pair takes KERNEL=ID, as in 1=0");
    case ARGP_KEY_ARG:
        if (state->arg_num < FILE_COUNT)
            arguments->files[state->arg_num] = text;
        return 0;
    case ARGP_KEY_END:
        return require(state, state->arg_num == FILE_COUNT,
                       "give one results file and one Nsight Compute export");
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static const struct argp parser = {
    .options =
        (const struct argp_option[]){
            {"format", 'f', "FORMAT", 0, "text, json or html; the output's suffix if not given", 0},
            {"output", 'o', "FILE", 0, "Write here rather than to standard output", 0},
            {"kernel", 'k', "KERNELS", 0, "Only these simulated kernels, by id or pattern", 0},
            {"decimal", OPTION_DECIMAL, "MARK", 0, "The export's decimal mark: point or comma", 0},
            {"in-order", OPTION_IN_ORDER, nullptr, 0,
             "Where one side launches a kernel more often, pair the first with the first", 0},
            {"pair", OPTION_PAIR, "KERNEL=ID", 0,
             "Pair a simulated kernel's id with an Nsight ID; may be repeated", 0},
            {},
        },
    .parser = parse_option,
    .args_doc = "RESULTS.h5 NSIGHT.csv",
    .doc = "Set a run against hardware, as Nsight Compute measured it (ncu --csv): the error and "
           "correlation of each counter, and the worst kernels.",
};

static size_t format_of(const struct arguments *arguments)
{
    if (arguments->format < COUNT_OF(FORMATS))
        return arguments->format;
    size_t format = COUNT_OF(FORMATS) - 1;
    while (format && !has_suffix(arguments->output, FORMATS[format].suffix))
        format--;
    return format;
}

static bool write_comparison(FILE *out, const void *context, struct error *error)
{
    const struct arguments *arguments = context;
    struct compare_options options = arguments->options;
    options.export_path = arguments->files[EXPORT_FILE];
    options.pairs = BUFFER_ITEMS(&arguments->pairs, struct given_pair);
    options.pair_count = BUFFER_COUNT(&arguments->pairs, struct given_pair);

    struct results *results = results_open(arguments->files[RESULTS_FILE], error);
    struct selection *selection =
        results ? selection_new(results, arguments->kernels, error) : nullptr;
    struct comparison *comparison =
        selection ? compare_with_export(selection, &options, error) : nullptr;
    bool is_compared = comparison != nullptr;
    if (is_compared)
        FORMATS[format_of(arguments)].print(out, comparison);
    comparison_free(comparison);
    selection_free(selection);
    results_free(results);
    return is_compared;
}

static bool run(int argc, char **argv, struct comm *comm, struct error *error)
{
    struct arguments arguments = {.format = COUNT_OF(FORMATS), .options.mark = DECIMAL_UNKNOWN};
    bool is_done = parse_arguments(&parser, argc, argv, &arguments, comm, error) &&
                   write_output(arguments.output, arguments.files, FILE_COUNT, write_comparison,
                                &arguments, error);
    buffer_free(&arguments.pairs);
    return is_done;
}

const struct command command_compare = {
    .summary = "Set a results file against Nsight Compute's measurements", .run = run};
