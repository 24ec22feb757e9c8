#include "comm/channel.h"

#include "base/numbers.h"
#include "comm/clock.h"

#include <math.h>
#include <sched.h>

enum { FIRST_CAPACITY = 16384, GROWTH = 4 };

/* A wait longer than this is not for a window but for, say, rank 0 writing a file. */
static const double LONG_WAIT_SECONDS = 5e-3;
static const double LONGEST_NAP_SECONDS = 1e-3;
static const double NAP_SHARE = 1.0 / 64;

struct channel channel_with(unsigned peer, unsigned tag)
{
    return (struct channel){.peer = peer, .tag = tag, .capacity = FIRST_CAPACITY};
}

static void grow(struct channel *channel)
{
    channel->capacity = min_of(channel->capacity * GROWTH, TRANSPORT_MESSAGE_LIMIT);
}

/* Spinning answers soonest, but on a crowded host it keeps the awaited rank off the core. */
static void pause_for(const struct transport *transport, double waited)
{
    if (waited > LONG_WAIT_SECONDS) {
        double nap = fmin(waited * NAP_SHARE, LONGEST_NAP_SECONDS);
        nanosleep(&(struct timespec){.tv_nsec = (long)(nap * 1e9)}, NULL);
    } else if (transport->crowded) {
        sched_yield();
    }
}

static void await(struct network *network, struct transfer *transfer, size_t *size)
{
    struct transport *transport = network->transport;
    if (transport->test(transport, transfer, size))
        return;
    double start = comm_clock();
    double waited = 0;
    while (!transport->test(transport, transfer, size)) {
        pause_for(transport, waited);
        waited = comm_clock() - start;
    }
    network->idle_seconds += waited;
}

void channel_send(struct network *network, struct channel *channel, const void *data, size_t size,
                  struct buffer *sends)
{
    struct transport *transport = network->transport;
    for (const uint8_t *rest = data;; grow(channel)) {
        size_t piece = min_of(size, channel->capacity);
        *BUFFER_PUSH(sends, struct transfer) =
            transport->send(transport, channel->peer, channel->tag, rest, piece);
        if (piece < channel->capacity)
            return;
        rest += piece;
        size -= piece;
    }
}

void channel_await_sends(struct network *network, struct buffer *sends)
{
    for (size_t i = 0; i < BUFFER_COUNT(sends, struct transfer); i++)
        await(network, &BUFFER_ITEMS(sends, struct transfer)[i], NULL);
    sends->size = 0;
}

void channel_expect(struct network *network, struct channel *channel, struct buffer *inbox)
{
    if (inbox->capacity < inbox->size + channel->capacity)
        buffer_reserve(inbox, inbox->size + channel->capacity);
    struct transport *transport = network->transport;
    channel->receiving = transport->receive(transport, channel->peer, channel->tag,
                                            inbox->data + inbox->size, channel->capacity);
}

void channel_await(struct network *network, struct channel *channel, struct buffer *inbox)
{
    for (;;) {
        size_t piece = 0;
        await(network, &channel->receiving, &piece);
        inbox->size += piece;
        if (piece < channel->capacity)
            return;
        grow(channel);
        channel_expect(network, channel, inbox);
    }
}
