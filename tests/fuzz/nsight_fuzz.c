/* An export's text, through the parser and then the matching of its kernels with themselves. */
#include <stdlib.h>

#include "compare/match.h"
#include "compare/measures.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static struct launch_list list_of(const struct nsight_export *export, size_t first)
{
    struct launch_list list = {allocate(export->launch_count, sizeof(struct launch)), 0};
    for (size_t i = first; i < export->launch_count; i++)
        list.launches[list.count++] =
            (struct launch){.name = export->launches[i].name,
                            .blocks = export->launches[i].blocks,
                            .threads_per_block = export->launches[i].threads_per_block};
    return list;
}

static void match_with_tail(const struct nsight_export *export)
{
    struct launch_list all = list_of(export, 0), tail = list_of(export, export->launch_count / 2);
    match_launches(all, tail, true);
    for (size_t i = 0; i < tail.count; i++) {
        size_t partner = tail.launches[i].partner;
        if (partner == NO_PARTNER || all.launches[partner].partner != i)
            abort();
    }
    free(all.launches);
    free(tail.launches);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct measures measures;
    list_measures(&measures);
    struct nsight_request request = {measures.metrics, measures.metric_count, DECIMAL_UNKNOWN};
    struct nsight_export export;
    struct error error;
    if (nsight_parse("fuzz.csv", (const char *)data, size, &request, &export, &error)) {
        match_with_tail(&export);
        nsight_free(&export);
    }
    return 0;
}
