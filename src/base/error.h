/* Errors are values. Only the command line prints them, so a run on many ranks prints one. */
#pragma once

enum exit_status {
    STATUS_FINISHED = 0,
    STATUS_FAULT = 1,       /* the machine or warploom failed */
    STATUS_BAD_INPUT = 2,   /* the user can fix it */
    STATUS_INTERRUPTED = 3, /* stopped by a signal; a checkpoint may continue it */
};

struct error {
    enum exit_status status;
    char message[8192];
};

/* Both fill in the error and return false, for `return bad_input(error, ...)`. */
[[gnu::format(printf, 2, 3), gnu::cold]] bool bad_input(struct error *error, const char *format,
                                                        ...);
[[gnu::format(printf, 2, 3), gnu::cold]] bool fault(struct error *error, const char *format, ...);

/* For a broken invariant or exhausted memory: prints and ends the process. */
[[gnu::format(printf, 1, 2), gnu::cold, noreturn]] void panic(const char *format, ...);
