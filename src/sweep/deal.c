/* A rank claims a task by creating a file. Asking rank 0 would take a core away from the tasks,
 * since MPI answers promptly only while it is polled. */
#include "sweep/deal.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct dealer {
    const struct task *tasks;
    size_t count, next;
    struct comm *comm;
    struct buffer claims; /* the path of their folder; empty on one rank */
    struct buffer taken;  /* uint32_t */
};

static int costliest_first(const void *left, const void *right)
{
    const struct task *a = left, *b = right;
    return a->cost != b->cost ? (a->cost < b->cost) - (a->cost > b->cost)
                              : (a->id > b->id) - (a->id < b->id);
}

static bool make_claims_folder(struct dealer *dealer, const char *folder, struct error *error)
{
    if (comm_size(dealer->comm) == 1)
        return true;
    char *path = format_text("%s/claims.XXXXXX", folder);
    bool ok = comm_rank(dealer->comm) != 0 || mkdtemp(path) ||
              fault(error, "cannot write in the folder %s: %m", folder);
    buffer_append(&dealer->claims, path, strlen(path) + 1);
    free(path);
    comm_broadcast(dealer->comm, 0, &dealer->claims);
    ok = ok &&
         (access((const char *)dealer->claims.data, W_OK) == 0 ||
          bad_input(error,
                    "rank %u does not see the same %s/ as rank 0; name a folder that all share",
                    comm_rank(dealer->comm), folder));
    return comm_agree(dealer->comm, ok, 0, error);
}

static char *claim_path(const struct dealer *dealer, size_t place)
{
    return format_text("%s/%zu", (const char *)dealer->claims.data, place);
}

static void remove_claims_folder(const struct dealer *dealer)
{
    if (!dealer->claims.size || comm_rank(dealer->comm) != 0)
        return;
    for (size_t place = 0; place < dealer->count; place++) {
        char *path = claim_path(dealer, place);
        unlink(path);
        free(path);
    }
    rmdir((const char *)dealer->claims.data);
}

static bool claim(const struct dealer *dealer, size_t place)
{
    unsigned ranks = comm_size(dealer->comm);
    if (ranks == 1 || place < ranks || !dealer->tasks[place].cost)
        return place % ranks == comm_rank(dealer->comm);
    char *path = claim_path(dealer, place);
    int file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    /* In doubt, a task had better be done twice than never. */
    bool is_own = file >= 0 || errno != EEXIST;
    if (file >= 0)
        close(file);
    free(path);
    return is_own;
}

static bool take_next(void *context, uint32_t *task)
{
    struct dealer *dealer = context;
    while (dealer->next < dealer->count) {
        size_t place = dealer->next++;
        if (claim(dealer, place)) {
            *task = *BUFFER_PUSH(&dealer->taken, uint32_t) = dealer->tasks[place].id;
            return true;
        }
    }
    return false;
}

static void gather(const struct dealer *dealer, const struct deal *deal)
{
    uint8_t *outcomes = deal->outcomes;
    size_t size = deal->outcome_size;
    size_t count = comm_rank(dealer->comm) == 0 ? 0 : BUFFER_COUNT(&dealer->taken, uint32_t);
    struct buffer mine = {}, all = {};
    uint32_t id;
    for (size_t i = 0; i < count; i++) {
        id = BUFFER_ITEMS(&dealer->taken, uint32_t)[i];
        buffer_append(&mine, &id, sizeof id);
        buffer_append(&mine, outcomes + id * size, size);
    }
    comm_gather(dealer->comm, &mine, &all, nullptr);
    for (size_t at = 0; at < all.size; at += sizeof id + size) {
        memcpy(&id, all.data + at, sizeof id);
        memcpy(outcomes + id * size, all.data + at + sizeof id, size);
    }
    buffer_free(&mine);
    buffer_free(&all);
}

bool deal_and_work(struct deal *deal, const struct work *work, struct comm *comm,
                   struct error *error)
{
    comm_broadcast(comm, 0, &deal->tasks);
    struct dealer dealer = {.tasks = BUFFER_ITEMS(&deal->tasks, struct task),
                            .count = BUFFER_COUNT(&deal->tasks, struct task),
                            .comm = comm};
    if (dealer.count)
        qsort(deal->tasks.data, dealer.count, sizeof(struct task), costliest_first);
    bool ok = make_claims_folder(&dealer, deal->folder, error);
    if (ok) {
        ok = work_through(work, (struct task_source){take_next, &dealer});
        if (!ok)
            *error = (struct error){STATUS_INTERRUPTED,
                                    "the sweep was stopped; the same command continues it"};
        gather(&dealer, deal);
        ok = comm_agree(comm, ok, 0, error);
    }
    remove_claims_folder(&dealer);
    buffer_free(&dealer.claims);
    buffer_free(&dealer.taken);
    buffer_free(&deal->tasks);
    return ok;
}
