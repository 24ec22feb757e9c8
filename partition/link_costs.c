#include "partition/link_costs.h"

#include "comm/grid.h"

#include <math.h>

const struct link_costs TYPICAL_CLUSTER = {
    .in_host = {.latency_seconds = 0.4e-6, .message_seconds = 0.2e-6, .bytes_per_second = 8e9},
    .between_hosts = {.latency_seconds = 1.5e-6,
                      .message_seconds = 0.4e-6,
                      .bytes_per_second = 12e9},
    .ranks_per_host = 64,
    .start_seconds = 0.08,
};

/* Rank 0 and its peers, `stride` apart and below `end`. Latencies overlap; the rest adds up. */
static double hop_seconds(const struct link_costs *links, unsigned stride, unsigned end,
                          double message_bytes)
{
    double latency = 0;
    double busy = 0;
    for (unsigned peer = stride; peer < end; peer += stride) {
        bool is_local = peer < links->ranks_per_host;
        const struct link_cost *link = is_local ? &links->in_host : &links->between_hosts;
        double sharers = is_local ? 1 : links->ranks_per_host;
        latency = fmax(latency, link->latency_seconds);
        busy += link->message_seconds + message_bytes * sharers / link->bytes_per_second;
    }
    return latency + busy;
}

double exchange_seconds(const struct link_costs *links, unsigned ranks, double bytes,
                        double shared_bytes)
{
    struct grid grid = grid_of(ranks, GRID_DIRECT_LIMIT);
    double rows = (double)ranks / grid.columns;
    return hop_seconds(links, 1, grid.columns, bytes / grid.columns + shared_bytes) +
           hop_seconds(links, grid.columns, ranks, bytes / rows + shared_bytes * grid.columns);
}
