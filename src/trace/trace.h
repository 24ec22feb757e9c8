/* A trace as the model sees it, whatever it was read or generated from. */
#pragma once

#include "base/error.h"
#include "trace/instruction.h"

struct comm;
struct trace;

/* A list entry: a kernel launch, or a host-to-device copy. */
struct trace_command {
    bool is_copy;
    uint64_t address, bytes; /* a copy's */
    uint32_t kernel;         /* a launch's: its place among the trace's kernels, from 0 */
};

struct trace_kernel {
    const char *name;
    uint64_t id; /* the header's */
    uint64_t stream;
    uint32_t grid[3], block[3];
    uint32_t cluster[3]; /* blocks in a thread-block cluster; 1,1,1 without clusters */
    uint32_t shared_bytes, registers, binary_version;
    uint64_t shared_base, local_base; /* the generic windows; 0 when unknown */
    uint64_t block_count;             /* the grid's; a block that the trace lacks has empty warps */
    uint32_t warps_per_block;
    uint64_t warp_instructions; /* markers left out */
};

static inline uint32_t cluster_blocks(const struct trace_kernel *kernel)
{
    return kernel->cluster[0] * kernel->cluster[1] * kernel->cluster[2];
}

/* A kernel's static instructions, in an order that is the same for any rank count. */
struct trace_program {
    const struct trace_instruction *instructions;
    uint32_t count;
};

/* Kernels outside the selection are never converted, and are left out of the commands. */
struct trace_options {
    const char *scratch_folder; /* where ranks spill converted text; nullptr for $TMPDIR or /tmp */
    const char *kernel_ranges;  /* "3", "2-5,9" or "4-", by header id; nullptr for all */
    const char *kernel_pattern; /* a shell pattern on the name; nullptr for all */
    bool keep_earlier;          /* keep kernels before a selected one, to warm the caches */
};

/* Opens a folder, a kernel list, a kernel file, a packed trace or a generated workload. All ranks
 * call it, share the conversion and get the same verdict. Text is wholly checked here. */
struct trace *trace_open(const char *name, const struct trace_options *options, struct comm *comm,
                         struct error *error);
/* Close the cursors first. Does nothing for nullptr. */
void trace_close(struct trace *trace);

/* As trace_open, but compressing what it converts, for trace_save. */
struct trace *trace_open_to_save(const char *name, const struct trace_options *options,
                                 struct comm *comm, struct error *error);
/* Writes the packed form to an empty file; `path` is for messages. Not collective. */
bool trace_save(const struct trace *trace, int file, const char *path, struct error *error);

uint32_t trace_command_count(const struct trace *trace);
const struct trace_command *trace_command(const struct trace *trace, uint32_t index);
uint32_t trace_kernel_count(const struct trace *trace);
const struct trace_kernel *trace_kernel(const struct trace *trace, uint32_t kernel);
/* False for a kernel that is there only through `keep_earlier`. */
bool trace_kernel_is_selected(const struct trace *trace, uint32_t kernel);
/* A hash of the contents and of which kernels are selected: the same for every container of one
 * trace, and for any rank count. */
uint64_t trace_identity(const struct trace *trace);

/* Whether the trace was read from this file, under any name: no output may replace it. */
bool trace_has_input(const struct trace *trace, const char *path);

/* A kernel is loaded while its warps are read. Not collective. Loads nest. */
bool trace_load_kernel(struct trace *trace, uint32_t kernel, struct trace_program *program,
                       struct error *error);
void trace_unload_kernel(struct trace *trace, uint32_t kernel);
