#include "base/nearest.h"
#include "base/numbers.h"
#include "cli/command.h"
#include "registry.h"
#include "run/signals.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define DECLARE(name) extern const struct command command_##name;
#define ADDRESS(name) &command_##name,
#define NAME(name) #name,
COMMANDS(DECLARE)
static const struct command *const commands[] = {COMMANDS(ADDRESS) nullptr};
static const char *const names[] = {COMMANDS(NAME) nullptr};

/* Has no name on the command line: it takes over when called as Accel-Sim is. */
static const char ACCEL_SIM[] = "accel_sim";

static const struct command *find_command(const char *name)
{
    for (size_t i = 0; commands[i]; i++)
        if (strcmp(names[i], name) == 0)
            return commands[i];
    return nullptr;
}

static void print_help(void)
{
    puts("Usage: warploom COMMAND [ARGUMENT...]\n"
         "  or:  warploom -trace LIST -config FILE... [-OPTION VALUE...]\n"
         "Simulate a GPU cycle by cycle, on one core or across the ranks of an MPI job.\n"
         "The second form takes the arguments of Accel-Sim's accel-sim.out.\n\n"
         "Commands:");
    for (size_t i = 0; commands[i]; i++)
        if (strcmp(names[i], ACCEL_SIM) != 0)
            printf("  %-10s  %s\n", names[i], commands[i]->summary);
    puts("\nOptions:\n"
         "  --help      Show this help; after a command, show its own\n"
         "  --version   Show the version");
}

static bool run_command(const struct command *command, char *title, int argc, char **argv,
                        struct comm *world, struct error *error)
{
    argv[0] = title;
    if (command->on_all_ranks)
        return command->run(argc, argv, world, error);
    if (comm_rank(world) != 0)
        return true;
    struct comm *alone = comm_alone();
    bool ok = command->run(argc, argv, alone, error);
    comm_leave(alone);
    return ok;
}

static bool is_called_as_accel_sim(int argc, char **argv)
{
    return strcmp(basename(argv[0]), "accel-sim.out") == 0 ||
           (argc > 1 && argv[1][0] == '-' && argv[1][1] != '-');
}

static bool dispatch(int argc, char **argv, struct comm *world, struct error *error)
{
    const char *word = argc > 1 ? argv[1] : "";
    if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0 || strcmp(word, "help") == 0) {
        if (comm_rank(world) == 0)
            print_help();
        return true;
    }
    if (strcmp(word, "--version") == 0) {
        if (comm_rank(world) == 0)
            puts("warploom " WARPLOOM_VERSION);
        return true;
    }
    if (is_called_as_accel_sim(argc, argv))
        return run_command(find_command(ACCEL_SIM), argv[0], argc, argv, world, error);
    if (argc < 2)
        return bad_input(error, "no command given (see 'warploom --help')");
    if (word[0] == '-')
        return bad_input(error, "unknown option '%s' (see 'warploom --help')", word);

    const struct command *command = find_command(word);
    if (!command)
        return bad_input(error, "unknown command '%s'; did you mean '%s'?", word,
                         nearest_name(word, names, COUNT_OF(names) - 1));
    char *title = format_text("warploom %s", word);
    bool ok = run_command(command, title, argc - 1, argv + 1, world, error);
    free(title);
    return ok;
}

static bool flush_output(struct error *error)
{
    if (fflush(stdout) != 0)
        return fault(error, "cannot write to standard output: %s", strerror(errno));
    return !ferror(stdout) || fault(error, "cannot write to standard output");
}

static int report(const struct error *error)
{
    if (error->message[0])
        fprintf(stderr, "warploom: %s\n", error->message);
    return (int)error->status;
}

static void free_block(void **block)
{
    free(*block);
}

int main(int argc, char **argv)
{
    [[maybe_unused, gnu::cleanup(free_block)]] void *filler = heap_take_huge_pages();
    struct error error = {.status = STATUS_FAULT};
    /* First, as a large job can be in MPI's start-up for minutes. */
    signals_catch_checkpoint();
    struct comm *world = comm_join(&error);
    if (!world)
        return report(&error);

    /* A command that has only shown its help stops early, but has finished. */
    bool ok = dispatch(argc, argv, world, &error) || error.status == STATUS_FINISHED;
    ok = comm_agree(world, ok && flush_output(&error), 0, &error);
    if (!ok && comm_rank(world) == 0)
        report(&error);
    comm_leave(world);
    return ok ? STATUS_FINISHED : (int)error.status;
}
