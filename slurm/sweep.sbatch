#!/bin/bash
# As a task of a job array, simulates its share of a sweep. As a plain job, makes the table of what
# has finished. submit-sweep queues both. The arguments are those of `warploom sweep`:
#
#   sbatch --array 1-16 --cpus-per-task 4 sweep.sbatch TRACE... --vary l2.ways=12,24,48
#
# WARPLOOM names the executable, if it is not on the path.
#SBATCH --job-name=warploom-sweep
#SBATCH --ntasks=1
set -euo pipefail

first=${SLURM_ARRAY_TASK_MIN:-0}
if [[ -z ${SLURM_ARRAY_TASK_ID:-} ]]; then
    part=(--collect)
elif ((SLURM_ARRAY_TASK_MAX - first + 1 == SLURM_ARRAY_TASK_COUNT)); then
    part=(--share "$((SLURM_ARRAY_TASK_ID - first + 1))/$SLURM_ARRAY_TASK_COUNT")
else
    echo "sweep.sbatch: the array must be one range, such as 1-16. To redo some tasks, submit" \
        "all again: finished points are skipped." >&2
    exit 2
fi
exec "${WARPLOOM:-warploom}" sweep --jobs "${SLURM_CPUS_PER_TASK:-1}" "${part[@]}" "$@"
