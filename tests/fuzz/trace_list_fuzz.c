/* Kernel lists. */
#include "support/trace_samples.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    /* Without separators no line can name a file outside the list's own folder. */
    uint8_t *text = allocate(size, 1);
    for (size_t i = 0; i < size; i++)
        text[i] = data[i] == '/' || data[i] == '\\' ? '_' : data[i];
    fuzz_trace("\n", 1, text, size);
    free(text);
    return 0;
}
