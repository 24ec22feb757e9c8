/* Takes two needless waits out of the start and end of an MPI job. */
#pragma once

/* MPI_Init, for a process whose launcher says how its job is laid out. */
void start_mpi_quickly(void);
