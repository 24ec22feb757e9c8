/* The window exchange: one message to each peer of the row, then one to each of the column.
 *
 * A message is [bytes for the peer][parcels that the peer passes on][bytes for all][trailer]. With
 * the trailer last, it is built in the caller's own buffer and the bulk of it is never copied. */
#include "base/numbers.h"
#include "comm/clock.h"
#include "comm/world.h"

#include <stdlib.h>
#include <string.h>

struct trailer {
    uint64_t minima[COMM_MINIMA];
    uint64_t own_size, shared_size;
};

struct parcel {
    uint64_t rank, size; /* the bytes follow */
};

struct source {
    struct channel channel;
    struct buffer inbox;
};

struct hop {
    struct buffer targets; /* struct channel */
    struct buffer sources; /* struct source */
};

/* The channels of one exchange in flight. Each lane has its own tags. */
struct lane {
    const struct exchange *user;
    struct hop row, column;
    struct buffer sends;
};

#define FOR_EACH(type, item, array)                                                                \
    for (typeof(type) *item = BUFFER_ITEMS(array, type),                                           \
                      *item##_end = item + BUFFER_COUNT(array, type);                              \
         item != item##_end; item++)

static void add_target(struct hop *hop, unsigned peer, unsigned tag)
{
    *BUFFER_PUSH(&hop->targets, struct channel) = channel_with(peer, tag);
}

static void add_source(struct hop *hop, unsigned peer, unsigned tag)
{
    *BUFFER_PUSH(&hop->sources, struct source) =
        (struct source){.channel = channel_with(peer, tag)};
}

/* Sends start with the next rank and receives with the one before, so no rank is everyone's first.
 */
static struct lane *new_lane(struct grid grid, unsigned rank, unsigned index)
{
    struct lane *lane = allocate(1, sizeof *lane);
    unsigned row_tag = TAG_FIRST_LANE + 2 * index;
    unsigned column_tag = row_tag + 1;
    unsigned column = rank % grid.columns;
    for (unsigned step = 1; step < grid.columns; step++)
        add_target(&lane->row, grid_relay(grid, rank, (column + step) % grid.columns), row_tag);
    for (unsigned step = 1; step < grid.ranks; step++) {
        unsigned after = (rank + step) % grid.ranks;
        unsigned before = (rank + grid.ranks - step) % grid.ranks;
        if (after % grid.columns == column)
            add_target(&lane->column, after, column_tag);
        if (before % grid.columns == column)
            add_source(&lane->column, before, column_tag);
        else if (grid_relay(grid, before, column) == rank)
            add_source(&lane->row, before, row_tag);
    }
    return lane;
}

/* The lane that `user` holds, or for nullptr a free one. All ranks choose alike. */
static struct lane *lane_of(struct comm *comm, const struct exchange *user)
{
    FOR_EACH (struct lane *, lane, &comm->lanes)
        if ((*lane)->user == user)
            return *lane;
    if (user)
        panic("an exchange was finished but not started");
    unsigned index = (unsigned)BUFFER_COUNT(&comm->lanes, struct lane *);
    struct lane *lane = new_lane(comm->grid, comm->transport.rank, index);
    *BUFFER_PUSH(&comm->lanes, struct lane *) = lane;
    return lane;
}

static void free_hop(struct hop *hop)
{
    FOR_EACH (struct source, source, &hop->sources)
        buffer_free(&source->inbox);
    buffer_free(&hop->sources);
    buffer_free(&hop->targets);
}

void comm_free_lanes(struct comm *comm)
{
    FOR_EACH (struct lane *, lane, &comm->lanes) {
        free_hop(&(*lane)->row);
        free_hop(&(*lane)->column);
        buffer_free(&(*lane)->sends);
        free(*lane);
    }
    buffer_free(&comm->lanes);
}

static void expect_hop(struct comm *comm, struct hop *hop)
{
    FOR_EACH (struct source, source, &hop->sources) {
        source->inbox.size = 0;
        channel_expect(&comm->network, &source->channel, &source->inbox);
    }
}

/* Adds to a relay's message the bytes for the other ranks of its column. */
static void add_parcels(struct grid grid, struct buffer *to_rank, unsigned relay)
{
    for (unsigned rank = relay % grid.columns; rank < grid.ranks; rank += grid.columns) {
        if (rank == relay || !to_rank[rank].size)
            continue;
        struct parcel parcel = {.rank = rank, .size = to_rank[rank].size};
        buffer_append(&to_rank[relay], &parcel, sizeof parcel);
        buffer_append(&to_rank[relay], to_rank[rank].data, parcel.size);
        to_rank[rank].size = 0;
    }
}

/* Each message carries the minima and the bytes for all that this rank knows so far. */
static void send_hop(struct comm *comm, struct lane *lane, struct hop *hop,
                     struct exchange *exchange)
{
    const struct buffer *shared = &exchange->to_all;
    struct trailer trailer = {.shared_size = shared->size};
    memcpy(trailer.minima, exchange->minima, sizeof trailer.minima);
    FOR_EACH (struct channel, target, &hop->targets) {
        struct buffer *message = &exchange->to_rank[target->peer];
        trailer.own_size = message->size;
        if (hop == &lane->row)
            add_parcels(comm->grid, exchange->to_rank, target->peer);
        buffer_append(message, shared->data, shared->size);
        memcpy(buffer_extend(message, sizeof trailer), &trailer, sizeof trailer);
        channel_send(&comm->network, target, message->data, message->size, &lane->sends);
        message->size = 0;
    }
}

static void unpack(struct buffer *message, struct exchange *exchange)
{
    struct trailer trailer;
    const uint8_t *end = message->data + message->size - sizeof trailer;
    memcpy(&trailer, end, sizeof trailer);
    for (unsigned i = 0; i < COMM_MINIMA; i++)
        exchange->minima[i] = min_of(exchange->minima[i], trailer.minima[i]);

    const uint8_t *shared = end - trailer.shared_size;
    buffer_append(&exchange->to_all, shared, trailer.shared_size);
    for (const uint8_t *next = message->data + trailer.own_size; next < shared;) {
        struct parcel parcel;
        memcpy(&parcel, next, sizeof parcel);
        buffer_append(&exchange->to_rank[parcel.rank], next + sizeof parcel, parcel.size);
        next += sizeof parcel + parcel.size;
    }

    message->size = trailer.own_size;
    if (exchange->received.size)
        buffer_append(&exchange->received, message->data, message->size);
    else if (message->size)
        swap_buffers(&exchange->received, message);
}

static void receive_hop(struct comm *comm, struct hop *hop, struct exchange *exchange)
{
    FOR_EACH (struct source, source, &hop->sources) {
        channel_await(&comm->network, &source->channel, &source->inbox);
        unpack(&source->inbox, exchange);
    }
}

void comm_exchange_start(struct comm *comm, struct exchange *exchange)
{
    if (comm->transport.size == 1)
        return;
    double start = comm_clock();
    struct lane *lane = lane_of(comm, nullptr);
    lane->user = exchange;
    expect_hop(comm, &lane->row);
    expect_hop(comm, &lane->column);
    send_hop(comm, lane, &lane->row, exchange);
    exchange->transfer_seconds += comm_clock() - start;
}

void comm_exchange_finish(struct comm *comm, struct exchange *exchange)
{
    exchange->received.size = 0;
    if (comm->transport.size > 1) {
        double start = comm_clock();
        comm->network.idle_seconds = 0;
        struct lane *lane = lane_of(comm, exchange);
        receive_hop(comm, &lane->row, exchange);
        send_hop(comm, lane, &lane->column, exchange);
        receive_hop(comm, &lane->column, exchange);
        channel_await_sends(&comm->network, &lane->sends);
        lane->user = nullptr;
        exchange->wait_seconds += comm->network.idle_seconds;
        exchange->transfer_seconds += comm_clock() - start - comm->network.idle_seconds;
    }
    swap_buffers(&exchange->received_from_all, &exchange->to_all);
    exchange->to_all.size = 0;
}

void comm_exchange_free(const struct comm *comm, struct exchange *exchange)
{
    for (unsigned rank = 0; rank < comm->transport.size; rank++)
        buffer_free(&exchange->to_rank[rank]);
    free(exchange->to_rank);
    buffer_free(&exchange->to_all);
    buffer_free(&exchange->received);
    buffer_free(&exchange->received_from_all);
}
