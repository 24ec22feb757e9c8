#include "cli/output.h"

#include <string.h>
#include <strings.h>
#include <sys/stat.h>

#include "base/staged_file.h"

static bool is_same_file(const struct stat *file, const char *path)
{
    struct stat other;
    return stat(path, &other) == 0 && other.st_dev == file->st_dev && other.st_ino == file->st_ino;
}

static bool write_and_close(FILE *out, const char *path, output_writer *write, const void *context,
                            struct error *error)
{
    if (!out)
        return bad_input(error, "cannot write %s: %m", path);
    bool is_written = write(out, context, error), has_failed = ferror(out);
    has_failed |= fclose(out) != 0;
    return is_written && (!has_failed || fault(error, "cannot write %s: %m", path));
}

bool write_output(const char *path, const char *const *inputs, size_t input_count,
                  output_writer *write, const void *context, struct error *error)
{
    if (!path || strcmp(path, "-") == 0)
        return write(stdout, context, error);

    struct stat status;
    bool exists = stat(path, &status) == 0;
    for (size_t i = 0; exists && i < input_count; i++)
        if (is_same_file(&status, inputs[i]))
            return bad_input(error, "the report would replace its own input, %s", path);
    if (exists && (S_ISCHR(status.st_mode) || S_ISFIFO(status.st_mode)))
        return write_and_close(fopen(path, "we"), path, write, context, error);

    struct staged_file file;
    bool is_written = staged_begin(&file, path, error) &&
                      write_and_close(fopen(file.temporary, "wxe"), path, write, context, error) &&
                      staged_commit(&file, false, error);
    staged_close(&file);
    return is_written;
}

bool has_suffix(const char *path, const char *suffix)
{
    return path && strlen(path) >= strlen(suffix) &&
           strcasecmp(path + strlen(path) - strlen(suffix), suffix) == 0;
}
