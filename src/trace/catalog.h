/* What a trace holds, apart from the packed bytes themselves. */
#pragma once

#include "trace/packed/format.h"
#include "trace/packed/store.h"
#include "trace/packed/varint.h"

struct kernel_entry {
    struct trace_kernel header; /* owns the name */
    uint64_t digest;            /* of its warps */
    uint32_t first_part, part_count;
    uint32_t origin; /* its place among the kernels before any were left out */
    bool is_selected;
    uint32_t loads;
    struct loaded_kernel *loaded;
};

struct trace {
    struct store *store;
    struct buffer commands; /* struct trace_command */
    struct buffer kernels;  /* struct kernel_entry */
    struct buffer parts;    /* struct part */
    /* Paths, each with its zero byte: those of the kernels' files, then the list or packed file. */
    struct buffer inputs;
};

static inline struct kernel_entry *catalog_kernel(const struct trace *trace, uint32_t kernel)
{
    return &BUFFER_ITEMS(&trace->kernels, struct kernel_entry)[kernel];
}

static inline struct part *catalog_part(const struct trace *trace, uint32_t part)
{
    return &BUFFER_ITEMS(&trace->parts, struct part)[part];
}

void catalog_add_input(struct trace *trace, const char *path);
void catalog_add_copy(struct trace *trace, uint64_t address, uint64_t bytes);
/* Adds a launch, and returns its blank entry. */
struct kernel_entry *catalog_add_kernel(struct trace *trace);

/* Drops the kernels that the options leave out. */
bool catalog_select(struct trace *trace, const char *name, const struct trace_options *options,
                    struct error *error);

/* Works out the counts of blocks and warps. Returns what is wrong with the shape, or nullptr. */
const char *kernel_complete_shape(struct trace_kernel *kernel);

void kernel_header_encode(const struct trace_kernel *kernel, struct buffer *out);
/* Allocates the name, even on failure. */
bool kernel_header_decode(struct trace_kernel *kernel, struct unpacker *in);
