/* Packed traces. Frames are made here, as checksums would keep every mutation from the decoders. */
#include "support/trace_samples.h"
#include "trace/packed/store.h"
#include "trace/packed/varint.h"

#include <endian.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* The input is a run of frames' contents, each after its length. The last is the directory. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct unpacker in = {data, data + size, false};
    struct buffer frames = {}, content = {};
    struct {
        [[gnu::nonstring]] char magic[8];
        uint64_t version, directory_offset;
    } preamble = {"\x89WLT\r\n\x1a\n", htole64(1), 0};
    while (bytes_left(&in) && !in.failed) {
        struct unpacker bytes = take_bytes(&in);
        content.size = 0;
        buffer_append(&content, bytes.next, bytes_left(&bytes));
        preamble.directory_offset = htole64(sizeof preamble + frames.size);
        frame_append(&frames, &content, nullptr, 0);
    }
    fuzz_trace(&preamble, sizeof preamble, frames.data, frames.size);
    buffer_free(&frames);
    buffer_free(&content);
    return 0;
}
