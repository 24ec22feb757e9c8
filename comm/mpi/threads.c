#include "comm/mpi/threads.h"

#include <glob.h>
#include <stdio.h>
#include <unistd.h>

enum { MOST_PAUSES = 500, PAUSE_MICROSECONDS = 1000 };

/* The caller is one of them. */
static unsigned runnable_threads(void)
{
    unsigned count = 0;
    glob_t found = {};
    glob("/proc/self/task/*/stat", GLOB_NOSORT, nullptr, &found);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        FILE *file = fopen(found.gl_pathv[i], "re");
        if (!file)
            continue;
        char state = 0;
        count += fscanf(file, "%*[^)]) %c", &state) == 1 && (state == 'R' || state == 'D');
        fclose(file);
    }
    globfree(&found);
    return count;
}

void let_other_threads_finish(void)
{
    /* One look could miss the work as it passes from one thread to another. */
    for (unsigned quiet_looks = 0, pauses = 0; quiet_looks < 2 && pauses < MOST_PAUSES;) {
        if (runnable_threads() <= 1) {
            quiet_looks++;
        } else {
            quiet_looks = 0;
            pauses++;
            usleep(PAUSE_MICROSECONDS);
        }
    }
}
