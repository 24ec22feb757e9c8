#include "trace/import.h"

#include "gen/gen.h"
#include "trace/packed/builder_state.h"
#include "trace/text/kernel_file.h"
#include "trace/text/list.h"

#include <inttypes.h>
#include <stdlib.h>

/* Work is counted in bytes of text. A small kernel is not worth cutting. */
enum {
    KERNEL_WORK = 32 << 10,
    GENERATED_WARP_WORK = 64 << 10,
    TRACEZ_EXPANSION = 16,
    LEAST_SHARED_WORK = 1 << 20,
};

struct origin {
    const char *path; /* nullptr for a generated kernel */
    uint64_t work;
    bool seeks_by_reading;
};

struct import {
    struct trace *trace;
    const char *scratch_folder;
    struct comm *comm;
    struct workload *workload;
    struct origin *origins;
    struct error *error;
};

struct converted_share {
    uint32_t kernel;
    struct part part;
    struct part_totals totals;
    struct blocks_seen seen;
};

bool is_workload_name(const char *name)
{
    return !strncmp(name, "gen:", 4);
}

static bool list_workload(struct import *import, const char *name)
{
    if (!(import->workload = gen_open(name, import->error)))
        return false;
    uint32_t count = gen_command_count(import->workload);
    import->origins = allocate(count, sizeof *import->origins);
    for (uint32_t i = 0; i < count; i++) {
        struct trace_command command = gen_command(import->workload, i);
        if (command.is_copy) {
            catalog_add_copy(import->trace, command.address, command.bytes);
            continue;
        }
        struct kernel_entry *entry = catalog_add_kernel(import->trace);
        struct trace_kernel *header = &entry->header;
        *header = gen_kernel(import->workload, command.kernel);
        header->name = format_text("%s", header->name);
        header->warp_instructions = 0;
        const char *problem = kernel_complete_shape(header);
        if (problem)
            return bad_input(import->error, "%s: %s", name, problem);
        import->origins[entry->origin].work =
            header->block_count * header->warps_per_block * GENERATED_WARP_WORK;
    }
    return true;
}

static bool survey_file(const char *path, struct buffer *out, struct error *error)
{
    struct kernel_file file;
    bool ok = kernel_file_open(&file, path, error);
    if (ok) {
        kernel_header_encode(&file.header, out);
        put_number(out, file.source.size * (file.layout == LAYOUT_TRACEZ ? TRACEZ_EXPANSION : 1));
        put_number(out, file.source.seeks_by_reading && file.layout == LAYOUT_GROUPED);
    }
    kernel_file_close(&file);
    return ok;
}

/* Each rank reads the headers of a range of the files, and all learn of all. */
static bool survey_files(struct import *import)
{
    uint32_t count = trace_kernel_count(import->trace);
    import->origins = allocate(count, sizeof *import->origins);
    const char *path = (const char *)import->trace->inputs.data;
    struct buffer mine = {}, all = {};
    bool ok = true;
    for (uint32_t kernel = 0; kernel < count; kernel++, path += strlen(path) + 1) {
        import->origins[kernel].path = path;
        if (ok && (uint64_t)kernel * comm_size(import->comm) / count == comm_rank(import->comm))
            ok = survey_file(path, &mine, import->error);
    }
    if ((ok = comm_agree(import->comm, ok, 0, import->error))) {
        comm_gather_all(import->comm, &mine, &all, nullptr);
        struct unpacker in = unpack(&all);
        for (uint32_t kernel = 0; kernel < count; kernel++) {
            kernel_header_decode(&catalog_kernel(import->trace, kernel)->header, &in);
            import->origins[kernel].work = take_number(&in);
            import->origins[kernel].seeks_by_reading = take_number(&in);
        }
    }
    buffer_free(&mine);
    buffer_free(&all);
    return ok;
}

static const struct origin *origin_of(const struct import *import, uint32_t kernel)
{
    return &import->origins[catalog_kernel(import->trace, kernel)->origin];
}

static uint64_t work_of(const struct origin *origin)
{
    return min_of(origin->work, bit_at(39)) + KERNEL_WORK;
}

/* All the work lies on a line, cut into equal lengths. Returns where a cut falls in a kernel that
 * starts at `start`. */
static uint32_t cut_kernel(const struct origin *origin, uint64_t start, uint64_t cut,
                           uint64_t rank_work)
{
    uint64_t work = work_of(origin);
    uint64_t parts = cut <= start ? 0 : min_of(cut - start, work) * WHOLE_KERNEL / work;
    if (work < LEAST_SHARED_WORK)
        return parts > WHOLE_KERNEL / 2 ? WHOLE_KERNEL : 0;
    if (!origin->seeks_by_reading)
        return (uint32_t)parts;
    /* A later rank decompresses all that lies before its share, so it is given less to parse. */
    uint64_t ranks = max_of((work + rank_work / 2) / rank_work, 1);
    return (uint32_t)(parts * ranks * WHOLE_KERNEL / (WHOLE_KERNEL + (ranks - 1) * parts));
}

