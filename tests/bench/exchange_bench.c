/* Times the window exchange, which is where TYPICAL_CLUSTER's figures for one host come from.
 *
 *     mpirun -np 2 build/tests/exchange_bench
 */
#include "base/numbers.h"
#include "comm/clock.h"
#include "comm/comm.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BATCHES = 20, WINDOWS_IN_BATCH = 200 };

/* The best batch, so that other load on the machine does not count. */
static double seconds_per_window(struct comm *comm, struct exchange *exchange, size_t bytes)
{
    double best = INFINITY;
    for (unsigned batch = 0; batch < BATCHES; batch++) {
        double start = comm_clock();
        for (unsigned window = 0; window < WINDOWS_IN_BATCH; window++) {
            for (unsigned rank = 0; bytes && rank < comm_size(comm); rank++)
                if (rank != comm_rank(comm))
                    memset(buffer_extend(&exchange->to_rank[rank], bytes), (int)window, bytes);
            comm_exchange_start(comm, exchange);
            comm_exchange_finish(comm, exchange);
        }
        best = fmin(best, (comm_clock() - start) / WINDOWS_IN_BATCH);
    }
    return best;
}

int main(void)
{
    static const size_t sizes[] = {0, 64, 256, 1024, 2048, 4096, 8192, 16384, 65536, 262144};
    struct error error;
    struct comm *comm = comm_join(&error);
    if (!comm)
        panic("%s", error.message);
    struct exchange exchange = {.to_rank = allocate(comm_size(comm), sizeof(struct buffer))};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        double seconds = seconds_per_window(comm, &exchange, sizes[i]);
        if (comm_rank(comm) == 0)
            printf("%7zu bytes to each peer: %8.2f us\n", sizes[i], seconds * 1e6);
    }
    comm_exchange_free(comm, &exchange);
    comm_leave(comm);
    return 0;
}
