/* All that comm asks of MPI: ordered messages between two ranks, without blocking. MPI's side is a
 * module that is loaded only under a launcher, so that a run on one rank does not pay for it. */
#pragma once

#include <stddef.h>

enum { TRANSPORT_MESSAGE_LIMIT = 1 << 30 };

/* A send or receive under way. Its contents are the transport's. */
struct transfer {
    void *handle;
};

struct transport {
    unsigned rank, size;
    struct transfer (*send)(struct transport *self, unsigned to, unsigned tag, const void *data,
                            size_t size);
    struct transfer (*receive)(struct transport *self, unsigned from, unsigned tag, void *data,
                               size_t capacity);
    /* True once, when the transfer is over. `size` is nullptr for a send. */
    bool (*test)(struct transport *self, struct transfer *transfer, size_t *size);
    void (*close)(struct transport *self);
};

/* The module's one entry point. */
[[gnu::visibility("default")]] void warploom_open_mpi(struct transport *transport);
