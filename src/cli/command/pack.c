#include "base/staged_file.h"
#include "cli/arguments.h"
#include "cli/command.h"
#include "cli/kernel_options.h"
#include "trace/trace.h"

#include <fcntl.h>
#include <inttypes.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { OPTION_SCRATCH = 0x100 };

struct pack_options {
    const char *trace, *output;
    struct trace_options reading;
};

static error_t parse_option(int key, char *argument, struct argp_state *state)
{
    struct pack_options *options = state->input;
    switch (key) {
    case 'o':
        options->output = argument;
        return 0;
    case ARGP_KEY_INIT:
        state->child_inputs[0] = &options->reading;
        return 0;
    case OPTION_SCRATCH:
        options->reading.scratch_folder = argument;
        return 0;
    case ARGP_KEY_ARG:
        if (options->trace)
            argp_error(state, "give one trace, not also '%s'", argument);
        options->trace = argument;
        return 0;
    case ARGP_KEY_END:
        if (!options->trace || !options->output)
            argp_error(state, "give a trace, and the file to write with -o");
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static const struct argp parser = {
    .options =
        (const struct argp_option[]){
            {"output", 'o', "FILE", 0, "The packed trace to write, such as bfs.wlt", 0},
            {"scratch", OPTION_SCRATCH, "FOLDER", 0,
             "Where to keep work in progress (default: beside the output)", 0},
            {},
        },
    .parser = parse_option,
    .args_doc = "TRACE -o FILE",
    .doc =
        "Turn a trace into one compact file that opens at once and gives the same results on any "
        "GPU. TRACE is a folder, a kernel list, one kernel file, a packed trace or a generated "
        "workload. Under mpirun the ranks share the work.",
    .children = (const struct argp_child[]){{.argp = &kernel_choice_argp}, {}},
};

static bool publish(const struct trace *trace, struct staged_file *output, struct error *error)
{
    if (trace_has_input(trace, output->path))
        return bad_input(error, "the packed trace would replace its own input, %s", output->path);
    int file = open(output->temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (file < 0)
        return bad_input(error, "cannot write %s: %m", output->path);
    bool is_written = trace_save(trace, file, output->path, error);
    if (close(file) != 0 && is_written)
        return fault(error, "cannot write %s: %m", output->path);
    /* Users delete the text once it is packed, so the file must be on the disk. */
    if (!is_written || !staged_commit(output, true, error))
        return false;
    uint64_t instructions = 0;
    for (uint32_t kernel = 0; kernel < trace_kernel_count(trace); kernel++)
        instructions += trace_kernel(trace, kernel)->warp_instructions;
    printf("kernels: %u, warp instructions: %" PRIu64 ", identity: %016" PRIx64 "\n",
           trace_kernel_count(trace), instructions, trace_identity(trace));
    return true;
}

static bool run(int argc, char **argv, struct comm *comm, struct error *error)
{
    struct pack_options options = {};
    if (!parse_arguments(&parser, argc, argv, &options, comm, error))
        return false;
    char *folder = format_text("%s", options.output);
    if (!options.reading.scratch_folder)
        options.reading.scratch_folder = dirname(folder);

    bool writes = comm_rank(comm) == 0;
    struct staged_file output = {};
    struct trace *trace = nullptr;
    if (comm_agree(comm, !writes || staged_begin(&output, options.output, error), 0, error))
        trace = trace_open_to_save(options.trace, &options.reading, comm, error);
    bool ok = trace && comm_agree(comm, !writes || publish(trace, &output, error), 0, error);
    trace_close(trace);
    staged_close(&output);
    free(folder);
    return ok;
}

const struct command command_pack = {.summary =
                                         "Turn a trace into one compact file that opens at once",
                                     .on_all_ranks = true,
                                     .run = run};
