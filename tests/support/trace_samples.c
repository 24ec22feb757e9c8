#include "support/trace_samples.h"

#include "base/numbers.h"
#include "comm/comm.h"
#include "support/testing.h"
#include "trace/cursor.h"
#include "trace/file.h"

#include <fcntl.h>
#include <inttypes.h>
#include <lzma.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#include <zstd.h>

enum { MOST_LISTED_BLOCKS = 4096, MOST_LISTED_BYTES = 64 << 20 };

/* The text stays terminated, though the terminator is not counted. */
void append_text(struct buffer *text, const char *format, ...)
{
    enum { ROOM = 1024 };
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(buffer_extend(text, ROOM), ROOM, format, arguments);
    va_end(arguments);
    assert_in_range(length, 0, ROOM - 1);
    text->size -= ROOM - (size_t)length;
}

void write_bytes(const char *path, const void *data, size_t size)
{
    unlink(path); /* ext4 flushes a file that is truncated and written again */
    int file = creat(path, 0644);
    assert_true(file >= 0 && file_write(file, 0, data, size));
    close(file);
}

void write_text(const char *path, const char *text)
{
    write_bytes(path, text, strlen(text));
}

struct buffer read_bytes(const char *path)
{
    struct error error;
    struct buffer bytes = {};
    uint64_t size = 0;
    int file = file_open(path, &size, &error);
    assert_true(file >= 0 && file_read(file, 0, buffer_extend(&bytes, size), size));
    close(file);
    return bytes;
}

void write_xz(const char *path, const char *text, size_t block_bytes)
{
    size_t size = strlen(text), room = size + 128 * (size / block_bytes + 2);
    uint8_t *packed = allocate(room, 1);
    lzma_stream stream = LZMA_STREAM_INIT;
    assert_int_equal(lzma_easy_encoder(&stream, 0, LZMA_CHECK_CRC64), LZMA_OK);
    stream.next_in = (const uint8_t *)text;
    stream.next_out = packed;
    stream.avail_out = room;
    while (stream.total_in < size) {
        stream.avail_in = min_of(block_bytes, size - stream.total_in);
        assert_int_equal(lzma_code(&stream, LZMA_FULL_FLUSH), LZMA_STREAM_END);
    }
    assert_int_equal(lzma_code(&stream, LZMA_FINISH), LZMA_STREAM_END);
    write_bytes(path, packed, stream.total_out);
    lzma_end(&stream);
    free(packed);
}

static void append_word(struct buffer *out, uint64_t value)
{
    for (unsigned byte = 0; byte < 4; byte++)
        *BUFFER_PUSH(out, uint8_t) = (uint8_t)(value >> 8 * byte);
}

static const char dictionary[] = "0000 ffffffff 1 R1 MOV 0 0 0 0 NoVal\n0010 ffffffff 0 EXIT 0 0";

static void append_warp(struct buffer *file, struct buffer *index, const char *lines)
{
    uint32_t count = 0;
    for (const char *next = lines; (next = strchr(next, '\n')); next++)
        count++;
    const uint64_t entry[] = {count, divide_up(count, 2), file->size, 0};
    for (unsigned word = 0; word < COUNT_OF(entry); word++)
        append_word(index, entry[word]);
    append_word(file, entry[0]);
    append_word(file, entry[1]);
    ZSTD_CCtx *zstd = ZSTD_createCCtx();
    for (uint32_t done = 0; done < count; done += 2) {
        const char *end = strchr(lines, '\n');
        if (done + 1 < count)
            end = strchr(end + 1, '\n');
        uint8_t frame[1024];
        size_t size =
            ZSTD_compress_usingDict(zstd, frame, sizeof frame, lines, (size_t)(end - lines),
                                    dictionary, sizeof dictionary, 3);
        assert_false(ZSTD_isError(size));
        append_word(index, min_of(count - done, 2));
        append_word(file, size);
        buffer_append(file, frame, size);
        lines = end + 1;
    }
    ZSTD_freeCCtx(zstd);
}

void write_tracez(const char *path, const char *header, const char *const *warps,
                  uint32_t block_count, uint32_t warps_per_block)
{
    struct buffer file = {}, index = {};
    append_text(&file, "%s\n#traces format = PC mask and the rest\n\n%c", header, 0);
    append_word(&file, sizeof dictionary);
    append_word(&file, 2);
    buffer_append(&file, dictionary, sizeof dictionary);
    append_word(&index, block_count);
    for (uint32_t block = 0; block < block_count; block++) {
        const uint32_t entry[11] = {[0] = block, [3] = block, [10] = warps_per_block};
        for (unsigned word = 0; word < COUNT_OF(entry); word++)
            append_word(&index, entry[word]);
        for (uint32_t warp = 0; warp < warps_per_block; warp++)
            append_warp(&file, &index, *warps++);
    }
    append_word(&index, file.size);
    append_word(&index, 0);
    buffer_append(&file, index.data, index.size);
    write_bytes(path, file.data, file.size);
    buffer_free(&file);
    buffer_free(&index);
}

