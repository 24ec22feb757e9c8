/* The link between the SMs of a thread-block cluster. Each SM has a port of its own on it. */
#pragma once

#include "sm/hopper.h"

/* A shared address in a cluster has its block's rank above the offset. */
enum { RANK_SHIFT = 24 };

struct shared_address {
    uint32_t rank, offset;
};

/* For an address that the block in `slot` uses. A rank outside the cluster stands for its own. */
struct shared_address shared_address_of(struct sm *sm, unsigned slot, uint64_t address);

/* Sends one packet, copied on the way, to the blocks with these ranks in the cluster of the block
 * in `slot`. The caller gives its message, and any address and token. */
void peer_send(struct sm *sm, unsigned slot, uint64_t ranks, struct packet packet);
/* Answers a request, no earlier than core cycle `ready`. */
void peer_reply(struct sm *sm, const struct packet *request, uint64_t ready);

/* The core cycle at which the SM's port has sent all that it was given. */
uint64_t peer_link_free_at(const struct sm *sm);
/* Keeps a warp that has sent something from its next instruction while the port is behind. */
void peer_link_throttle(struct sm *sm, unsigned warp);
