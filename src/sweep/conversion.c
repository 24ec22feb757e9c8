#include "sweep/conversion.h"

#include "base/staged_file.h"
#include "trace/import.h"
#include "trace/packed/packed_file.h"
#include "trace/text/list.h"

#include <ctype.h>
#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

enum { READABLE_LENGTH = 48 };

static uint64_t hash_text(const char *text, uint64_t seed)
{
    return text ? XXH3_64bits_withSeed(text, strlen(text), seed) : scramble(seed + 1);
}

/* Changes when any of the trace's files does. Unlike the time of modification, that of the last
 * change cannot be set back. */
static bool stamp_files(const char *name, uint64_t *stamp, struct error *error)
{
    struct trace *listed = allocate(1, sizeof *listed);
    bool ok = list_read(name, listed, error);
    const char *paths = (const char *)listed->inputs.data;
    for (size_t at = 0; ok && at < listed->inputs.size; at += strlen(paths + at) + 1) {
        struct stat file = {};
        ok = stat(paths + at, &file) == 0 || bad_input(error, "cannot read %s: %m", paths + at);
        uint64_t marks[] = {file.st_ino, file.st_size, file.st_ctim.tv_sec, file.st_ctim.tv_nsec};
        *stamp = XXH3_64bits_withSeed(marks, sizeof marks, *stamp);
    }
    trace_close(listed);
    return ok;
}

/* What the files of all conversions of one trace start with. Results files name their trace by its
 * path, so the end of the user's name is kept. The caller frees it. */
static char *stem_of(const char *name, const struct trace_options *options)
{
    uint64_t hash = hash_text(name, options->keep_earlier);
    hash = hash_text(options->kernel_pattern, hash_text(options->kernel_ranges, hash));
    const char *end = name + strlen(name) - min_of(strlen(name), READABLE_LENGTH);
    char *stem = format_text("%s.%016" PRIx64 ".", end + strspn(end, "./-"), hash);
    for (char *letter = stem; *letter; letter++)
        if (!isalnum((unsigned char)*letter) && !strchr(".-", *letter))
            *letter = '_';
    return stem;
}

static void remove_outdated(const char *folder, const char *stem, const char *current)
{
    DIR *listing = opendir(folder);
    if (!listing)
        return;
    for (const struct dirent *entry; (entry = readdir(listing));) {
        const char *name = entry->d_name;
        if (strncmp(name, stem, strlen(stem)) != 0 || !strstr(name + strlen(stem), ".wlt") ||
            strncmp(name, current, strlen(current)) == 0)
            continue;
        char *path = format_text("%s/%s", folder, name);
        unlink(path);
        free(path);
    }
    closedir(listing);
}

/* Not compressed: that would take longer than many runs, and every point would undo it. */
static bool convert(const char *name, const struct trace_options *options, const char *path,
                    struct comm *alone, struct error *error)
{
    struct staged_file output;
    struct trace *trace = nullptr;
    bool ok =
        staged_begin(&output, path, error) && (trace = trace_open(name, options, alone, error));
    if (ok) {
        int file = open(output.temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        ok = file >= 0 ? trace_save(trace, file, path, error)
                       : bad_input(error, "cannot write %s: %m", path);
        if (file >= 0 && close(file) != 0 && ok)
            ok = fault(error, "cannot write %s: %m", path);
    }
    ok = ok && staged_commit(&output, false, error);
    trace_close(trace);
    staged_close(&output);
    return ok;
}

static bool describe(const char *path, const struct trace_options *options, struct comm *alone,
                     struct ready_trace *ready, struct error *error)
{
    struct trace *trace = trace_open(path, options, alone, error);
    if (!trace)
        return false;
    snprintf(ready->path, sizeof ready->path, "%s", path);
    ready->identity = trace_identity(trace);
    for (uint32_t kernel = 0; kernel < trace_kernel_count(trace); kernel++) {
        if (!trace_kernel_is_selected(trace, kernel))
            continue;
        ready->selection = scramble(ready->selection + kernel + 1);
        ready->warp_instructions += trace_kernel(trace, kernel)->warp_instructions;
    }
    trace_close(trace);
    return true;
}

/* Calls that need the same trace wait for the first. On a file system without locks each converts
 * it, which costs only time. */
static int lock(const char *folder, const char *stem)
{
    char *path = format_text("%s/%slock", folder, stem);
    int file = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (file >= 0)
        flock(file, LOCK_EX);
    free(path);
    return file;
}

static bool convert_once(const struct sweep_request *request, const char *name, uint64_t stamp,
                         struct comm *alone, struct ready_trace *ready, struct error *error)
{
    char *folder = format_text("%s/" TRACES_FOLDER, request->folder);
    struct trace_options options = request->trace_options;
    options.scratch_folder = folder;
    char *stem = stem_of(name, &options);
    char *path = format_text("%s/%s%016" PRIx64 ".wlt", folder, stem, stamp);
    int lock_file = lock(folder, stem);
    bool ok = describe(path, &options, alone, ready, error);
    if (!ok) {
        remove_outdated(folder, stem, basename(path));
        ok = convert(name, &options, path, alone, error) &&
             describe(path, &options, alone, ready, error);
    }
    if (lock_file >= 0)
        close(lock_file);
    free(path);
    free(stem);
    free(folder);
    return ok;
}

bool make_trace_ready(const struct sweep_request *request, const char *name, uint64_t executable,
                      struct ready_trace *ready, struct error *error)
{
    struct comm *alone = comm_alone();
    uint64_t stamp = executable;
    bool ok = !is_workload_name(name) && is_packed_file(name)
                  ? describe(name, &request->trace_options, alone, ready, error)
                  : (is_workload_name(name) || stamp_files(name, &stamp, error)) &&
                        convert_once(request, name, stamp, alone, ready, error);
    comm_leave(alone);
    return ok;
}
