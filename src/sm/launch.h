/* A kernel made ready for one GPU: each static instruction with its timing worked out. */
#pragma once

#include "sm/register_banks.h"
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
 */
enum { ROW_NONE, ROW_DISCARD, SCOREBOARD_ROWS = REGISTER_NAMES + ROW_DISCARD };

/* What comes before a step can issue: its piece of code may have to be fetched, or it is the marker
 * of a polling loop and is passed over. */
enum prelude { PRELUDE_NONE, PRELUDE_FETCH, PRELUDE_MARKER };

struct decoded {
    uint16_t awaited[MAX_SOURCES + 1]; /* rows of its sources, and of its destination */
    uint16_t result;
    uint8_t pipe;
    bool is_plain; /* nothing to do but take the pipe and set the result's time */
    /* Added to the stamp of the issue. */
    uint32_t result_delay, pipe_delay, next_delay;
    uint32_t index; /* in the program */
    bank_loads bank_loads;
    uint8_t prelude;
};

struct launch {
    uint16_t slot;
    uint32_t kernel_index;
    const struct trace_kernel *kernel;
    const struct trace_instruction *instructions;
    struct decoded *code;
    uint64_t *instruction_counters;
};

/* The record has the kernel and its program. */
struct launch *launch_new(const struct config *config, struct kernel_record *record, uint16_t slot);
void launch_free(struct launch *launch);

/* Works out the record's whole-GPU sheet from its counts by instruction. */
void launch_count_work(const struct launch *launch, struct kernel_record *record);
