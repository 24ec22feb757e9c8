/* The one way in which commands call argp: it never exits, and says each thing once. */
#pragma once

#include "base/error.h"
#include "comm/comm.h"

#include <argp.h>

/* Parses a command's arguments, with `input` as the parser's state->input. Not collective.
 *
 * A parser refuses an argument by argp_error(), or by filling in `error` and returning EINVAL.
 * False means that the command should return false at once: either after a usage error, or after
 * --help, which rank 0 has printed and which leaves the status STATUS_FINISHED. */
bool parse_arguments(const struct argp *argp, int argc, char **argv, void *input,
                     const struct comm *comm, struct error *error);
