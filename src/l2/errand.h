/* What a slice asks of its DRAM channel or of a far slice, and the requests that wait for it. */
#pragma once

#include "l2/slice.h"

struct lookup_times {
    uint32_t arrived, looked_up; /* low bits of core cycles */
};

/* A request that has been looked up. */
struct held_request {
    struct packet packet;
    struct lookup_times times;
};

constexpr uint32_t NO_LINE = UINT32_MAX;

struct errand {
    uint64_t address;
    uint64_t parent; /* the id of the request that caused it */
    uint64_t sent;   /* L2 cycle */
    uint64_t dram_arrival;
    uint32_t line; /* to fill, or NO_LINE */
    uint32_t held; /* the request to answer instead, or NO_ITEM */
    uint32_t pc;
    uint16_t launch, sm;
    uint8_t warp, space, sectors;
    bool is_write;
    bool is_under_way;
};

/* An errand that has come back, with its times in low bits of core cycles. */
struct finished_errand {
    struct errand errand;
    uint32_t sent, queue_end, queue_cycles, dram_cycles;
    uint8_t far_outcome; /* OUTCOME_none from DRAM */
};

/* What an errand is to do. The rest of it comes from the request that causes it. */
struct task {
    uint64_t address;
    uint32_t line, held;
    uint8_t sectors;
    bool is_write;
};

void errand_to_dram(struct slice *slice, const struct task *task, uint64_t channel_address,
                    const struct packet *cause, uint64_t now);
/* Passes `cause` on, for the task's sectors, of which an SM asked for `wanted`. */
void errand_to_far_slice(struct slice *slice, const struct task *task, uint32_t home,
                         uint8_t wanted, const struct packet *cause, uint64_t now);

/* Brings into the host's cache what the errands that come back before `end` will need. */
void errands_foresee(const struct slice *slice, uint64_t end);
/* Takes an errand that has come back by `now`, if there is one. */
bool errand_take_finished(struct slice *slice, uint64_t now, struct finished_errand *finished);

/* Holds up lookups while more waits at a port than its queue takes. Times are network cycles. */
static inline void slice_limit_backlog(struct slice *slice, uint64_t now, uint64_t backlog)
{
    const struct slice_spec *spec = slice->spec;
    if (backlog > spec->reply_queue)
        slice->state.free_at = max_of(
            slice->state.free_at, now + edge_after(spec->from_noc, backlog - spec->reply_queue));
}

/* Sends a request or reply to a slice in another part. */
void slice_send_far(struct slice *slice, struct packet *packet, bool has_data, uint64_t now,
                    uint64_t delay);
