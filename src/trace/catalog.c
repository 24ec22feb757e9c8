#include "trace/catalog.h"

#include "base/ranges.h"
#include "trace/bounds.h"

#include <fnmatch.h>
#include <stdckdint.h>
#include <stdlib.h>

void catalog_add_input(struct trace *trace, const char *path)
{
    buffer_append(&trace->inputs, path, strlen(path) + 1);
}

void catalog_add_copy(struct trace *trace, uint64_t address, uint64_t bytes)
{
    *BUFFER_PUSH(&trace->commands, struct trace_command) =
        (struct trace_command){.is_copy = true, .address = address, .bytes = bytes};
}

struct kernel_entry *catalog_add_kernel(struct trace *trace)
{
    uint32_t number = trace_kernel_count(trace);
    *BUFFER_PUSH(&trace->commands, struct trace_command) = (struct trace_command){.kernel = number};
    struct kernel_entry *entry = BUFFER_PUSH(&trace->kernels, struct kernel_entry);
    *entry = (struct kernel_entry){.origin = number};
    return entry;
}

/* Keeps the selected kernels, and all of the first `earlier_count`. */
static void drop_kernels(struct trace *trace, uint32_t earlier_count)
{
    struct trace_command *commands = BUFFER_ITEMS(&trace->commands, struct trace_command);
    uint32_t kept_commands = 0, kept_kernels = 0;
    for (uint32_t i = 0; i < trace_command_count(trace); i++) {
        struct trace_command command = commands[i];
        if (!command.is_copy) {
            struct kernel_entry *entry = catalog_kernel(trace, command.kernel);
            if (!entry->is_selected && command.kernel >= earlier_count) {
                free((char *)entry->header.name);
                continue;
            }
            command.kernel = kept_kernels++;
            *catalog_kernel(trace, command.kernel) = *entry;
        }
        commands[kept_commands++] = command;
    }
    trace->commands.size = kept_commands * sizeof *commands;
    trace->kernels.size = kept_kernels * sizeof(struct kernel_entry);
}

bool catalog_select(struct trace *trace, const char *name, const struct trace_options *options,
                    struct error *error)
{
    if (!trace_kernel_count(trace))
        return bad_input(error, "%s: there is no kernel in it", name);
    uint32_t end = 0;
    for (uint32_t kernel = 0; kernel < trace_kernel_count(trace); kernel++) {
        struct kernel_entry *entry = catalog_kernel(trace, kernel);
        entry->is_selected = true;
        if (options->kernel_ranges &&
            !test_ranges(options->kernel_ranges, entry->header.id, &entry->is_selected))
            return bad_input(error, "'%s' is not a range of kernel ids, such as 3 or 2-5,9 or 4-",
                             options->kernel_ranges);
        if (options->kernel_pattern && fnmatch(options->kernel_pattern, entry->header.name, 0) != 0)
            entry->is_selected = false;
        if (entry->is_selected)
            end = kernel + 1;
    }
    if (!end)
        return bad_input(error, "%s: none of its %u kernels has the chosen id and name", name,
                         trace_kernel_count(trace));
    drop_kernels(trace, options->keep_earlier ? end : 0);
    return true;
}

/* Saturates, so that the limits still refuse it. */
static uint64_t volume_of(const uint32_t sides[3])
{
    uint64_t volume = 0;
    return ckd_mul(&volume, (uint64_t)sides[0] * sides[1], sides[2]) ? UINT64_MAX : volume;
}

const char *kernel_complete_shape(struct trace_kernel *kernel)
{
    uint64_t threads = volume_of(kernel->block), cluster_blocks = volume_of(kernel->cluster);
    kernel->block_count = volume_of(kernel->grid);
    if (!kernel->block_count || kernel->block_count > MAX_GRID_BLOCKS)
        return "a grid must have from 1 to 4294967296 blocks";
    if (!threads || threads > MAX_BLOCK_THREADS)
        return "a block must have from 1 to 1024 threads";
    if (!cluster_blocks || cluster_blocks > MAX_CLUSTER_BLOCKS)
        return "a cluster must have from 1 to 16 blocks";
    for (unsigned axis = 0; axis < 3; axis++)
        if (kernel->grid[axis] % kernel->cluster[axis])
            return "the grid is not a whole number of clusters";
    kernel->warps_per_block = (uint32_t)divide_up(threads, WARP_LANES);
    return nullptr;
}

/* clang-format off */
#define HEADER_NUMBERS(X)                                                                          \
    X(id) X(stream)                                                                                \
    X(grid[0]) X(grid[1]) X(grid[2])                                                               \
    X(block[0]) X(block[1]) X(block[2])                                                            \
    X(cluster[0]) X(cluster[1]) X(cluster[2])                                                      \
    X(shared_bytes) X(registers) X(binary_version) X(shared_base) X(local_base)                    \
    X(warp_instructions)
/* clang-format on */

void kernel_header_encode(const struct trace_kernel *kernel, struct buffer *out)
{
    put_bytes(out, kernel->name, strlen(kernel->name));
#define X(field) put_number(out, kernel->field);
    HEADER_NUMBERS(X)
#undef X
}

bool kernel_header_decode(struct trace_kernel *kernel, struct unpacker *in)
{
    struct unpacker name = take_bytes(in);
    char *copy = allocate(bytes_left(&name) + 1, 1);
    kernel->name = name.failed ? copy : memcpy(copy, name.next, bytes_left(&name));
#define X(field) kernel->field = take_at_most(in, low_bits(8 * sizeof kernel->field));
    HEADER_NUMBERS(X)
#undef X
    return !in->failed && !kernel_complete_shape(kernel);
}
