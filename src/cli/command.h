/* A command is one file in cli/command/ that defines `const struct command command_<file>`. */
#pragma once

#include "base/error.h"
#include "comm/comm.h"

struct command {
    const char *summary;
    bool on_all_ranks; /* otherwise only rank 0 runs it under a launcher */
    /* argv[0] is "warploom <command>". The caller prints the error, once. */
    bool (*run)(int argc, char **argv, struct comm *comm, struct error *error);
};
