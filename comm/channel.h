/* Messages of any size between two ranks, over a transport whose receives have a fixed capacity.
 *
 * A message that fills the capacity continues in a further, larger piece. Both ends grow the
 * capacity alike and keep it, so in the steady state each message is one piece. */
#pragma once

#include "base/memory.h"
#include "comm/transport.h"

/* One end of one direction. */
struct channel {
    unsigned peer, tag;
    size_t capacity;
    struct transfer receiving;
};

/* What a rank's channels share. */
struct network {
    struct transport *transport;
    bool is_crowded;     /* this host has more ranks than cores for them */
    double idle_seconds; /* spent waiting for peers */
    double wary_until;   /* other programs may be competing for the cores until this time */
};

struct channel channel_with(unsigned peer, unsigned tag);

/* Adds the message's transfers to `sends`. The data must stay until channel_await_sends. */
void channel_send(struct network *network, struct channel *channel, const void *data, size_t size,
                  struct buffer *sends);
void channel_await_sends(struct network *network, struct buffer *sends);

/* Together these append the next message to `inbox`, which must not be touched between them. */
void channel_expect(struct network *network, struct channel *channel, struct buffer *inbox);
void channel_await(struct network *network, struct channel *channel, struct buffer *inbox);
