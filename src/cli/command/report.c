#include "base/staged_file.h"
#include "cli/arguments.h"
#include "cli/command.h"
#include "report/formats.h"
#include "report/html.h"
#include "report/perfetto.h"

#include <errno.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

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
    return NULL;
}

static const struct format *format_for(const char *path)
{
    size_t length = path ? strlen(path) : 0;
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        size_t suffix = strlen(formats[i].suffix);
        if (path && length >= suffix && strcasecmp(path + length - suffix, formats[i].suffix) == 0)
            return &formats[i];
    }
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
        options->output = strcmp(argument, "-") == 0 ? NULL : argument;
        return 0;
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
            {"reference", OPTION_REFERENCE, NULL, 0, "Describe every counter, in Markdown", 0},
            {0},
        },
    .parser = parse_option,
    .args_doc = "RESULTS.h5\nBEFORE.h5 AFTER.h5",
    .doc = "Explain a run: its memory traffic, bank conflicts, latency, stalls and cache "
           "sensitivity. Given two files, show what changed.",
};

static bool write_report(FILE *out, const struct report_options *options, struct error *error)
{
    if (options->writes_reference) {
        report_reference(out);
        return true;
    }
    struct results *results[MOST_FILES] = {0};
    struct selection *selections[MOST_FILES] = {0};
    unsigned count = options->file_count;
    bool ok = true;
    for (unsigned i = 0; ok && i < count; i++) {
        results[i] = results_open(options->files[i], error);
        selections[i] = results[i] ? selection_new(results[i], options->kernels, error) : NULL;
        ok = selections[i] != NULL;
    }
    const struct format *format = options->format ? options->format : format_for(options->output);
    ok = ok && format->write(out, selections[count == 2], count == 2 ? selections[0] : NULL, error);
    for (unsigned i = 0; i < count; i++) {
        selection_free(selections[i]);
        results_free(results[i]);
    }
    return ok;
}

static bool write_to_path(const char *path, const char *mode, const struct report_options *options,
                          struct error *error)
{
    FILE *out = fopen(path, mode);
    if (!out)
        return bad_input(error, "cannot write %s: %m", options->output);
    bool ok = write_report(out, options, error), has_failed = ferror(out);
    has_failed |= fclose(out) != 0;
    return ok && (!has_failed || fault(error, "cannot write %s: %m", options->output));
}

static bool is_an_input(const struct stat *output, const struct report_options *options)
{
    struct stat input;
    for (unsigned i = 0; i < options->file_count; i++)
        if (stat(options->files[i], &input) == 0 && input.st_dev == output->st_dev &&
            input.st_ino == output->st_ino)
            return true;
    return false;
}

static bool write_to_file(const struct report_options *options, struct error *error)
{
    struct stat status;
    bool exists = stat(options->output, &status) == 0;
    if (exists && is_an_input(&status, options))
        return bad_input(error, "the report would replace its own input, %s", options->output);
    if (exists && (S_ISCHR(status.st_mode) || S_ISFIFO(status.st_mode)))
        return write_to_path(options->output, "we", options, error);
    struct staged_file file;
    bool ok = staged_begin(&file, options->output, error) &&
              write_to_path(file.temporary, "wxe", options, error) &&
              staged_commit(&file, false, error);
    staged_close(&file);
    return ok;
}

static bool run(int argc, char **argv, struct comm *comm, struct error *error)
{
    struct report_options options = {0};
    if (!parse_arguments(&parser, argc, argv, &options, comm, error))
        return false;
    return options.output ? write_to_file(&options, error) : write_report(stdout, &options, error);
}

const struct command command_report = {
    .summary = "Explain a results file, or show what changed between two", .run = run};
