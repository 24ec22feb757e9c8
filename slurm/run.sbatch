#!/bin/bash
# One run across all the tasks of a job. The arguments are those of `warploom run`:
#
#   sbatch --nodes 2 --ntasks-per-node 32 --time 1:00:00 run.sbatch TRACE --gpu sm1024 -o big.h5
#
# WARPLOOM names the executable, if it is not on the path.
#SBATCH --job-name=warploom
set -euo pipefail

exec srun --mpi="${SLURM_MPI_TYPE:-pmix}" --kill-on-bad-exit "${WARPLOOM:-warploom}" run "$@"
