#!/bin/bash
# A run that may outlast the time limit: five minutes before it, the job saves a checkpoint and goes
# back into the queue, until the run is done. The arguments are those of `warploom run`:
#
#   sbatch --ntasks 16 --time 4:00:00 requeue.sbatch TRACE --gpu h100 -o long.h5
#
# WARPLOOM names the executable, if it is not on the path.
#SBATCH --job-name=warploom
#SBATCH --signal=B:USR1@300
#SBATCH --requeue
#SBATCH --open-mode=append
set -euo pipefail

STATUS_INTERRUPTED=3

# The warning comes here rather than to the ranks, to tell it from scancel, after which the run also
# ends with a checkpoint and that status. Without --batch, scancel signals only the ranks.
was_warned=false
trap 'was_warned=true; scancel --signal=USR1 "$SLURM_JOB_ID" || true' USR1

# In the background, as a shell runs no trap while it waits for a command in the foreground.
srun --mpi="${SLURM_MPI_TYPE:-pmix}" --kill-on-bad-exit \
    "${WARPLOOM:-warploom}" run --resume --stop-after-checkpoint "$@" &
run=$!

# A trap cuts a wait short. Once the run is over, another wait gives its status.
while kill -0 "$run" 2>/dev/null; do
    wait "$run" || true
done
status=0
wait "$run" || status=$?

if $was_warned && ((status == STATUS_INTERRUPTED)); then
    echo "Back into the queue, to continue from the checkpoint."
    scontrol requeue "$SLURM_JOB_ID"
fi
exit "$status"
