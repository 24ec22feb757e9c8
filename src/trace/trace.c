#include "trace/trace.h"

#include "trace/import.h"
#include "trace/packed/loaded_kernel.h"
#include "trace/packed/packed_file.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

/* Sharing pieces does most of the work. Higher levels are far slower on scattered addresses. */
enum { SAVED_ZSTD_LEVEL = 1 };

static struct trace *open_trace(const char *name, const struct trace_options *given, int zstd_level,
                                struct comm *comm, struct error *error)
{
    struct trace_options options = given ? *given : (struct trace_options){};
    if (!options.scratch_folder)
        options.scratch_folder = getenv("TMPDIR") ? getenv("TMPDIR") : P_tmpdir;

    /* One rank decides, so that all take the same path even if some cannot see the file. */
    struct buffer kind = {};
    *BUFFER_PUSH(&kind, bool) = !is_workload_name(name) && is_packed_file(name);
    comm_broadcast(comm, 0, &kind);
    bool is_packed = *kind.data, ok = false;
    buffer_free(&kind);

    struct trace *trace = allocate(1, sizeof *trace);
    if (is_packed) {
        ok = packed_file_read(trace, name, error) && catalog_select(trace, name, &options, error);
        ok = comm_agree(comm, ok, 0, error);
    } else {
        trace->store = store_create(options.scratch_folder, zstd_level, comm);
        ok = trace_import(trace, name, &options, comm, error);
    }
    if (ok)
        return trace;
    trace_close(trace);
    return nullptr;
}

struct trace *trace_open(const char *name, const struct trace_options *options, struct comm *comm,
                         struct error *error)
{
    return open_trace(name, options, 0, comm, error);
}

struct trace *trace_open_to_save(const char *name, const struct trace_options *options,
                                 struct comm *comm, struct error *error)
{
    return open_trace(name, options, SAVED_ZSTD_LEVEL, comm, error);
}

void trace_close(struct trace *trace)
{
    if (!trace)
        return;
    for (uint32_t kernel = 0; kernel < trace_kernel_count(trace); kernel++) {
        kernel_unload(catalog_kernel(trace, kernel)->loaded);
        free((char *)trace_kernel(trace, kernel)->name);
    }
    store_close(trace->store);
    buffer_free(&trace->commands);
    buffer_free(&trace->kernels);
    buffer_free(&trace->parts);
    buffer_free(&trace->inputs);
    free(trace);
}

uint32_t trace_command_count(const struct trace *trace)
{
    return (uint32_t)BUFFER_COUNT(&trace->commands, struct trace_command);
}

const struct trace_command *trace_command(const struct trace *trace, uint32_t index)
{
    return &BUFFER_ITEMS(&trace->commands, struct trace_command)[index];
}

uint32_t trace_kernel_count(const struct trace *trace)
{
    return (uint32_t)BUFFER_COUNT(&trace->kernels, struct kernel_entry);
}

const struct trace_kernel *trace_kernel(const struct trace *trace, uint32_t kernel)
{
    return &catalog_kernel(trace, kernel)->header;
}

bool trace_kernel_is_selected(const struct trace *trace, uint32_t kernel)
{
    return catalog_kernel(trace, kernel)->is_selected;
}

uint64_t trace_identity(const struct trace *trace)
{
    struct buffer content = {};
    uint64_t identity = 0;
    for (uint32_t i = 0; i < trace_command_count(trace); i++) {
        const struct trace_command *command = trace_command(trace, i);
        content.size = 0;
        put_number(&content, command->address);
        put_number(&content, command->bytes);
        if (!command->is_copy) {
            kernel_header_encode(trace_kernel(trace, command->kernel), &content);
            put_number(&content, catalog_kernel(trace, command->kernel)->digest);
            if (!trace_kernel_is_selected(trace, command->kernel))
                put_number(&content, 0);
        }
        identity = XXH3_64bits_withSeed(content.data, content.size, identity);
    }
    buffer_free(&content);
    return identity;
}

bool trace_has_input(const struct trace *trace, const char *path)
{
    struct stat file, input;
    if (stat(path, &file) != 0)
        return false;
    const char *paths = (const char *)trace->inputs.data;
    for (size_t at = 0; at < trace->inputs.size; at += strlen(paths + at) + 1)
        if (stat(paths + at, &input) == 0 && input.st_dev == file.st_dev &&
            input.st_ino == file.st_ino)
            return true;
    return false;
}

bool trace_load_kernel(struct trace *trace, uint32_t kernel, struct trace_program *program,
                       struct error *error)
{
    struct kernel_entry *entry = catalog_kernel(trace, kernel);
    if (!entry->loaded)
        entry->loaded =
            kernel_load(trace->store, &entry->header,
                        entry->part_count ? catalog_part(trace, entry->first_part) : nullptr,
                        entry->part_count, error);
    if (!entry->loaded)
        return false;
    entry->loads++;
    *program = kernel_program(entry->loaded);
    return true;
}

void trace_unload_kernel(struct trace *trace, uint32_t kernel)
{
    struct kernel_entry *entry = catalog_kernel(trace, kernel);
    if (--entry->loads)
        return;
    kernel_unload(entry->loaded);
    entry->loaded = nullptr;
}
