#include "sweep/workers.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "run/signals.h"

#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* A signal may reach one of MPI's threads, and then does not cut the wait short. */
enum { SIGNAL_CHECK_MILLISECONDS = 100 };

struct worker {
    pid_t process; /* 0 while there is none */
    uint32_t task;
    size_t length;
    char said[2048]; /* the start of its standard error */
};

/* A worker's standard error is a pipe, whose end tells of the worker's. */
struct crew {
    const struct work *work;
    struct worker *workers;
    struct pollfd *pipes;
    size_t size, busy;
    bool is_stopping;
};

[[noreturn]] static void be_worker(const struct work *work, uint32_t task, int pipe_end)
{
    signals_release_stop();
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    dup2(pipe_end, STDERR_FILENO);
    /* Writing to the parent's huge pages would break them into small ones. */
    void *filler = heap_take_huge_pages();
    struct error error;
    bool ok = work->attempt(work->context, task, &error);
    free(filler);
    if (!ok)
        dprintf(STDERR_FILENO, "%s", error.message);
    /* Not exit(): the buffers and MPI's handlers are the parent's. */
    _exit(ok ? STATUS_FINISHED : (int)error.status);
}

static void start(struct crew *crew, size_t place, uint32_t task)
{
    int ends[2] = {-1, -1};
    pid_t process = pipe2(ends, O_CLOEXEC) == 0 ? fork() : -1;
    if (process == 0) {
        close(ends[0]);
        /* If the parent is gone, there is still a checkpoint to finish. */
        signal(SIGPIPE, SIG_IGN);
        be_worker(crew->work, task, ends[1]);
    }
    if (process < 0) {
        struct error failure;
        fault(&failure, "cannot start a process: %m");
        crew->work->conclude(crew->work->context, task, &failure);
        close(ends[0]);
    } else {
        crew->workers[place] = (struct worker){.process = process, .task = task};
        crew->pipes[place] = (struct pollfd){.fd = ends[0], .events = POLLIN};
        crew->busy++;
    }
    close(ends[1]);
}

static void describe_end(struct worker *worker, int status, struct error *failure)
{
    static const char panic_prefix[] = "warploom: ";
    while (worker->length && worker->said[worker->length - 1] == '\n')
        worker->said[--worker->length] = '\0';
    const char *said = worker->said;
    if (strncmp(said, panic_prefix, strlen(panic_prefix)) == 0)
        said += strlen(panic_prefix);
    if (WIFSIGNALED(status)) {
        int number = WTERMSIG(status);
        fault(failure, "its process ended on signal %d (%s)%s%s", number, strsignal(number),
              *said ? ": " : "", said);
        if (number == SIGINT || number == SIGTERM)
            failure->status = STATUS_INTERRUPTED;
        return;
    }
    fault(failure, "%s", said);
    if (WEXITSTATUS(status) == STATUS_BAD_INPUT || WEXITSTATUS(status) == STATUS_INTERRUPTED)
        failure->status = WEXITSTATUS(status);
}

static void retire(struct crew *crew, size_t place)
{
    struct worker *worker = &crew->workers[place];
    close(crew->pipes[place].fd);
    crew->pipes[place].fd = -1;
    int status = 0;
    if (waitpid(worker->process, &status, 0) < 0)
        panic("cannot wait for a process: %m");
    worker->process = 0;
    crew->busy--;
    struct error failure;
    if (status)
        describe_end(worker, status, &failure);
    crew->work->conclude(crew->work->context, worker->task, status ? &failure : nullptr);
}

static void listen_to(struct crew *crew, size_t place)
{
    struct worker *worker = &crew->workers[place];
    char bytes[4096];
    ssize_t count = read(crew->pipes[place].fd, bytes, sizeof bytes);
    if (count <= 0) {
        retire(crew, place);
        return;
    }
    size_t kept = min_of((size_t)count, sizeof worker->said - 1 - worker->length);
    memcpy(worker->said + worker->length, bytes, kept);
    worker->length += kept;
}

static void heed_signals(struct crew *crew)
{
    enum plea plea = signals_take();
    crew->is_stopping |= plea == PLEA_STOP;
    for (size_t place = 0; plea != PLEA_NONE && place < crew->size; place++)
        if (crew->workers[place].process)
            kill(crew->workers[place].process, plea == PLEA_STOP ? SIGTERM : SIGUSR1);
}

bool work_through(const struct work *work, struct task_source source)
{
    struct crew crew = {.work = work, .size = work->at_once};
    crew.workers = allocate(crew.size, sizeof *crew.workers);
    crew.pipes = allocate(crew.size, sizeof *crew.pipes);
    for (size_t place = 0; place < crew.size; place++)
        crew.pipes[place].fd = -1;
    /* A parent that ignores it hands that on, and the workers' statuses would be lost. */
    signal(SIGCHLD, SIG_DFL);
    signals_catch_stop();
    bool has_more = true;
    while (crew.busy || (has_more && !crew.is_stopping)) {
        uint32_t task;
        for (size_t place = 0; place < crew.size && has_more && !crew.is_stopping; place++)
            if (!crew.workers[place].process && (has_more = source.take(source.context, &task)))
                start(&crew, place, task);
        if (crew.busy && poll(crew.pipes, crew.size, SIGNAL_CHECK_MILLISECONDS) > 0)
            for (size_t place = 0; place < crew.size; place++)
                if (crew.pipes[place].revents)
                    listen_to(&crew, place);
        heed_signals(&crew);
    }
    signals_release_stop();
    free(crew.workers);
    free(crew.pipes);
    return !crew.is_stopping;
}

void *shared_allocate(size_t count, size_t size)
{
    void *memory =
        mmap(nullptr, count * size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        panic("out of memory");
    return memory;
}

void shared_free(void *memory, size_t count, size_t size)
{
    if (memory)
        munmap(memory, count * size);
}

unsigned usable_cores(void)
{
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? (unsigned)CPU_COUNT(&cores) : 1;
}
