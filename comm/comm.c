/* The world, and what ranks say outside the window exchange. */
#include "comm/world.h"

#include <stdlib.h>
#include <string.h>

struct comm *comm_over(const struct transport *transport)
{
    struct comm *comm = allocate(1, sizeof *comm);
    comm->transport = *transport;
    comm->network.transport = &comm->transport;
    comm->grid = grid_of(transport->size, GRID_DIRECT_LIMIT);
    return comm;
}

struct comm *comm_alone(void)
{
    return comm_over(&(struct transport){.size = 1});
}

void comm_leave(struct comm *comm)
{
    /* MPI_Finalize need not hold anyone back. */
    struct buffer nothing = {};
    comm_broadcast(comm, 0, &nothing);
    buffer_free(&nothing);
    if (comm->transport.close)
        comm->transport.close(&comm->transport);
    comm_free_lanes(comm);
    free(comm);
}

unsigned comm_rank(const struct comm *comm)
{
    return comm->transport.rank;
}

unsigned comm_size(const struct comm *comm)
{
    return comm->transport.size;
}

static void send_message(struct comm *comm, unsigned to, const void *data, size_t size)
{
    struct channel channel = channel_with(to, TAG_COLLECTIVE);
    struct buffer sends = {};
    channel_send(&comm->network, &channel, data, size, &sends);
    channel_await_sends(&comm->network, &sends);
    buffer_free(&sends);
}

static void append_message(struct comm *comm, unsigned from, struct buffer *buffer)
{
    struct channel channel = channel_with(from, TAG_COLLECTIVE);
    channel_expect(&comm->network, &channel, buffer);
    channel_await(&comm->network, &channel, buffer);
}

/* A binomial tree: in each round, the ranks that have the bytes pass them to as many again. */
void comm_broadcast(struct comm *comm, unsigned root, struct buffer *buffer)
{
    unsigned size = comm_size(comm);
    unsigned place = comm_rank(comm) - root + (comm_rank(comm) < root ? size : 0);
    for (unsigned informed = 1; informed < size; informed *= 2) {
        if (place < informed) {
            unsigned child = (root + place + informed) % size;
            if (place + informed < size)
                send_message(comm, child, buffer->data, buffer->size);
        } else if (place < 2 * informed) {
            buffer->size = 0;
            append_message(comm, (root + place - informed) % size, buffer);
        }
    }
}

void comm_gather(struct comm *comm, const struct buffer *mine, struct buffer *all, size_t *sizes)
{
    if (comm_rank(comm) != 0) {
        send_message(comm, 0, mine->data, mine->size);
        return;
    }
    for (unsigned rank = 0; rank < comm_size(comm); rank++) {
        size_t before = all->size;
        if (rank == 0)
            buffer_append(all, mine->data, mine->size);
        else
            append_message(comm, rank, all);
        if (sizes)
            sizes[rank] = all->size - before;
    }
}

void comm_gather_all(struct comm *comm, const struct buffer *mine, struct buffer *all,
                     size_t *sizes)
{
    size_t table_size = comm_size(comm) * sizeof *sizes;
    size_t *table = allocate(1, table_size);
    struct buffer parts = {};
    comm_gather(comm, mine, &parts, table);
    buffer_append(&parts, table, table_size);
    comm_broadcast(comm, 0, &parts);
    parts.size -= table_size;
    buffer_append(all, parts.data, parts.size);
    if (sizes)
        memcpy(sizes, parts.data + parts.size, table_size);
    buffer_free(&parts);
    free(table);
}

struct failure {
    uint64_t order;
    struct error error;
};

bool comm_agree(struct comm *comm, bool ok, uint64_t order, struct error *error)
{
    struct buffer mine = {};
    struct buffer failures = {};
    if (!ok)
        *BUFFER_PUSH(&mine, struct failure) = (struct failure){order, *error};
    comm_gather(comm, &mine, &failures, nullptr);
    struct failure *items = BUFFER_ITEMS(&failures, struct failure);
    for (size_t i = 1; i < BUFFER_COUNT(&failures, struct failure); i++)
        if (items[i].order < items[0].order)
            items[0] = items[i];
    if (failures.size)
        failures.size = sizeof *items;
    comm_broadcast(comm, 0, &failures);
    bool all_ok = failures.size == 0;
    if (!all_ok)
        *error = BUFFER_ITEMS(&failures, struct failure)->error;
    buffer_free(&mine);
    buffer_free(&failures);
    return all_ok;
}
