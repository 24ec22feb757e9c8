#include "trace/text_writer.h"

#include "trace/text_writer_line.h"

#include <dirent.h>
#include <errno.h>
#include <inttypes.h>
#include <lzma.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { FLUSH_BYTES = 1 << 18, XZ_PRESET = 1 /* the tracer's */ };

static const char list_name[] = "kernelslist.g";

struct output {
    char *path;
    FILE *file;
    bool compresses;
    lzma_stream xz;
    struct buffer text;
};

static bool write_error(const struct output *out, struct error *error)
{
    return bad_input(error, "cannot write %s: %m", out->path);
}

static bool output_open(struct output *out, const char *folder, const char *name, bool compresses,
                        struct error *error)
{
    *out = (struct output){format_text("%s/%s", folder, name), .compresses = compresses};
    if (compresses && lzma_easy_encoder(&out->xz, XZ_PRESET, LZMA_CHECK_CRC64) != LZMA_OK)
        panic("cannot start the xz encoder");
    out->file = fopen(out->path, "w");
    return out->file || write_error(out, error);
}

static bool write_bytes(struct output *out, const void *data, size_t size, struct error *error)
{
    return !size || fwrite(data, size, 1, out->file) == 1 || write_error(out, error);
}

static bool output_flush(struct output *out, lzma_action action, struct error *error)
{
    size_t size = out->text.size;
    out->text.size = 0;
    if (!out->compresses)
        return write_bytes(out, out->text.data, size, error);
    out->xz.next_in = out->text.data;
    out->xz.avail_in = size;
    lzma_ret status = LZMA_OK;
    while (action == LZMA_FINISH ? status != LZMA_STREAM_END : out->xz.avail_in > 0) {
        uint8_t packed[BUFSIZ];
        out->xz.next_out = packed;
        out->xz.avail_out = sizeof packed;
        status = lzma_code(&out->xz, action);
        if (status != LZMA_OK && status != LZMA_STREAM_END)
            panic("the xz encoder failed with code %d", status);
        if (!write_bytes(out, packed, sizeof packed - out->xz.avail_out, error))
            return false;
    }
    return true;
}

/* Releases everything, and finishes the file if all has been `ok` so far. */
static bool output_close(struct output *out, bool ok, struct error *error)
{
    ok = ok && output_flush(out, LZMA_FINISH, error);
    if (out->file && fclose(out->file) && ok)
        ok = write_error(out, error);
    lzma_end(&out->xz);
    buffer_free(&out->text);
    free(out->path);
    return ok;
}

[[gnu::format(printf, 2, 3)]] static void print(struct output *out, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = nullptr;
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (length < 0)
        panic("out of memory");
    buffer_append(&out->text, text, (size_t)length);
    free(text);
}

static void print_triple(struct output *out, const char *key, const uint32_t *triple)
{
    print(out, "%s = %u,%u,%u\n", key, triple[0], triple[1], triple[2]);
}

static void print_header(struct output *out, const struct trace_kernel *kernel,
                         const struct line_writer *lines)
{
    print(out, "-kernel name = %s\n-kernel id = %" PRIu64 "\n", kernel->name, kernel->id);
    print(out, "-grid dim = (%u,%u,%u)\n", kernel->grid[0], kernel->grid[1], kernel->grid[2]);
    print(out, "-block dim = (%u,%u,%u)\n", kernel->block[0], kernel->block[1], kernel->block[2]);
    print(out, "-shmem = %u\n-nregs = %u\n", kernel->shared_bytes, kernel->registers);
    print(out, "-binary version = %u\n", kernel->binary_version);
    print(out, "-cuda stream id = %" PRIu64 "\n", kernel->stream);
    print(out, "-shmem base_addr = 0x%016" PRIx64 "\n", kernel->shared_base);
    print(out, "-local mem base_addr = 0x%016" PRIx64 "\n", kernel->local_base);
    print(out, "-nvbit version = none\n-accelsim tracer version = %d\n",
          lines->is_version_6 ? 6 : 5);
    print(out, "-enable lineinfo = %d\n\n#traces written by warploom\n", lines->has_source_lines);
}

static void print_block_start(struct output *out, const struct trace_kernel *kernel, uint64_t block,
                              bool has_clusters)
{
    uint32_t place[3], cluster[3], inside[3];
    for (unsigned axis = 0; axis < 3; axis++) {
        place[axis] = (uint32_t)(block % kernel->grid[axis]);
        block /= kernel->grid[axis];
        cluster[axis] = place[axis] / kernel->cluster[axis];
        inside[axis] = place[axis] % kernel->cluster[axis];
    }
    print_triple(out, "\n#BEGIN_TB\n\nthread block", place);
    if (!has_clusters)
        return;
    print_triple(out, "cluster id", cluster);
    print_triple(out, "cluster cta", inside);
    print(out, "cluster rank = %u\n",
          inside[0] + kernel->cluster[0] * (inside[1] + kernel->cluster[1] * inside[2]));
}

