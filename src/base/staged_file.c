#include "base/staged_file.h"

#include "base/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

#define SUFFIX ".partial"
enum { TAG_DIGITS = 8 };

static bool check_replaceable(const char *path, struct error *error)
{
    struct stat status;
    if (!*path)
        return bad_input(error, "the name of the output file is empty");
    if (stat(path, &status) != 0)
        return errno == ENOENT || bad_input(error, "cannot write %s: %m", path);
    if (!S_ISREG(status.st_mode))
        return bad_input(error, "cannot write %s: it is %s", path,
                         S_ISDIR(status.st_mode) ? "a directory" : "not a regular file");
    return access(path, W_OK) == 0 || bad_input(error, "cannot write %s: %m", path);
}

bool staged_begin(struct staged_file *file, const char *path, struct error *error)
{
    *file = (struct staged_file){};
    if (!check_replaceable(path, error))
        return false;
    char *target = realpath(path, nullptr);
    if (!target)
        target = format_text("%s", path);
    const char *slash = strrchr(target, '/'), *name = slash ? slash + 1 : target;
    int folder_length = (int)(name - target);
    char *folder = format_text("%.*s.", folder_length, target);
    /* A process id would not do: jobs on several hosts share folders. */
    uint32_t tag = 0;
    bool ok = (access(folder, W_OK) == 0 && getentropy(&tag, sizeof tag) == 0) ||
              bad_input(error, "cannot write %s: %m", path);
    free(folder);
    if (ok)
        file->temporary =
            format_text("%.*s%.200s.%0*x" SUFFIX, folder_length, target, name, TAG_DIGITS, tag);
    file->path = target;
    return ok;
}

static bool reach_disk(const char *path)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    bool synced = fsync(descriptor) == 0;
    close(descriptor);
    return synced;
}

bool staged_commit(struct staged_file *file, bool durably, struct error *error)
{
    if ((durably && !reach_disk(file->temporary)) || rename(file->temporary, file->path) != 0)
        return fault(error, "cannot write %s: %m", file->path);
    free(file->temporary);
    file->temporary = nullptr;
    return true;
}

void staged_close(struct staged_file *file)
{
    if (file->temporary)
        unlink(file->temporary);
    free(file->temporary);
    free(file->path);
    *file = (struct staged_file){};
}

void staged_remove_abandoned(const char *path)
{
    struct staged_file file;
    struct error ignored;
    if (staged_begin(&file, path, &ignored)) {
        size_t tag = strlen(file.temporary) - strlen(SUFFIX) - TAG_DIGITS;
        struct buffer pattern = {};
        for (size_t i = 0; file.temporary[i]; i++) {
            if (i >= tag && i < tag + TAG_DIGITS) {
                buffer_append(&pattern, "[0-9a-f]", strlen("[0-9a-f]"));
                continue;
            }
            if (strchr("*?[\\", file.temporary[i]))
                *BUFFER_PUSH(&pattern, char) = '\\';
            *BUFFER_PUSH(&pattern, char) = file.temporary[i];
        }
        *BUFFER_PUSH(&pattern, char) = '\0';
        glob_t found = {};
        glob(BUFFER_ITEMS(&pattern, char), GLOB_NOSORT, nullptr, &found);
        for (size_t i = 0; i < found.gl_pathc; i++)
            unlink(found.gl_pathv[i]);
        globfree(&found);
        buffer_free(&pattern);
    }
    staged_close(&file);
}
