#include "comm/mpi/quick_start.h"

#include <limits.h>
#include <mpi.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool is_on_one_host(void)
{
    const char *ranks = getenv("OMPI_COMM_WORLD_SIZE");
    const char *local_ranks = getenv("OMPI_COMM_WORLD_LOCAL_SIZE");
    if (ranks)
        return local_ranks && strcmp(ranks, local_ranks) == 0;
    const char *hosts = getenv("SLURM_STEP_NUM_NODES");
    return hosts && strcmp(hosts, "1") == 0;
}

/* mpirun turns --mca and --tune into such variables. */
static bool user_chose_transports(void)
{
    static const char *const variables[] = {
        "OMPI_MCA_pml",
        "OMPI_MCA_mtl",
        "OMPI_MCA_btl",
        "OMPI_MCA_mca_base_param_files",
        "OMPI_MCA_mca_base_param_file_prefix",
        "OMPI_MCA_mca_base_envar_file_prefix",
    };
    for (size_t i = 0; i < sizeof variables / sizeof *variables; i++)
        if (getenv(variables[i]))
            return true;
    const char *home = getenv("HOME");
    char own_settings[PATH_MAX];
    snprintf(own_settings, sizeof own_settings, "%s/.openmpi/mca-params.conf", home ? home : "");
    return access(own_settings, F_OK) == 0;
}

/* Open MPI loads the library of every fabric to look for it, and PSM's sleeps 0.2 s on loading.
 * One host needs none of them. */
static void tune_for_one_host(void)
{
    setenv("OMPI_MCA_pml", "ob1", true);
    setenv("OMPI_MCA_btl", "^ofi,openib,tcp,uct,usnic", true);
    /* Up to this size a message needs no handshake, which would triple a typical exchange. */
    setenv("OMPI_MCA_btl_vader_eager_limit", "32768", false);
    /* comm/channel.c knows better when to give up the core. */
    setenv("OMPI_MCA_mpi_yield_when_idle", "0", false);
}

/* PMIx talks to the launcher over TCP, and MPI_Finalize sends it several short messages, which
 * Nagle's algorithm holds up for 40 ms. Descriptors of other kinds refuse the option. */
static void send_short_messages_at_once(void)
{
    enum { DESCRIPTORS_AFTER_START = 64 };
    for (int descriptor = STDERR_FILENO + 1; descriptor < DESCRIPTORS_AFTER_START; descriptor++)
        setsockopt(descriptor, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
}

void start_mpi_quickly(void)
{
    if (is_on_one_host() && !user_chose_transports())
        tune_for_one_host();
    MPI_Init(nullptr, nullptr);
    send_short_messages_at_once();
}