static bool convert_file(const char *path, struct conversion *conversion, struct error *error)
{
    static bool (*const converters[])(struct conversion *, struct error *) = {
        [LAYOUT_GROUPED] = convert_grouped,
        [LAYOUT_RAW] = convert_raw,
        [LAYOUT_TRACEZ] = convert_tracez,
    };
    struct kernel_file file;
    conversion->file = &file;
    bool ok = kernel_file_open(&file, path, error) && converters[file.layout](conversion, error);
    conversion->file = nullptr;
    kernel_file_close(&file);
    return ok;
}

static bool convert_share(struct import *import, uint32_t kernel, struct share share,
                          struct converted_share *result)
{
    const struct kernel_entry *entry = catalog_kernel(import->trace, kernel);
    struct conversion conversion = {.share = share,
                                    .scratch_folder = import->scratch_folder,
                                    .builder =
                                        builder_create(import->trace->store, &entry->header)};
    bool ok = true;
    if (import->workload) {
        uint64_t first = share_of(entry->header.block_count, share.from);
        uint64_t end = share_of(entry->header.block_count, share.to);
        if (first < end)
            gen_blocks(import->workload, entry->origin, first, end, conversion.builder);
        conversion.seen = (struct blocks_seen){end - first, first, end - 1, {}};
    } else {
        ok = convert_file(origin_of(import, kernel)->path, &conversion, import->error);
    }
    *result = (struct converted_share){.kernel = kernel, .seen = conversion.seen};
    result->part = builder_finish(conversion.builder, &result->totals);
    result->part.volume = comm_rank(import->comm);
    return ok && store_is_sound(import->trace->store, import->error);
}

/* Lower ranks get earlier work, so the first failed rank has the trace's first fault. */
static bool convert_own_shares(struct import *import, struct buffer *results)
{
    uint64_t total = 0, start = 0;
    for (uint32_t kernel = 0; kernel < trace_kernel_count(import->trace); kernel++)
        total += work_of(origin_of(import, kernel));
    uint64_t rank_work = divide_up(total, comm_size(import->comm));
    uint64_t from = rank_work * comm_rank(import->comm);
    for (uint32_t kernel = 0; kernel < trace_kernel_count(import->trace); kernel++) {
        const struct origin *origin = origin_of(import, kernel);
        struct share share = {cut_kernel(origin, start, from, rank_work),
                              cut_kernel(origin, start, from + rank_work, rank_work)};
        if (share.from < share.to &&
            !convert_share(import, kernel, share, BUFFER_PUSH(results, struct converted_share)))
            return false;
        start += work_of(origin);
    }
    return true;
}

/* Joins the shares of one kernel, and checks what no one share could. */
static bool join_shares(struct import *import, const struct converted_share *shares, size_t count)
{
    struct kernel_entry *entry = catalog_kernel(import->trace, shares->kernel);
    struct trace_kernel *header = &entry->header;
    const char *path = origin_of(import, shares->kernel)->path;
    entry->first_part = (uint32_t)BUFFER_COUNT(&import->trace->parts, struct part);
    uint64_t end_block = 0;
    for (const struct converted_share *share = shares; share < shares + count; share++) {
        if (!share->seen.count)
            continue;
        if (share->seen.first < end_block)
            return bad_input(import->error,
                             "%s: thread block %" PRIu64 " is repeated or out of order", path,
                             share->seen.first);
        end_block = share->seen.last + 1;
        for (unsigned axis = 0; axis < 3; axis++)
            header->cluster[axis] =
                (uint32_t)max_of(header->cluster[axis], share->seen.last_in_cluster[axis] + 1);
        header->warp_instructions += share->totals.warp_instructions;
        entry->digest += share->totals.digest;
        entry->part_count++;
        *BUFFER_PUSH(&import->trace->parts, struct part) = share->part;
    }
    if (end_block < header->block_count)
        return bad_input(import->error,
                         "%s: the file is cut short: it ends after %" PRIu64
                         " thread blocks, and the grid has %" PRIu64,
                         path, end_block, header->block_count);
    const char *problem = kernel_complete_shape(header);
    return !problem || bad_input(import->error, "%s: %s", path, problem);
}

static bool convert_kernels(struct import *import)
{
    struct buffer mine = {}, all = {};
    bool ok = comm_agree(import->comm, convert_own_shares(import, &mine), 0, import->error) &&
              store_share(import->trace->store, import->comm, import->error);
    if (ok)
        comm_gather_all(import->comm, &mine, &all, nullptr);
    const struct converted_share *shares = BUFFER_ITEMS(&all, struct converted_share);
    size_t count = BUFFER_COUNT(&all, struct converted_share);
    for (size_t first = 0, end = 0; ok && first < count; first = end) {
        while (end < count && shares[end].kernel == shares[first].kernel)
            end++;
        ok = join_shares(import, &shares[first], end - first);
    }
    buffer_free(&mine);
    buffer_free(&all);
    return ok;
}

bool trace_import(struct trace *trace, const char *name, const struct trace_options *options,
                  struct comm *comm, struct error *error)
{
    struct import import = {trace, options->scratch_folder, comm, .error = error};
    bool ok = is_workload_name(name) ? list_workload(&import, name) : list_read(name, trace, error);
    ok = comm_agree(comm, ok, 0, error) && (import.workload || survey_files(&import)) &&
         catalog_select(trace, name, options, error) && convert_kernels(&import);
    if (import.workload)
        gen_close(import.workload);
    free(import.origins);
    return ok;
}
