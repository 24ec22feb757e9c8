#include "gen/gen.h"

#include "base/memory.h"
#include "gen/part.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

constexpr uint64_t FIRST_ARRAY = 0x7f0000000000;

enum { MAX_PARTS = 64, ARRAY_ALIGNMENT = 2 << 20 /* as cudaMalloc gives large arrays */ };

struct placed_kernel {
    const struct part *part;
    uint64_t stream;
    uint32_t launch; /* on its stream */
    uint64_t array[MAX_ARRAYS];
};

struct workload {
    struct part parts[MAX_PARTS];
    unsigned part_count;
    struct buffer commands; /* struct trace_command */
    struct buffer kernels;  /* struct placed_kernel */
    uint64_t next_address;
};

static void place_arrays(struct workload *workload, struct placed_kernel *kernel)
{
    const struct part *part = kernel->part;
    for (unsigned i = 0; i < MAX_ARRAYS; i++) {
        const struct array *array = &part->launch.arrays[i];
        kernel->array[i] = workload->next_address;
        workload->next_address += round_up(array->bytes, ARRAY_ALIGNMENT);
        if (array->bytes && array->is_input && part->common[COMMON_HOST_COPY])
            *BUFFER_PUSH(&workload->commands, struct trace_command) = (struct trace_command){
                .is_copy = true, .address = kernel->array[i], .bytes = array->bytes};
    }
}

static void add_commands(struct workload *workload, const struct part *part)
{
    uint64_t streams = part->common[COMMON_STREAMS];
    uint32_t first = (uint32_t)BUFFER_COUNT(&workload->kernels, struct placed_kernel);
    for (uint32_t i = 0; i < part->common[COMMON_KERNELS]; i++) {
        struct placed_kernel *kernel = BUFFER_PUSH(&workload->kernels, struct placed_kernel);
        if (i < streams) {
            *kernel = (struct placed_kernel){.part = part,
                                             .stream = part->common[COMMON_FIRST_STREAM] + i};
            place_arrays(workload, kernel);
        } else {
            *kernel = *(kernel - streams);
            kernel->launch++;
        }
    }
    for (uint32_t i = 0; i < part->common[COMMON_KERNELS]; i++)
        *BUFFER_PUSH(&workload->commands, struct trace_command) =
            (struct trace_command){.kernel = first + i};
}

/* Like strsep at "+", but leaves a number such as 1e+6 whole. */
static char *take_part(char **rest)
{
    char *part = *rest;
    char *plus = strchr(part, '+');
    while (plus && isdigit((unsigned char)plus[1]))
        plus = strchr(plus + 1, '+');
    if (plus)
        *plus++ = '\0';
    *rest = plus;
    return part;
}

static bool add_parts(struct workload *workload, char *text, struct error *error)
{
    while (text) {
        if (workload->part_count == MAX_PARTS)
            return bad_input(error, "gen: at most %d workloads can be joined", MAX_PARTS);
        struct part *part = &workload->parts[workload->part_count++];
        if (!part_parse(take_part(&text), part, error))
            return false;
        add_commands(workload, part);
    }
    if (workload->next_address > LOCAL_WINDOW)
        return bad_input(error, "gen: the arrays of all streams and workloads exceed %d GiB",
                         (int)((LOCAL_WINDOW - FIRST_ARRAY) >> 30));
    return true;
}

struct workload *gen_open(const char *name, struct error *error)
{
    struct workload *workload = allocate(1, sizeof *workload);
    workload->next_address = FIRST_ARRAY;
    char *text = format_text("%s", name + strlen("gen:"));
    bool ok = add_parts(workload, text, error);
    free(text);
    if (ok)
        return workload;
    gen_close(workload);
    return nullptr;
}

void gen_close(struct workload *workload)
{
    if (!workload)
        return;
    buffer_free(&workload->commands);
    buffer_free(&workload->kernels);
    free(workload);
}

uint32_t gen_command_count(const struct workload *workload)
{
    return (uint32_t)BUFFER_COUNT(&workload->commands, struct trace_command);
}

struct trace_command gen_command(const struct workload *workload, uint32_t index)
{
    return BUFFER_ITEMS(&workload->commands, struct trace_command)[index];
}

static uint32_t block_threads(const struct launch *launch)
{
    return launch->block[0] * launch->block[1] * launch->block[2];
}

struct trace_kernel gen_kernel(const struct workload *workload, uint32_t kernel)
{
    const struct placed_kernel *placed =
        &BUFFER_ITEMS(&workload->kernels, struct placed_kernel)[kernel];
    const struct launch *launch = &placed->part->launch;
    const uint64_t *grid = launch->grid;
    return (struct trace_kernel){
        .name = launch->name,
        .id = kernel + 1,
        .stream = placed->stream,
        .grid = {(uint32_t)grid[0], (uint32_t)grid[1], (uint32_t)grid[2]},
        .block = {launch->block[0], launch->block[1], launch->block[2]},
        .cluster = {launch->cluster, 1, 1},
        .shared_bytes = (uint32_t)launch->shared_bytes,
        .registers = launch->registers,
        .binary_version = launch->architecture,
        .shared_base = SHARED_WINDOW,
        .local_base = LOCAL_WINDOW,
        .block_count = grid[0] * grid[1] * grid[2],
        .warps_per_block = (uint32_t)divide_up(block_threads(launch), WARP_LANES),
    };
}

static void run_block(const struct part *part, uint64_t block, struct warp *warp)
{
    const uint64_t *grid = part->launch.grid;
    uint64_t threads = block_threads(&part->launch);
    warp->block[0] = block % grid[0];
    warp->block[1] = block / grid[0] % grid[1];
    warp->block[2] = block / grid[0] / grid[1];
    for (uint64_t thread = 0; thread < threads; thread += WARP_LANES) {
        warp->index = (uint32_t)(thread / WARP_LANES);
        warp->first_thread = block * threads + thread;
        warp->active = lanes_below(thread, threads);
        warp->predicate = ALL_LANES;
        warp->next_slot = 0;
        builder_start_warp(warp->builder, block, warp->index);
        part->kind->run(part->values, warp);
        compute(warp, OP("EXIT", NONE));
    }
}

void gen_blocks(const struct workload *workload, uint32_t kernel, uint64_t first_block,
                uint64_t end_block, struct builder *builder)
{
    const struct placed_kernel *placed =
        &BUFFER_ITEMS(&workload->kernels, struct placed_kernel)[kernel];
    const struct part *part = placed->part;
    struct warp warp = {
        .launch = placed->launch,
        .builder = builder,
        .code = allocate(part->slot_count + 1, sizeof(struct code_slot)),
        .slot_count = part->slot_count,
    };
    memcpy(warp.array, placed->array, sizeof warp.array);
    for (uint64_t block = first_block; block < end_block; block++)
        run_block(part, block, &warp);
    free(warp.code);
}
