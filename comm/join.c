/* Finds out from the environment what started this process, and joins its job. */
#include "comm/world.h"

#include <dlfcn.h>
#include <limits.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char ALONE[] = "WARPLOOM_ALONE";

struct launch {
    unsigned long tasks; /* 0 if the launcher does not say */
    unsigned long task;
    bool offers_mpi;
};

static unsigned long number_in(const char *variable)
{
    const char *text = getenv(variable);
    return text ? strtoul(text, nullptr, 10) : 0;
}

/* mpirun may itself run inside a Slurm step, so the innermost launcher comes first. */
static struct launch find_launch(void)
{
    if (number_in(ALONE))
        return (struct launch){.tasks = 1};
    if (getenv("OMPI_COMM_WORLD_SIZE"))
        return (struct launch){number_in("OMPI_COMM_WORLD_SIZE"), number_in("OMPI_COMM_WORLD_RANK"),
                               true};
    if (getenv("PMI_SIZE")) /* Hydra, or srun --mpi=pmi2 */
        return (struct launch){number_in("PMI_SIZE"), number_in("PMI_RANK"), true};
    if (getenv("PMIX_RANK"))
        return (struct launch){number_in("SLURM_STEP_NUM_TASKS"), number_in("PMIX_RANK"), true};
    /* A batch script has SLURM_NTASKS too, but only what srun starts has a step. */
    if (getenv("SLURM_STEP_NUM_TASKS"))
        return (struct launch){number_in("SLURM_STEP_NUM_TASKS"), number_in("SLURM_PROCID"), false};
    return (struct launch){.tasks = 1};
}

static bool open_transport(struct launch launch, struct transport *transport, struct error *error)
{
    if (!launch.offers_mpi)
        return bad_input(error,
                         "srun started %lu tasks without MPI, so each would do the whole job; use "
                         "'srun --mpi=pmix' or mpirun, or set %s=1 if they are separate jobs",
                         launch.tasks, ALONE);
    /* Found by the executable's run path. Global, because MPI's own plug-ins need its symbols. */
    void *module = dlopen(WARPLOOM_MPI_MODULE, RTLD_LAZY | RTLD_GLOBAL);
    typeof(warploom_open_mpi) *open_mpi = module ? dlsym(module, "warploom_open_mpi") : nullptr;
    if (!open_mpi)
        return fault(error, "cannot load MPI: %s", dlerror());
    open_mpi(transport);
    if (transport->size > 1 || launch.tasks == 0)
        return true;
    transport->close(transport);
    return bad_input(error,
                     "%lu tasks were started, but MPI sees each one alone; use the launcher of the "
                     "MPI library that warploom was built with",
                     launch.tasks);
}

/* A rank may be bound to one core, so count the cores of all this host's ranks together. */
static bool host_is_crowded(struct comm *comm)
{
    struct seat {
        cpu_set_t cores;
        char host[HOST_NAME_MAX + 1];
    } mine = {};
    sched_getaffinity(0, sizeof mine.cores, &mine.cores);
    gethostname(mine.host, sizeof mine.host);
    struct buffer seats = {};
    comm_gather_all(comm, &(struct buffer){.data = (uint8_t *)&mine, .size = sizeof mine}, &seats,
                    nullptr);
    int neighbours = 0;
    for (unsigned rank = 0; rank < comm_size(comm); rank++) {
        const struct seat *seat = &BUFFER_ITEMS(&seats, struct seat)[rank];
        if (strcmp(seat->host, mine.host) == 0) {
            neighbours++;
            CPU_OR(&mine.cores, &mine.cores, &seat->cores);
        }
    }
    buffer_free(&seats);
    return neighbours > CPU_COUNT(&mine.cores);
}

/* Without MPI the tasks cannot agree on who reports, and a launcher may end them all as soon as one
 * fails. So the others leave the first task time to speak. One that outlives the wait speaks too if
 * the fault may be its host's alone; a wrong launch is the same for all. */
static void give_way_to_first_task(struct error *error)
{
    enum { SECONDS = 3 };
    sleep(SECONDS);
    if (error->status == STATUS_BAD_INPUT)
        error->message[0] = '\0';
}

struct comm *comm_join(struct error *error)
{
    struct launch launch = find_launch();
    if (launch.tasks == 1)
        return comm_alone();
    struct transport transport;
    if (!open_transport(launch, &transport, error)) {
        if (launch.task != 0)
            give_way_to_first_task(error);
        return nullptr;
    }
    /* A process that this rank starts inherits the launcher's variables, but is no rank. */
    setenv(ALONE, "1", true);
    struct comm *comm = comm_over(&transport);
    comm->network.is_crowded = true; /* the safe guess, while asking */
    comm->network.is_crowded = host_is_crowded(comm);
    return comm;
}
