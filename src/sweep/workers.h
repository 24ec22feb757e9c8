/* Does each task in a process of its own, so that a crash costs only that task. */
#pragma once

#include "base/error.h"

#include <stddef.h>
#include <stdint.h>

struct work {
    unsigned at_once;
    /* In the task's process, which changes nothing of its parent's but shared memory. */
    bool (*attempt)(void *context, uint32_t task, struct error *error);
    /* Back in this process. `failure` is nullptr after a success. */
    void (*conclude)(void *context, uint32_t task, const struct error *failure);
    void *context;
};

struct task_source {
    bool (*take)(void *context, uint32_t *task); /* false once there are no more */
    void *context;
};

/* False if SIGINT or SIGTERM came. It is passed on to the tasks under way, and no more start. */
bool work_through(const struct work *work, struct task_source source);

/* Zeroed memory in which this process sees what its tasks write. */
void *shared_allocate(size_t count, size_t size);
void shared_free(void *memory, size_t count, size_t size); /* takes nullptr */

/* The cores that this process may use. */
unsigned usable_cores(void);