/* A warp's count of lines comes before them, so `counted` reads through it first. */
static bool write_warp(struct output *out, const struct line_writer *lines, uint32_t warp,
                       struct warp_cursor *counted, struct warp_cursor *cursor, struct error *error)
{
    while (counted->step != counted->end) {
        counted->step = counted->end;
        if (!cursor_next_chunk(counted, error))
            return false;
    }
    print(out, "\nwarp = %u\ninsts = %" PRIu64 "\n", warp, cursor_position(counted));
    while (cursor->step != cursor->end) {
        line_writer_step(lines, cursor, &out->text);
        if (out->text.size >= FLUSH_BYTES && !output_flush(out, LZMA_RUN, error))
            return false;
        if (cursor->step == cursor->end && !cursor_next_chunk(cursor, error))
            return false;
    }
    return true;
}

static bool write_blocks(struct output *out, struct trace *trace, uint32_t index,
                         const struct line_writer *lines, struct error *error)
{
    const struct trace_kernel *kernel = trace_kernel(trace, index);
    uint32_t warps = kernel->warps_per_block;
    struct warp_cursor *cursors = allocate(2 * (size_t)warps, sizeof *cursors);
    bool ok = true;
    for (uint64_t block = 0; ok && block < kernel->block_count; block++) {
        print_block_start(out, kernel, block, lines->is_version_6);
        ok = cursors_open_block(trace, index, block, cursors, error) &&
             cursors_open_block(trace, index, block, cursors + warps, error);
        for (uint32_t warp = 0; ok && warp < warps; warp++)
            ok = write_warp(out, lines, warp, &cursors[warps + warp], &cursors[warp], error);
        for (uint32_t i = 0; i < 2 * warps; i++)
            cursor_close(&cursors[i]);
        print(out, "\n#END_TB\n");
        ok = ok && (out->text.size < FLUSH_BYTES || output_flush(out, LZMA_RUN, error));
    }
    free(cursors);
    return ok;
}

static char *kernel_file_name(uint32_t kernel, bool compresses)
{
    return format_text("kernel-%u.traceg%s", kernel + 1, compresses ? ".xz" : "");
}

static bool write_kernel(struct trace *trace, uint32_t index, const char *folder, bool compresses,
                         struct error *error)
{
    struct trace_program program;
    if (!trace_load_kernel(trace, index, &program, error))
        return false;
    struct line_writer lines;
    line_writer_init(&lines, trace_kernel(trace, index), program);
    char *name = kernel_file_name(index, compresses);
    struct output out;
    bool ok = output_open(&out, folder, name, compresses, error);
    print_header(&out, trace_kernel(trace, index), &lines);
    ok = output_close(&out, ok && write_blocks(&out, trace, index, &lines, error), error);
    free(name);
    line_writer_free(&lines);
    trace_unload_kernel(trace, index);
    return ok;
}

static bool write_list(const struct trace *trace, const char *folder, bool compresses,
                       struct error *error)
{
    struct output out;
    bool ok = output_open(&out, folder, list_name, false, error);
    for (uint32_t i = 0; i < trace_command_count(trace); i++) {
        const struct trace_command *command = trace_command(trace, i);
        char *line = command->is_copy ? format_text("MemcpyHtoD,0x%016" PRIx64 ",%" PRIu64,
                                                    command->address, command->bytes)
                                      : kernel_file_name(command->kernel, compresses);
        print(&out, "%s\n", line);
        free(line);
    }
    return output_close(&out, ok, error);
}

static void remove_file(const char *folder, const char *name)
{
    char *path = format_text("%s/%s", folder, name);
    unlink(path);
    free(path);
}

bool trace_write_text(struct trace *trace, const char *folder, bool compresses, struct error *error)
{
    bool is_new = mkdir(folder, 0777) == 0;
    if (!is_new && errno != EEXIST)
        return bad_input(error, "cannot make the folder %s: %m", folder);
    if (!text_folder_is_free(folder, error))
        return false;
    /* With the list first, what a killed process leaves is refused, and is no shorter trace. */
    bool ok = write_list(trace, folder, compresses, error);
    uint32_t begun = 0;
    while (ok && begun < trace_kernel_count(trace))
        ok = write_kernel(trace, begun++, folder, compresses, error);
    if (ok)
        return true;
    while (begun) {
        char *name = kernel_file_name(--begun, compresses);
        remove_file(folder, name);
        free(name);
    }
    remove_file(folder, list_name);
    if (is_new)
        rmdir(folder);
    return false;
}

bool text_folder_is_free(const char *folder, struct error *error)
{
    DIR *listing = opendir(folder);
    if (!listing)
        return errno == ENOENT || bad_input(error, "cannot use %s as a folder: %m", folder);
    const struct dirent *entry = readdir(listing);
    while (entry && (!strcmp(entry->d_name, ".") || !strcmp(entry->d_name, "..")))
        entry = readdir(listing);
    bool is_empty = !entry;
    closedir(listing);
    return is_empty || bad_input(error, "%s is not empty; remove it, or name a new folder", folder);
}
