/* Paths that cannot be written, and files that cannot be read. */
#include "support/made_up_run.h"
#include "support/suite.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static void assert_not_created(struct made_up_run *run, const char *path, const char *part)
{
    assert_null(results_create(path, &run->description, &run->error));
    assert_int_equal(run->error.status, STATUS_BAD_INPUT);
    assert_contains(run->error.message, part);
}

static uint64_t publish_one_kernel(struct made_up_run *run, uint32_t cycles)
{
    struct results_writer *writer = made_up_writer(run);
    struct kernel_record *record = made_up_record(run, 0);
    fill_record(record, 4);
    record->facts.cycles = cycles;
    add_record(run, writer, record);
    struct results *results = publish_and_open(run, writer);
    uint64_t digest = results->digest;
    results_free(results);
    return digest;
}

static void assert_digest(struct made_up_run *run, const char *path, uint64_t digest)
{
    struct results *results = results_open(path, &run->error);
    assert_non_null(results);
    assert_int_equal(results->digest, digest);
    results_free(results);
}

CASE(an_unwritable_path_is_found_at_once)
{
    struct made_up_run *run = made_up_run(nullptr);
    char *nowhere = format_text("%s/missing/results.h5", run->folder);
    assert_not_created(run, nowhere, "missing/results.h5: No such file or directory");
    assert_not_created(run, run->folder, "it is a directory");
    assert_not_created(run, "", "empty");
    assert_int_equal(mkfifo(run->path, 0600), 0);
    assert_not_created(run, run->path, "not a regular file");
    assert_int_equal(files_in(run->folder), 1);
    free(nowhere);
    made_up_free(run);
}

CASE(an_abandoned_run_leaves_the_earlier_file_and_nothing_else)
{
    struct made_up_run *run = made_up_run(nullptr);
    uint64_t digest = publish_one_kernel(run, 1000);
    struct results_writer *writer = made_up_writer(run);
    add_record(run, writer, made_up_record(run, 0));
    results_close(writer);
    assert_digest(run, run->path, digest);
    assert_int_equal(files_in(run->folder), 1);
    made_up_free(run);
}

CASE(a_symbolic_link_is_written_through)
{
    struct made_up_run *run = made_up_run(nullptr);
    char *target = format_text("%s/target.h5", run->folder);
    publish_one_kernel(run, 1000);
    assert_int_equal(rename(run->path, target), 0);
    assert_int_equal(symlink("target.h5", run->path), 0);
    assert_digest(run, target, publish_one_kernel(run, 2000));
    free(target);
    made_up_free(run);
}

enum failure { NO_FAILURE, FAILED_EARLY, FAILED_LATER, FAILED_UNCLEARLY };

static enum failure write_within(struct made_up_run *run, rlim_t bytes)
{
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){bytes, bytes});
    struct results_writer *writer = results_create(run->path, &run->description, &run->error);
    bool ok = writer != nullptr;
    for (uint32_t row = 0; ok && row < 20; row++) {
        struct kernel_record *record = made_up_record(run, row);
        fill_record(record, 2);
        ok = results_add_kernel(writer, record, &run->error);
        record_free(record);
    }
    ok = ok && results_publish(writer, &run->outcome, &run->error);
    enum failure failure = ok ? NO_FAILURE : writer ? FAILED_LATER : FAILED_EARLY;
    results_close(writer);
    return ok || strstr(run->error.message, "results.h5: File too large") ? failure
                                                                          : FAILED_UNCLEARLY;
}

/* A limit on the size of files stands in for the disk. It needs a process of its own. */
static enum failure write_on_disk_of(struct made_up_run *run, rlim_t bytes)
{
    pid_t child = fork();
    if (child == 0)
        _exit((int)write_within(run, bytes));
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_true(WIFEXITED(status));
    return WEXITSTATUS(status);
}

CASE(a_full_disk_is_named_and_spares_the_earlier_file)
{
    struct made_up_run *run = made_up_run(nullptr);
    uint64_t digest = publish_one_kernel(run, 1000);
    assert_int_equal(write_on_disk_of(run, 0), FAILED_EARLY);
    assert_int_equal(write_on_disk_of(run, 4096), FAILED_EARLY);
    rlim_t bytes = 64 << 10;
    for (enum failure failure; (failure = write_on_disk_of(run, bytes)); bytes += 30011) {
        assert_int_equal(failure, FAILED_LATER);
        assert_digest(run, run->path, digest);
        assert_int_equal(files_in(run->folder), 1);
    }
    assert_true(bytes > 200 << 10);
    made_up_free(run);
}

CASE(a_cut_file_is_refused)
{
    struct made_up_run *run = made_up_run(nullptr);
    publish_one_kernel(run, 1000);
    struct stat status;
    assert_int_equal(stat(run->path, &status), 0);
    for (off_t size = status.st_size - 1; size > 8; size /= 2) {
        assert_int_equal(truncate(run->path, size), 0);
        assert_null(results_open(run->path, &run->error));
        assert_int_equal(run->error.status, STATUS_BAD_INPUT);
        assert_contains(run->error.message, "results.h5 is cut short");
    }
    made_up_free(run);
}
