/* Open MPI 4 leaves an event of MPI_Init to its own threads, and MPI_Finalize frees what they use
 * without waiting for them. On a busy host that crashes a job which ends at once. */
#pragma once

/* Waits until all other threads sleep, but not for long: some MPI libraries poll without end. */
void let_other_threads_finish(void);
