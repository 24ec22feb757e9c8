/* Small traces in each container, and ways to see what was read from them. */
#pragma once

#include "base/memory.h"
#include "trace/trace.h"

/* A kernel's header with the grid, the threads in a block and the tracer's version. */
#define SAMPLE_HEADER(grid, threads, version)                                                      \
    "-kernel name = sample\n-kernel id = 1\n-grid dim = (" grid ")\n-block dim = (" threads        \
    ",1,1)\n-shmem = 0\n-nregs = 16\n-binary version = 80\n-cuda stream id = 0\n"                  \
    "-shmem base_addr = 0x00007f0001000000\n-local mem base_addr = 0x00007f0002000000\n"           \
    "-accelsim tracer version = " version "\n"

[[gnu::format(printf, 2, 3)]] void append_text(struct buffer *text, const char *format, ...);
void write_bytes(const char *path, const void *data, size_t size);
void write_text(const char *path, const char *text);
struct buffer read_bytes(const char *path);

/* One stream with an xz block for every `block_bytes` of the text. */
void write_xz(const char *path, const char *text, size_t block_bytes);
/* From a header and each warp's lines, in a grid along x. Frames hold two lines. */
void write_tracez(const char *path, const char *header, const char *const *warps,
                  uint32_t block_count, uint32_t warps_per_block);
void write_packed(const char *path, const char *trace_name);

/* One rank, with scratch in the working directory. */
struct trace *try_trace(const char *name, struct trace_options options, struct error *error);

/* A line for each step, such as "1.0 0010 00000003 LDG.E @100,104 =7": block, warp, PC, mask,
 * opcode, addresses and value. nullptr if the trace is refused. Of a vast grid it takes the start.
 */
char *try_listing(const char *name, struct error *error);
char *listing(const char *name);
uint64_t identity_of(const char *name);

/* As bad input, when it is opened or read, with `part` in the message. */
void assert_trace_refused(const char *name, const char *part);

/* For a fuzzer: reads a file of both runs of bytes, and aborts unless that succeeds or is refused
 * as bad input, by name. */
void fuzz_trace(const void *start, size_t start_size, const void *data, size_t size);
