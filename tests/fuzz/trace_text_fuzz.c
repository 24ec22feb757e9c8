/* Grouped and raw kernel files. */
#include "support/trace_samples.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char start[] = "-kernel name = fuzzed\n"; /* or it might be taken for a list */
    fuzz_trace(start, sizeof start - 1, data, size);
    return 0;
}
