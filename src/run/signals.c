#include "run/signals.h"

#include <signal.h>
#include <stdatomic.h>
#include <stddef.h>

/* A handler can reach nothing but a global. */
/* NOLINTNEXTLINE(cppcoreguidelines-avoid-non-const-global-variables) */
static atomic_int pending = PLEA_NONE;

static void note(int signal)
{
    if (signal != SIGUSR1)
        pending = PLEA_STOP;
    else if (pending == PLEA_NONE)
        pending = PLEA_CHECKPOINT;
}

static void handle(int signal, void (*handler)(int))
{
    sigaction(signal, &(struct sigaction){.sa_handler = handler, .sa_flags = SA_RESTART}, nullptr);
}

void signals_catch_checkpoint(void)
{
    handle(SIGUSR1, note);
}

void signals_catch_stop(void)
{
    handle(SIGINT, note);
    handle(SIGTERM, note);
}

void signals_release_stop(void)
{
    handle(SIGINT, SIG_DFL);
    handle(SIGTERM, SIG_DFL);
}

enum plea signals_take(void)
{
    return pending == PLEA_NONE ? PLEA_NONE : (enum plea)atomic_exchange(&pending, PLEA_NONE);
}
