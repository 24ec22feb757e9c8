#include "support/lone_tally.h"

#include <stdlib.h>

struct tally *lone_tally_new(const struct config *config)
{
    static const struct trace_kernel kernel = {.name = "lone"};
    struct tally *tally = allocate(1, sizeof *tally);
    tally->records[0] = record_new(config, &kernel, (struct trace_program){});
    timeline_init(&tally->timeline);
    return tally;
}

void lone_tally_free(struct tally *tally)
{
    record_free(tally->records[0]);
    buffer_free(&tally->requests);
    free(tally);
}
