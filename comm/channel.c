#include "comm/channel.h"

#include "base/numbers.h"
#include "comm/clock.h"

#include <math.h>
#include <sched.h>

enum { FIRST_CAPACITY = 16384, GROWTH = 4 };

/* A longer wait is not for a window but for, say, rank 0 writing a file. */
constexpr double LONG_WAIT_SECONDS = 5e-3;
constexpr double NAP_SHARE = 1.0 / 64;
constexpr double LONGEST_NAP_SECONDS = 0.5e-3;

/* A rank that stalls for this long between two looks has lost its core to another process. */
constexpr double STALL_SECONDS = 1e-3;
constexpr double WARY_SECONDS = 30e-3;
constexpr double WARY_SPIN_SECONDS = 20e-6;

struct channel channel_with(unsigned peer, unsigned tag)
{
    return (struct channel){.peer = peer, .tag = tag, .capacity = FIRST_CAPACITY};
}

static void grow(struct channel *channel)
{
    channel->capacity = min_of(channel->capacity * GROWTH, TRANSPORT_MESSAGE_LIMIT);
}

/* Spinning answers soonest, but on a crowded host it keeps the awaited rank off the core. Yielding
 * cures that, unless another program then keeps the core for a whole time slice. So a rank that has
 * lately stalled naps instead: the system favours a process that wakes. */
static bool should_nap(const struct network *network, double now, double waited)
{
    if (now < network->wary_until)
        return network->is_crowded || waited > WARY_SPIN_SECONDS;
    return waited > LONG_WAIT_SECONDS;
}

static void nap(double waited)
{
    double seconds = fmin(waited * NAP_SHARE, LONGEST_NAP_SECONDS);
    nanosleep(&(struct timespec){.tv_nsec = (long)(seconds * 1e9) + 1}, nullptr);
}

static void await(struct network *network, struct transfer *transfer, size_t *size)
{
    struct transport *transport = network->transport;
    if (transport->test(transport, transfer, size))
        return;
    double start = comm_clock();
    double now = start;
    for (bool is_over = false; !is_over;) {
        if (should_nap(network, now, now - start))
            nap(now - start);
        else if (network->is_crowded)
            sched_yield();
        is_over = transport->test(transport, transfer, size);
        double before = now;
        now = comm_clock();
        if (now - before > STALL_SECONDS)
            network->wary_until = now + WARY_SECONDS;
    }
    network->idle_seconds += now - start;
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
        await(network, &BUFFER_ITEMS(sends, struct transfer)[i], nullptr);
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
