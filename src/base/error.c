#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

static void describe(struct error *error, enum exit_status status, const char *format, va_list args)
{
    /* An argument may be the message itself, when a caller adds context to it. */
    struct error described = {.status = status};
    vsnprintf(described.message, sizeof described.message, format, args);
    *error = described;
}

bool bad_input(struct error *error, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    describe(error, STATUS_BAD_INPUT, format, args);
    va_end(args);
    return false;
}

bool fault(struct error *error, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    describe(error, STATUS_FAULT, format, args);
    va_end(args);
    return false;
}

void panic(const char *format, ...)
{
    struct error error;
    va_list args;
    va_start(args, format);
    describe(&error, STATUS_FAULT, format, args);
    va_end(args);
    fprintf(stderr, "warploom: %s\n", error.message);
    /* The launcher ends the other ranks when one leaves without finalising MPI. */
    _exit(STATUS_FAULT);
}
