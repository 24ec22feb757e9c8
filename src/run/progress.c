#include "run/progress.h"

#include <inttypes.h>
#include <stdio.h>

constexpr double UPDATE_SECONDS = 0.25;

struct standing {
    uint32_t kernels, kernels_left;
    double share; /* of the warp instructions, taking a kernel's blocks as equal */
};

static struct standing standing_of(const struct dispatcher *dispatcher)
{
    const struct trace *trace = dispatcher->trace;
    struct standing standing = {};
    double all = 0, left = 0;
    for (uint32_t i = 0; i < trace_command_count(trace); i++) {
        const struct trace_command *command = trace_command(trace, i);
        if (command->is_copy || !trace_kernel_is_selected(trace, command->kernel))
            continue;
        double work = (double)trace_kernel(trace, command->kernel)->warp_instructions;
        bool is_unread = i >= dispatcher->state.next_command;
        standing.kernels++;
        standing.kernels_left += is_unread;
        all += work;
        left += is_unread ? work : 0;
    }
    const struct kernel_facts *queued = BUFFER_ITEMS(&dispatcher->queued, struct kernel_facts);
    for (size_t i = 0; i < BUFFER_COUNT(&dispatcher->queued, struct kernel_facts); i++) {
        standing.kernels_left++;
        left += (double)trace_kernel(trace, queued[i].kernel)->warp_instructions;
    }
    const struct running_kernel *running =
        BUFFER_ITEMS(&dispatcher->running, struct running_kernel);
    for (size_t i = 0; i < BUFFER_COUNT(&dispatcher->running, struct running_kernel); i++) {
        /* A resident block is half done, on average. */
        double blocks_left = (double)(running[i].block_count - running[i].next_block) +
                             (double)running[i].unfinished_blocks / 2;
        left += (double)trace_kernel(trace, running[i].kernel)->warp_instructions * blocks_left /
                (double)running[i].block_count;
    }
    standing.share = all > 0 ? 1 - left / all : 1;
    return standing;
}

void progress_start(struct progress *progress, const struct dispatcher *dispatcher, double now)
{
    *progress = (struct progress){.is_enabled = true,
                                  .started = now,
                                  .next_update = now + UPDATE_SECONDS,
                                  .first_share = standing_of(dispatcher).share};
}

void progress_update(struct progress *progress, const struct dispatcher *dispatcher, uint64_t cycle,
                     double now)
{
    if (!progress->is_enabled || now < progress->next_update)
        return;
    progress->next_update = now + UPDATE_SECONDS;
    progress->is_on_screen = true;
    struct standing standing = standing_of(dispatcher);
    fprintf(stderr, "\rkernel %u of %u, cycle %" PRIu64 ", %.0f%%",
            standing.kernels - standing.kernels_left, standing.kernels, cycle,
            100 * standing.share);
    if (standing.share > progress->first_share) {
        uint64_t left = (uint64_t)((now - progress->started) * (1 - standing.share) /
                                   (standing.share - progress->first_share));
        fprintf(stderr, ", %" PRIu64 ":%02" PRIu64 ":%02" PRIu64 " left", left / 3600,
                left / 60 % 60, left % 60);
    }
    fputs("\033[K", stderr);
}

void progress_clear(struct progress *progress)
{
    if (progress->is_on_screen)
        fputs("\r\033[K", stderr);
    progress->is_on_screen = false;
}
