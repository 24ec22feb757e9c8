#include "cli/arguments.h"
#include "cli/command.h"
#include "cli/output.h"
#include "report/formats.h"
#include "report/html.h"
#include "report/perfetto.h"

#include <errno.h>
#include <strings.h>

enum { OPTION_REFERENCE = 0x100, MOST_FILES = 2 };

static bool write_perfetto(FILE *out, const struct selection *selection,
                           const struct selection *baseline, struct error *error)
{
    if (baseline)
        return bad_input(error, "a Perfetto timeline is of one results file, not two");
    report_perfetto(out, selection);
    return true;
}

/* The first suffix that fits decides. */
static const struct format {
    const char *name, *suffix;
    report_format *write;
} formats[] = {
    {"text", ".txt", report_text},
    {"csv", ".csv", report_csv},
    {"perfetto", ".perfetto.json", write_perfetto},
    {"json", ".json", report_json},
    {"html", ".html", report_html},
    {"html", ".htm", report_html},
};

struct report_options {
    const char *files[MOST_FILES], *output, *kernels;
    unsigned file_count;
    const struct format *format;
    bool writes_reference;
};

static const struct format *format_named(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (strcasecmp(formats[i].name, name) == 0)
            return &formats[i];
    return nullptr;
}

static const struct format *format_for(const char *path)
{
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (has_suffix(path, formats[i].suffix))
            return &formats[i];
    return &formats[0];
}

static error_t refuse(struct argp_state *state, const char *format, const char *word)
{
    argp_error(state, format, word);
    return EINVAL;
}

static error_t parse_option(int key, char *argument, struct argp_state *state)
{
    struct report_options *options = state->input;
    switch (key) {
    case 'f':
        options->format = format_named(argument);
        return options->format
                   ? 0
                   : refuse(state, "unknown format '%s': use text, csv, json, html or perfetto",
                            argument);
    case 'o':
        options->output = argument;
        return has_suffix(argument, ".h5")
                   ? refuse(state, "a report does not belong in '%s', which names a results file",
                            argument)
                   : 0;
    case 'k':
        options->kernels = argument;
        return 0;
    case OPTION_REFERENCE:
        options->writes_reference = true;
        return 0;
    case ARGP_KEY_ARG:
        if (options->file_count == MOST_FILES)
            return refuse(state, "'%s' is a third file, and a report compares two at most",
                          argument);
        options->files[options->file_count++] = argument;
        return 0;
    case ARGP_KEY_END:
        return options->file_count || options->writes_reference
                   ? 0
                   : refuse(state, "%s", "no results file given");
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static const struct argp parser = {
    .options =
        (const struct argp_option[]){
            {"format", 'f', "FORMAT", 0,
             "text, csv, json, html or perfetto. By default it follows the output's suffix, or is "
             "text",
             0},
            {"output", 'o', "FILE", 0, "Write here rather than to standard output", 0},
            {"kernel", 'k', "KERNELS", 0,
             "Only these kernels: ids such as 2-5,9, or a name or pattern such as '*gemm*'", 0},
            {"reference", OPTION_REFERENCE, nullptr, 0, "Describe every counter, in Markdown", 0},
            {},
        },
    .parser = parse_option,
    .args_doc = "RESULTS.h5\nBEFORE.h5 AFTER.h5",
    .doc = "Explain a run: its memory traffic, bank conflicts, latency, stalls and cache "
           "sensitivity. Given two files, show what changed.",
};

static bool write_report(FILE *out, const void *context, struct error *error)
{
    const struct report_options *options = context;
    if (options->writes_reference) {
        report_reference(out);
        return true;
    }
    struct results *results[MOST_FILES] = {};
    struct selection *selections[MOST_FILES] = {};
    unsigned count = options->file_count;
    bool ok = true;
    for (unsigned i = 0; ok && i < count; i++) {
        results[i] = results_open(options->files[i], error);
        selections[i] = results[i] ? selection_new(results[i], options->kernels, error) : nullptr;
        ok = selections[i] != nullptr;
    }
    const struct format *format = options->format ? options->format : format_for(options->output);
    ok = ok &&
         format->write(out, selections[count == 2], count == 2 ? selections[0] : nullptr, error);
    for (unsigned i = 0; i < count; i++) {
        selection_free(selections[i]);
        results_free(results[i]);
    }
    return ok;
}

static bool run(int argc, char **argv, struct comm *comm, struct error *error)
{
    struct report_options options = {};
    return parse_arguments(&parser, argc, argv, &options, comm, error) &&
           write_output(options.output, options.files, options.file_count, write_report, &options,
                        error);
}

const struct command command_report = {
    .summary = "Explain a results file, or show what changed between two", .run = run};
