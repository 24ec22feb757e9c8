#include "cli/arguments.h"
#include "support/suite.h"

#include <errno.h>

struct parsed {
    const char *size;
    bool ok;
    struct error error;
};

static error_t parse_option(int key, char *value, struct argp_state *state)
{
    struct parsed *parsed = state->input;
    switch (key) {
    case 's':
        parsed->size = value;
        return 0;
    case 'f':
        fault(&parsed->error, "the parser's own error");
        return EINVAL;
    case ARGP_KEY_END:
        if (!parsed->size)
            argp_error(state, "a size is needed");
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static struct parsed parse(char *argument)
{
    static const struct argp_option options[] = {
        {.name = "size", .key = 's', .arg = "N"}, {.name = "fail", .key = 'f'}, {}};
    static const struct argp argp = {.options = options, .parser = parse_option};
    char *argv[] = {"warploom try", argument, nullptr};
    struct parsed parsed = {};
    struct comm *comm = comm_alone();
    parsed.ok = parse_arguments(&argp, argument ? 2 : 1, argv, &parsed, comm, &parsed.error);
    comm_leave(comm);
    return parsed;
}

static void assert_refused(char *argument, enum exit_status status, const char *message)
{
    struct parsed parsed = parse(argument);
    assert_false(parsed.ok);
    assert_int_equal(parsed.error.status, status);
    assert_string_equal(parsed.error.message, message);
}

CASE(the_parser_gets_its_input)
{
    struct parsed parsed = parse("--size=4");
    assert_true(parsed.ok);
    assert_string_equal(parsed.size, "4");
}

CASE(complaints_of_getopt_argp_and_the_parser_become_one_error)
{
    assert_refused("--bogus", STATUS_BAD_INPUT,
                   "unrecognized option '--bogus' (see 'warploom try --help')");
    assert_refused("--size", STATUS_BAD_INPUT,
                   "option '--size' requires an argument (see 'warploom try --help')");
    assert_refused("extra", STATUS_BAD_INPUT, "Too many arguments (see 'warploom try --help')");
    assert_refused(nullptr, STATUS_BAD_INPUT, "a size is needed (see 'warploom try --help')");
}

CASE(an_error_that_the_parser_made_is_kept)
{
    assert_refused("--fail", STATUS_FAULT, "the parser's own error");
}

CASE(help_stops_the_command_without_an_error)
{
    assert_refused("--help", STATUS_FINISHED, "");
}
