/* The .tracez container. Seeds hold their lines in zstd's raw blocks, where mutations reach them.
 */
#include "support/trace_samples.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char header[] = SAMPLE_HEADER("2,1,1", "64", "6");
    fuzz_trace(header, sizeof header, data, size); /* the zero byte ends the header */
    return 0;
}
