/* What the exchange costs on a machine, following its real route. */
#pragma once

struct link_cost {
    double latency_seconds;
    double message_seconds; /* of a rank's own time, to send one message and receive one */
    double bytes_per_second;
};

struct link_costs {
    struct link_cost in_host;       /* the bandwidth is each rank's */
    struct link_cost between_hosts; /* the bandwidth is each host's, shared by its ranks */
    unsigned ranks_per_host;
    double start_seconds; /* to launch and join a job of more than one rank */
};

/* Shared memory as measured, and hosts of 64 cores on 100 Gb/s InfiniBand as typical. */
extern const struct link_costs TYPICAL_CLUSTER;

/* One window's exchange, when each rank sends `bytes` spread evenly over all ranks, itself
 * included, and `shared_bytes` to all. */
double exchange_seconds(const struct link_costs *links, unsigned ranks, double bytes,
                        double shared_bytes);
