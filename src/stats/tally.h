/* Where one rank's components count what they do. Work counts toward the kernel it is tagged with.
 */
#pragma once

#include "base/memory.h"
#include "base/numbers.h"
#include "stats/record.h"

/* A kernel keeps its slot from its launch until its last write-back has reached DRAM. */
enum { LAUNCH_SLOTS = UINT16_MAX };

struct tally {
    struct kernel_record *records[LAUNCH_SLOTS];
    uint32_t errands[LAUNCH_SLOTS]; /* fills and write-backs under way */
    struct timeline timeline;
    uint64_t request_sampling;
    struct buffer requests; /* struct logged_request */
};

static inline uint64_t *tally_row(const struct tally *tally, unsigned launch, enum sheet sheet,
                                  size_t row, size_t columns)
{
    return tally->records[launch]->sheets[sheet] + row * columns;
}

#define TALLY_ROW(tally, launch, SHEET, row)                                                       \
    tally_row(tally, launch, SHEET_##SHEET, row, SHEET##_COLUMNS)

/* Whether the access with this id, and whatever it causes, goes in the request log. */
static inline bool tally_logs(const struct tally *tally, uint64_t id)
{
    return UNLIKELY(tally->request_sampling) && scramble(id) % tally->request_sampling == 0;
}

/* A request's id is its maker and that one's own count. Makers are the SMs, for their accesses
 * and their instructions, then the slices. */
enum { FIRST_INSTRUCTION_MAKER = 1 << 14, FIRST_SLICE_MAKER = 1 << 15 };

static inline uint64_t request_id(uint32_t maker, uint64_t sequence)
{
    return (uint64_t)maker << 46 | sequence;
}

/* A new row of the request log, with its kernel and stream filled in. */
static inline struct logged_request *tally_log(struct tally *tally, unsigned launch,
                                               struct logged_request row)
{
    row.kernel = tally->records[launch]->facts.row;
    row.stream = tally->records[launch]->kernel->stream;
    struct logged_request *logged = BUFFER_PUSH(&tally->requests, struct logged_request);
    *logged = row;
    return logged;
}
