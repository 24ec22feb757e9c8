/* Random GPUs and workloads, small enough that a run takes milliseconds. */
#pragma once

#include "config/settings.h"
#include "support/dice.h"

/* Any config that is accepted and has room for the workloads' blocks. */
struct settings *random_gpu(struct dice *dice);
/* Returns the trace's name, which the caller frees. Its files go in the working directory, and only
 * if `writes_files`: the rolls are the same either way. */
char *random_workload(struct dice *dice, bool writes_files);
