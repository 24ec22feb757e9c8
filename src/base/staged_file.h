/* A file that is written under a temporary name beside its own, and then renamed into place, so
 * that a failure never damages an earlier one. */
#pragma once

#include "base/error.h"

/* All zeros is one with nothing to remove. */
struct staged_file {
    char *path;      /* with a symbolic link followed */
    char *temporary; /* for the caller to create */
};

/* Refuses a path that cannot be written, or that is anything but a regular file. */
bool staged_begin(struct staged_file *file, const char *path, struct error *error);
/* `durably` first waits for the data to reach the disk, which takes milliseconds. */
bool staged_commit(struct staged_file *file, bool durably, struct error *error);
/* Removes the temporary file, if it was not committed. */
void staged_close(struct staged_file *file);
/* Removes the temporary files that killed writers of `path` have left. None may still be at work.
 */
void staged_remove_abandoned(const char *path);
