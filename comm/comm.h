/* Everything that ranks say to each other. Unless noted, all ranks make each call together. */
#pragma once

#include "base/error.h"
#include "base/memory.h"

struct comm;

/* Joins the MPI job, or, when no launcher started this process, stands alone without MPI.
 * On failure it returns nullptr, with an empty message if another task reports the same. */
struct comm *comm_join(struct error *error);
/* A world of one rank, whatever started the process. Not collective. */
struct comm *comm_alone(void);
/* No rank returns before rank 0 has called it, so a launcher cannot cut off its last words. */
void comm_leave(struct comm *comm);

unsigned comm_rank(const struct comm *comm);
unsigned comm_size(const struct comm *comm);

/* True if `ok` on all ranks. Otherwise all get the error of the failed rank whose `order` is
 * least, the lowest rank among equals. */
bool comm_agree(struct comm *comm, bool ok, uint64_t order, struct error *error);

/* Replaces every other rank's buffer with the root's. */
void comm_broadcast(struct comm *comm, unsigned root, struct buffer *buffer);
/* Appends each rank's bytes to `all` in rank order: on rank 0, or on every rank. `sizes` may be
 * nullptr, or has room for the size of each rank's part. */
void comm_gather(struct comm *comm, const struct buffer *mine, struct buffer *all, size_t *sizes);
void comm_gather_all(struct comm *comm, const struct buffer *mine, struct buffer *all,
                     size_t *sizes);

enum { COMM_MINIMA = 4 };

/* One window's traffic. What is received is in no stated order, so records must describe
 * themselves; each sender's bytes stay whole, and sizes are multiples of 8. */
struct exchange {
    struct buffer *to_rank; /* one for each rank; this rank's own is empty. Emptied by finish */
    struct buffer to_all;   /* emptied by finish */
    uint64_t minima[COMM_MINIMA]; /* this rank's at start; the least of all ranks' after finish */
    struct buffer received;       /* replaced by finish */
    struct buffer received_from_all;       /* replaced by finish; includes this rank's own */
    double wait_seconds, transfer_seconds; /* running totals: for slower ranks; for the rest */
};

/* The caller may work between the two, but not touch the exchange. Several exchanges may be in
 * flight if all ranks start and finish them in the same order. */
void comm_exchange_start(struct comm *comm, struct exchange *exchange);
void comm_exchange_finish(struct comm *comm, struct exchange *exchange);

/* Frees all its buffers, and the array `to_rank`. Not collective. */
void comm_exchange_free(const struct comm *comm, struct exchange *exchange);
