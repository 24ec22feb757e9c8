#include "gen/gen.h"
#include "cli/arguments.h"
#include "cli/command.h"
#include "cli/output.h"
#include "gen/parameter.h"
#include "trace/text_writer.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

extern const struct command command_pack;

enum { OPTION_FORMAT = 0x100, OPTION_FROM };
enum { FORMAT_TEXT, FORMAT_XZ, FORMAT_PACKED, FORMAT_COUNT };

struct gen_options {
    char *name; /* of the workload, as other commands take it */
    char *from, *output;
    size_t format; /* FORMAT_COUNT until it is given */
    struct error *error;
};

/* "stream bytes=1M gemm" is gen:stream:bytes=1M+gemm, and each word may be in that form itself. */
static void add_word(struct gen_options *options, const char *word)
{
    if (!strncmp(word, "gen:", strlen("gen:")))
        word += strlen("gen:");
    char *before = options->name;
    const char *joint = "+";
    if (!before) {
        joint = "gen:";
    } else if (word[strcspn(word, "=:")] == '=') {
        const char *last_part = strrchr(before, '+');
        last_part = last_part ? last_part : before + strlen("gen:");
        joint = strpbrk(last_part, ":=") ? "," : ":";
    }
    options->name = format_text("%s%s%s", before ? before : "", joint, word);
    free(before);
}

static error_t parse_option(int key, char *argument, struct argp_state *state)
{
    static const char *const formats[FORMAT_COUNT] = {"text", "xz", "packed"};
    struct gen_options *options = state->input;
    switch (key) {
    case 'o':
        options->output = argument;
        return 0;
    case OPTION_FORMAT:
        return find_name("format", argument, formats, FORMAT_COUNT, &options->format,
                         options->error)
                   ? 0
                   : EINVAL;
    case OPTION_FROM:
        options->from = argument;
        return 0;
    case ARGP_KEY_ARG:
        add_word(options, argument);
        return 0;
    case ARGP_KEY_END:
        if (options->name && options->from)
            argp_error(state, "give a workload or --from, not both");
        else if ((options->name || options->from) != (options->output != nullptr))
            argp_error(state, "give a workload, and where to write it with -o");
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static const struct argp parser = {
    .options =
        (const struct argp_option[]){
            {"output", 'o', "OUT", 0, "The folder to make, or the packed file", 0},
            {"format", OPTION_FORMAT, "FORMAT", 0,
             "text, xz or packed (default: packed if OUT ends in .wlt, otherwise text)", 0},
            {"from", OPTION_FROM, "TRACE", 0, "Write this trace instead of a workload", 0},
            {},
        },
    .parser = parse_option,
    .args_doc = "[KIND [KEY=VALUE...]... -o OUT]",
    .doc = "Write generated workloads as a trace, in Accel-Sim's text format or packed. Without "
           "arguments, list the kinds and their keys. To simulate one, no file is needed: "
           "gen:KIND:KEY=VALUE,... is itself a trace.",
};

static bool write_text(const char *name, const struct gen_options *options, struct error *error)
{
    if (!text_folder_is_free(options->output, error))
        return false;
    struct comm *alone = comm_alone();
    struct trace *trace = trace_open(name, &(struct trace_options){}, alone, error);
    bool ok =
        trace && trace_write_text(trace, options->output, options->format == FORMAT_XZ, error);
    trace_close(trace);
    comm_leave(alone);
    return ok;
}

static bool generate(const struct gen_options *options, char *program, struct comm *comm,
                     struct error *error)
{
    char *name = options->name ? options->name : options->from;
    if (!name) {
        if (comm_rank(comm) == 0)
            gen_print_kinds(stdout);
        return true;
    }
    if (options->format == FORMAT_PACKED ||
        (options->format == FORMAT_COUNT && has_suffix(options->output, ".wlt")))
        return command_pack.run(5, (char *[]){program, "-o", options->output, "--", name, nullptr},
                                comm, error);
    return comm_agree(comm, comm_rank(comm) != 0 || write_text(name, options, error), 0, error);
}

static bool run(int argc, char **argv, struct comm *comm, struct error *error)
{
    struct gen_options options = {.format = FORMAT_COUNT, .error = error};
    bool ok = parse_arguments(&parser, argc, argv, &options, comm, error) &&
              generate(&options, argv[0], comm, error);
    free(options.name);
    return ok;
}

const struct command command_gen = {
    .summary = "List the generated workloads, or write one as a trace",
    .on_all_ranks = true,
    .run = run,
};