void write_packed(const char *path, const char *trace_name)
{
    struct error error = {};
    struct comm *comm = comm_alone();
    struct trace *trace = trace_open_to_save(trace_name, nullptr, comm, &error);
    int file = creat(path, 0644);
    if (!trace || !trace_save(trace, file, path, &error))
        fail_msg("%s", error.message);
    close(file);
    trace_close(trace);
    comm_leave(comm);
}

struct trace *try_trace(const char *name, struct trace_options options, struct error *error)
{
    if (!options.scratch_folder)
        options.scratch_folder = ".";
    struct comm *comm = comm_alone();
    struct trace *trace = trace_open(name, &options, comm, error);
    comm_leave(comm);
    return trace;
}

static void list_operands(struct buffer *text, struct warp_cursor *cursor,
                          const struct trace_instruction *instruction, uint32_t mask)
{
    enum operand_stream stream = operand_stream_of(instruction);
    if (instruction->has_addresses) {
        struct lane_addresses lanes = cursor_addresses(cursor, stream, mask);
        for (uint64_t lane = 0; lane < count_bits(mask); lane++)
            append_text(text, "%s%" PRIx64, lane ? "," : " @",
                        lanes.base + (lanes.offsets ? (uint64_t)lanes.offsets[lane]
                                                    : lane * (uint64_t)lanes.stride));
    }
    if (instruction->has_transfer) {
        struct bulk_transfer bulk = cursor_transfer(cursor);
        append_text(text, " %u bytes to %" PRIx64 " in %x", bulk.bytes, bulk.mbarrier,
                    bulk.multicast);
        for (size_t run = 0; run < bulk.run_count; run++)
            append_text(text, " %" PRIx64 "+%" PRId64, bulk.base + (uint64_t)bulk.runs[2 * run],
                        bulk.runs[2 * run + 1]);
    }
    if (instruction->has_value)
        append_text(text, " =%" PRIx64, cursor_value(cursor, stream));
}

static bool list_block(struct buffer *text, struct trace *trace, uint32_t kernel, uint64_t block,
                       struct trace_program program, struct error *error)
{
    struct warp_cursor cursors[32];
    bool ok = cursors_open_block(trace, kernel, block, cursors, error);
    for (uint32_t warp = 0; warp < trace_kernel(trace, kernel)->warps_per_block; warp++) {
        struct warp_cursor *cursor = &cursors[warp];
        while (ok && cursor->step != cursor->end && text->size < MOST_LISTED_BYTES) {
            struct trace_step step = *cursor->step;
            assert_true(step.instruction < program.count);
            const struct trace_instruction *instruction = &program.instructions[step.instruction];
            append_text(text, "%" PRIu64 ".%u %04x %08x %s", block, warp, instruction->pc,
                        step.mask, instruction->opcode);
            if (step.mask)
                list_operands(text, cursor, instruction, step.mask);
            append_text(text, "\n");
            ok = ++cursor->step != cursor->end || cursor_next_chunk(cursor, error);
        }
        cursor_close(cursor);
    }
    return ok;
}

char *try_listing(const char *name, struct error *error)
{
    struct trace *trace = try_trace(name, (struct trace_options){}, error);
    struct buffer text = {};
    append_text(&text, "%s", "");
    bool ok = trace != nullptr;
    for (uint32_t kernel = 0; ok && kernel < trace_kernel_count(trace); kernel++) {
        struct trace_program program;
        ok = trace_load_kernel(trace, kernel, &program, error);
        uint64_t end = min_of(trace_kernel(trace, kernel)->block_count, MOST_LISTED_BLOCKS);
        for (uint64_t block = 0; ok && block < end; block++)
            ok = list_block(&text, trace, kernel, block, program, error);
    }
    trace_close(trace);
    if (!ok)
        buffer_free(&text);
    return (char *)text.data;
}

char *listing(const char *name)
{
    struct error error = {};
    char *text = try_listing(name, &error);
    if (!text)
        fail_msg("%s", error.message);
    return text;
}

uint64_t identity_of(const char *name)
{
    struct error error = {};
    struct trace *trace = try_trace(name, (struct trace_options){}, &error);
    if (!trace)
        fail_msg("%s", error.message);
    uint64_t identity = trace_identity(trace);
    trace_close(trace);
    return identity;
}

void assert_trace_refused(const char *name, const char *part)
{
    struct error error = {};
    char *text = try_listing(name, &error);
    bool was_read = text != nullptr;
    free(text);
    if (was_read)
        fail_msg("%s was read, and not refused with '%s'", name, part);
    assert_int_equal(error.status, STATUS_BAD_INPUT);
    assert_contains(error.message, part);
}

void fuzz_trace(const void *start, size_t start_size, const void *data, size_t size)
{
    int file = memfd_create("trace", 0);
    if (file < 0 || !file_write(file, 0, start, start_size) ||
        !file_write(file, start_size, data, size))
        abort();
    char *path = format_text("/proc/self/fd/%d", file);
    struct error error = {};
    char *text = try_listing(path, &error);
    if (!text && (error.status != STATUS_BAD_INPUT || !strstr(error.message, "/proc/self/fd/")))
        abort();
    free(text);
    free(path);
    close(file);
}
