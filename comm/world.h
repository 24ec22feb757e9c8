/* The inside of a comm, for comm/ and its tests. */
#pragma once

#include "comm/channel.h"
#include "comm/comm.h"
#include "comm/grid.h"

enum { TAG_COLLECTIVE, TAG_FIRST_LANE };

struct comm {
    struct transport transport;
    struct network network;
    struct grid grid;
    struct buffer lanes; /* struct lane *: one for each exchange that has been in flight at once */
};

/* A world over an open transport, which comm_leave closes. */
struct comm *comm_over(const struct transport *transport);

void comm_free_lanes(struct comm *comm);
