/* The transport over standard MPI-3. A failed call ends the job, by MPI's default handler. */
#include "comm/transport.h"
#include "comm/mpi/leaks.h"
#include "comm/mpi/quick_start.h"
#include "comm/mpi/threads.h"

#include <mpi.h>

/* MPI_Request is a pointer or an int, by implementation. */
union request {
    struct transfer transfer;
    MPI_Request mpi;
};

static struct transfer start_send(struct transport *, unsigned to, unsigned tag, const void *data,
                                  size_t size)
{
    union request request = {};
    MPI_Isend(data, (int)size, MPI_BYTE, (int)to, (int)tag, MPI_COMM_WORLD, &request.mpi);
    return request.transfer;
}

static struct transfer start_receive(struct transport *, unsigned from, unsigned tag, void *data,
                                     size_t capacity)
{
    union request request = {};
    MPI_Irecv(data, (int)capacity, MPI_BYTE, (int)from, (int)tag, MPI_COMM_WORLD, &request.mpi);
    return request.transfer;
}

static bool test(struct transport *, struct transfer *transfer, size_t *size)
{
    union request request = {.transfer = *transfer};
    MPI_Status status;
    int done = 0;
    MPI_Test(&request.mpi, &done, &status);
    if (done && size) {
        int count = 0;
        MPI_Get_count(&status, MPI_BYTE, &count);
        *size = (size_t)count;
    }
    return done;
}

static void close_mpi(struct transport *)
{
    CHECK_LEAKS_NOW();
    let_other_threads_finish();
    MPI_Finalize();
}

void warploom_open_mpi(struct transport *transport)
{
    int rank = 0;
    int size = 0;
    IGNORING_LEAKS(start_mpi_quickly());
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    *transport = (struct transport){
        .rank = (unsigned)rank,
        .size = (unsigned)size,
        .send = start_send,
        .receive = start_receive,
        .test = test,
        .close = close_mpi,
    };
}
