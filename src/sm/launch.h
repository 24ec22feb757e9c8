/* A kernel made ready for one GPU: each static instruction with its timing worked out. */
#pragma once

#include "sm/register_banks.h"
#include "sm/scheduler.h"
#include "sm/stamp.h"
#include "stats/record.h"

enum pipe {
#define X(name) PIPE_##name,
    PIPES(X)
#undef X
        PIPE_SHARED_MEMORY,
    PIPE_L1,
    PIPE_COUNT
};

/* Rows of the scoreboard. The first is always ready, and the second takes results that go nowhere.
 * The registers that a kernel uses follow. */
enum { ROW_NONE, ROW_DISCARD, FIRST_REGISTER_ROW };

/* A row has a stamp for each warp, and padding that spreads rows over the sets of the host's cache.
 */
enum { ROW_STAMPS = MAX_WARPS + 8 };

/* What comes before a step can issue: its piece of code may have to be fetched, or it is the marker
 * of a polling loop and is passed over. */
enum prelude { PRELUDE_NONE, PRELUDE_FETCH, PRELUDE_MARKER };

/* Rows that an instruction waits for: its sources and its destination. Few have more than four. */
enum { MOST_AWAITED = MAX_SOURCES + 1, USUAL_AWAITED = 4 };

/* One cache line of the host. */
struct decoded {
    uint16_t awaited[MOST_AWAITED]; /* distinct rows, then ROW_NONE; each times ROW_STAMPS */
    uint16_t result;
    uint8_t pipe;
    bool is_plain; /* nothing to do but take the pipe and set the result's time */
    /* Added to the stamp of the issue. */
    uint32_t result_delay, pipe_delay, next_delay;
    uint32_t index; /* in the program */
    bank_loads bank_loads;
    uint64_t *counters; /* its row of the kernel's sheet */
    const struct trace_instruction *traced;
    uint8_t prelude;
};

struct launch {
    uint16_t slot, scoreboard_rows;
    uint32_t kernel_index;
    const struct trace_kernel *kernel;
    struct decoded *code;
};

/* The record has the kernel and its program. */
struct launch *launch_new(const struct config *config, struct kernel_record *record, uint16_t slot);
void launch_free(struct launch *launch);

/* Works out the record's whole-GPU sheet from its counts by instruction. */
void launch_count_work(const struct launch *launch, struct kernel_record *record);
