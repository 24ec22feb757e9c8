#include "stats/limiter.h"

#include <stdio.h>

/* Above this, queues form and a resource sets the pace. Nsight Compute draws the same line. */
constexpr double SATURATED = 0.6;

enum resource busiest_resource(const double *use, enum resource first)
{
    enum resource most = first;
    for (enum resource resource = first; resource < RESOURCE_COUNT; resource++)
        if (use[resource] > use[most])
            most = resource;
    return most;
}

/* `otherwise` is for any resource but conflicted shared memory, or nullptr for the resource's own.
 */
static struct label name_resource(enum resource resource, const struct totals *totals,
                                  const double *use, const struct label *otherwise)
{
    /* Shared memory's passes hold the load-store unit, and are the more telling of the two. */
    if (resource == RESOURCE_LSU && use[RESOURCE_SHARED] > 0.75 * use[RESOURCE_LSU])
        resource = RESOURCE_SHARED;
    if (resource == RESOURCE_SHARED &&
        2 * totals->sm[SM_SHARED_BANK_CONFLICTS] >= totals->sm[SM_SHARED_PASSES])
        return (struct label){"bank_conflicts", "shared-memory bank conflicts"};
    return otherwise ? *otherwise : resource_labels[resource];
}

/* nullptr unless reads spend a third of their time queuing. */
static const struct label *long_queue(const double *means)
{
    static const struct label l2 = {"l2_queue", "queues at the L2 slices"},
                              dram = {"dram_queue", "queues at the DRAM banks"};
    /* A slice stops when its DRAM channel backs up, so the later queue is the cause. */
    if (3 * means[STAGE_L2_QUEUE] + 3 * means[STAGE_DRAM_QUEUE] <= means[STAGE_TOTAL])
        return nullptr;
    return means[STAGE_DRAM_QUEUE] > means[STAGE_DRAM] ? &dram : &l2;
}

static struct label name_longest_wait(const struct analysis *analysis)
{
    static const char *const waits[STALL_COUNT] = {
        [STALL_DEPENDENCY] = "arithmetic latency",
        [STALL_SHARED] = "shared-memory latency",
        [STALL_MEMORY] = "memory latency",
        [STALL_BARRIER] = "barriers",
        [STALL_FENCE] = "fences",
        [STALL_FETCH] = "branches and instruction fetch",
        [STALL_PIPE] = "waits for arithmetic pipes",
        [STALL_LSU] = "waits for the load-store unit",
        [STALL_REGISTER_BANKS] = "register bank conflicts",
    };
    const double *shares = analysis->slot_shares;
    enum stall longest = 0;
    for (enum stall stall = 0; stall < STALL_COUNT; stall++)
        if (shares[stall] > shares[longest])
            longest = stall;
    if (shares[longest] <= 0)
        return (struct label){"none", "nothing"};
    const struct label *queue = long_queue(analysis->stage_means);
    if (queue && (longest == STALL_MEMORY || longest == STALL_LSU))
        return *queue;
    struct label label = {.text = waits[longest] ? waits[longest] : slot_labels[longest].text};
    snprintf(label.key, sizeof label.key, "stall.%s", slot_labels[longest].text);
    return label;
}

struct label find_limiter(const struct config *config, const struct totals *totals,
                          const struct analysis *analysis)
{
    double running = 1 - ratio_of(totals->launch_cycles, totals->kernel_cycles);
    if (running < 0.5)
        return (struct label){"launch", "launch latency"};

    const double *use = analysis->use;
    double saturated = SATURATED * running;
    enum resource resource = busiest_resource(use, 0);
    if (use[resource] >= saturated)
        return name_resource(resource, totals, use, nullptr);

    double seconds = analysis->seconds;
    double dram_seconds = ratio_of(totals->dram_cycles, config->clock_core);
    if (ratio_of(totals->busiest_channel_cycles, dram_seconds * config->clock_dram) >= saturated)
        return (struct label){"hot_channel", "one busy DRAM channel"};
    if (ratio_of(totals->busiest_slice_cycles, seconds * config->clock_l2) >= saturated)
        return (struct label){"hot_slice", "one busy L2 slice"};

    /* The resources from shared memory on are an SM's own, so idle SMs hide how busy they were. */
    static const struct label idle_sms = {"idle_sms", "too few blocks to fill the SMs"};
    resource = busiest_resource(use, RESOURCE_SHARED);
    if (ratio_of(use[resource], analysis->active_share) >= SATURATED)
        return name_resource(resource, totals, use,
                             analysis->active_share < saturated ? &idle_sms : nullptr);
    return name_longest_wait(analysis);
}
