#include "comm/world.h"

#include <dlfcn.h>
#include <stdlib.h>

struct comm *comm_join(struct error *error)
{
    if (!getenv("PMIX_RANK") && !getenv("PMI_RANK"))
        return comm_alone();
    /* Found by the executable's run path. Global, because MPI's own plug-ins need its symbols. */
    void *module = dlopen(WARPLOOM_MPI_MODULE, RTLD_LAZY | RTLD_GLOBAL);
    __typeof__(warploom_open_mpi) *open_mpi = module ? dlsym(module, "warploom_open_mpi") : NULL;
    if (!open_mpi) {
        fault(error, "cannot load MPI: %s", dlerror());
        return NULL;
    }
    struct transport transport;
    open_mpi(&transport);
    return comm_over(&transport, GRID_DIRECT_LIMIT);
}
