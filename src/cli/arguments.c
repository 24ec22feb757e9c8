#include "cli/arguments.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { OPTION_HELP = -1 };

struct parse {
    void *input;
    bool wants_help;
};

static error_t parse_common(int key, char *, struct argp_state *state)
{
    struct parse *parse = state->input;
    switch (key) {
    case ARGP_KEY_INIT:
        state->child_inputs[0] = parse->input;
        return 0;
    case OPTION_HELP:
        parse->wants_help = true;
        return ECANCELED;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

/* argp and getopt write "PROGRAM: complaint", then a line of advice. */
static bool usage_error(const char *complaint, const char *program, struct error *error)
{
    size_t length = strlen(program);
    if (strncmp(complaint, program, length) == 0 && complaint[length] == ':')
        complaint += length + strlen(": ");
    return bad_input(error, "%.*s (see '%s --help')", (int)strcspn(complaint, "\n"), complaint,
                     program);
}

bool parse_arguments(const struct argp *argp, int argc, char **argv, void *input,
                     const struct comm *comm, struct error *error)
{
    static const struct argp_option options[] = {
        {.name = "help", .key = OPTION_HELP, .doc = "Show this help", .group = -1}, {}};
    const struct argp_child children[] = {{.argp = argp}, {}};
    const struct argp whole = {.options = options, .parser = parse_common, .children = children};
    struct parse parse = {.input = input};
    *error = (struct error){.status = STATUS_FINISHED};

    /* getopt complains straight to stderr, which glibc lets a program reassign. */
    char complaint[sizeof error->message] = "";
    FILE *real_stderr = stderr;
    FILE *capture = fmemopen(complaint, sizeof complaint - 1, "w");
    if (!capture)
        return fault(error, "cannot parse the arguments: %s", strerror(errno));
    stderr = capture;
    error_t failure = argp_parse(&whole, argc, argv, ARGP_NO_EXIT | ARGP_NO_HELP, nullptr, &parse);
    stderr = real_stderr;
    fclose(capture);

    if (parse.wants_help) {
        if (comm_rank(comm) == 0)
            argp_help(&whole, stdout, ARGP_HELP_STD_HELP, argv[0]);
        return false;
    }
    if (error->status != STATUS_FINISHED)
        return false;
    if (*complaint || failure)
        return usage_error(*complaint ? complaint : strerror(failure), argv[0], error);
    return true;
}
