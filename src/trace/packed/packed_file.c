#include "trace/packed/packed_file.h"

#include "trace/bounds.h"
#include "trace/file.h"

#include <endian.h>
#include <errno.h>
#include <unistd.h>

enum { FORMAT_VERSION = 1, DIRECTORY_ZSTD_LEVEL = 9, COPY_BYTES = 1 << 20 };
enum { COMMAND_LAUNCH, COMMAND_COPY };

/* As in PNG's, these bytes do not survive a transfer in text mode. */
#define MAGIC "\x89WLT\r\n\x1a\n"

/* Little-endian. The directory is one frame, which ends the file. */
struct preamble {
    char magic[8];
    uint64_t version, directory_offset;
};

bool is_packed_file(const char *path)
{
    struct error ignored;
    uint64_t size = 0;
    int file = file_open(path, &size, &ignored);
    if (file < 0)
        return false;
    char start[4];
    bool is_packed = file_read(file, 0, start, sizeof start) && !memcmp(start, MAGIC, sizeof start);
    close(file);
    return is_packed;
}

/* Parts lie one after another from `*offset`. */
static bool read_launch(struct trace *trace, struct unpacker *in, uint64_t *offset, uint64_t end)
{
    struct kernel_entry *entry = catalog_add_kernel(trace);
    if (!kernel_header_decode(&entry->header, in))
        return false;
    entry->digest = take_number(in);
    entry->first_part = (uint32_t)BUFFER_COUNT(&trace->parts, struct part);
    entry->part_count = (uint32_t)take_count(in);
    for (uint32_t i = 0; i < entry->part_count; i++) {
        struct part *part = BUFFER_PUSH(&trace->parts, struct part);
        *part = (struct part){.offset = *offset};
        part->summary_offset = part->offset + take_at_most(in, end - part->offset);
        *offset = part->end_offset =
            part->summary_offset + take_at_most(in, end - part->summary_offset);
    }
    return !in->failed;
}

/* Each command is a run of bytes, so a later release can add fields at its end. */
static bool read_directory(struct trace *trace, const struct buffer *content, uint64_t end)
{
    struct unpacker in = unpack(content);
    uint64_t offset = sizeof(struct preamble);
    while (bytes_left(&in) && trace_command_count(trace) < MAX_COMMANDS) {
        struct unpacker command = take_bytes(&in);
        if (take_at_most(&command, COMMAND_COPY) == COMMAND_COPY) {
            uint64_t address = take_number(&command);
            catalog_add_copy(trace, address, take_at_most(&command, UINT64_MAX - address));
        } else if (!read_launch(trace, &command, &offset, end)) {
            return false;
        }
        if (command.failed)
            return false;
    }
    return !bytes_left(&in) && offset == end;
}

bool packed_file_read(struct trace *trace, const char *path, struct error *error)
{
    uint64_t size = 0;
    int file = file_open(path, &size, error);
    if (file < 0)
        return false;
    trace->store = store_from_file(file, size, path);
    catalog_add_input(trace, path);
    struct preamble preamble;
    if (!file_read(file, 0, &preamble, sizeof preamble))
        return file_read_error(error, path, size);
    uint64_t version = le64toh(preamble.version), start = le64toh(preamble.directory_offset);
    if (memcmp(preamble.magic, MAGIC, sizeof preamble.magic) != 0 || !version ||
        start < sizeof preamble)
        return store_damaged(trace->store, 0, error);
    if (version > FORMAT_VERSION)
        return bad_input(error,
                         "%s: the packed trace has format version %llu, and this warploom reads up "
                         "to %d; use a newer one",
                         path, (unsigned long long)version, FORMAT_VERSION);
    if (start > size)
        return store_damaged(trace->store, size, error);
    uint64_t end = start;
    const struct buffer *content = store_read(trace->store, 0, &end, error);
    return content && ((end == size && read_directory(trace, content, start)) ||
                       store_damaged(trace->store, start, error));
}

static void encode_command(const struct trace *trace, const struct trace_command *command,
                           struct buffer *out)
{
    put_number(out, command->is_copy ? COMMAND_COPY : COMMAND_LAUNCH);
    if (command->is_copy) {
        put_number(out, command->address);
        put_number(out, command->bytes);
        return;
    }
    const struct kernel_entry *entry = catalog_kernel(trace, command->kernel);
    kernel_header_encode(&entry->header, out);
    put_number(out, entry->digest);
    put_number(out, entry->part_count);
    for (uint32_t i = 0; i < entry->part_count; i++) {
        const struct part *part = catalog_part(trace, entry->first_part + i);
        put_number(out, part->summary_offset - part->offset);
        put_number(out, part->end_offset - part->summary_offset);
    }
}

struct output {
    int file;
    const char *path;
    uint64_t offset;
    struct buffer pending;
    struct error *error;
};

static bool flush(struct output *output)
{
    if (!file_write(output->file, output->offset, output->pending.data, output->pending.size))
        return bad_input(output->error, "cannot write %s: %s", output->path, strerror(errno));
    output->offset += output->pending.size;
    output->pending.size = 0;
    return true;
}

/* Frame by frame, so that damage in a packed input is found and not handed on. */
static bool copy_part(struct output *output, struct store *store, const struct part *part)
{
    uint64_t offset = part->offset;
    while (offset < part->end_offset) {
        const struct buffer *frame = store_read_frame(store, part->volume, &offset, output->error);
        if (!frame)
            return false;
        buffer_append(&output->pending, frame->data, frame->size);
        if (output->pending.size >= COPY_BYTES && !flush(output))
            return false;
    }
    return offset == part->end_offset || store_damaged(store, part->offset, output->error);
}

static bool write_directory(struct output *output, const struct trace *trace)
{
    struct buffer directory = {}, command = {};
    for (uint32_t i = 0; i < trace_command_count(trace); i++) {
        command.size = 0;
        encode_command(trace, trace_command(trace, i), &command);
        put_bytes(&directory, command.data, command.size);
    }
    bool fits = directory.size <= UINT32_MAX;
    if (fits)
        frame_append(&output->pending, &directory, nullptr, DIRECTORY_ZSTD_LEVEL);
    buffer_free(&command);
    buffer_free(&directory);
    return fits ? flush(output)
                : bad_input(output->error, "%s: the kernels' names exceed 4 GiB", output->path);
}

bool trace_save(const struct trace *trace, int file, const char *path, struct error *error)
{
    struct output output = {file, path, sizeof(struct preamble), .error = error};
    bool ok = true;
    for (uint32_t kernel = 0; kernel < trace_kernel_count(trace); kernel++) {
        const struct kernel_entry *entry = catalog_kernel(trace, kernel);
        for (uint32_t i = 0; ok && i < entry->part_count; i++)
            ok = copy_part(&output, trace->store, catalog_part(trace, entry->first_part + i));
    }
    struct preamble preamble = {.version = htole64(FORMAT_VERSION),
                                .directory_offset = htole64(output.offset + output.pending.size)};
    memcpy(preamble.magic, MAGIC, sizeof preamble.magic);
    if ((ok = ok && write_directory(&output, trace))) {
        output.offset = 0;
        buffer_append(&output.pending, &preamble, sizeof preamble);
        ok = flush(&output);
    }
    buffer_free(&output.pending);
    return ok;
}
