#include "support/tiny_trace.h"

#include "base/numbers.h"
#include "support/testing.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum { INSTRUCTION_BYTES = 16 };
#define MARKER "ffffffff 0 REPLAY_"

static void write_warp(FILE *file, const char *code, uint64_t repeats)
{
    uint64_t lines = 0;
    for (const char *at = code; *at; at++)
        lines += *at == '\n';
    fprintf(file, "insts = %" PRIu64 "\n", lines * repeats);
    while (repeats--) {
        unsigned pc = 0;
        for (const char *line = code; *line; pc += INSTRUCTION_BYTES) {
            int length = (int)strcspn(line, "\n") + 1;
            fprintf(file, "%04x %.*s", strncmp(line, MARKER, strlen(MARKER)) ? pc : 0, length,
                    line);
            line += length;
        }
    }
}

static void write_kernel(FILE *file, const struct tiny_kernel *kernel, size_t id)
{
    uint64_t blocks = max_of(kernel->blocks, 1), warps = max_of(kernel->warps, 1), codes = 1;
    while (codes < MOST_CODES && kernel->code[codes])
        codes++;
    unsigned usual_version = kernel->cluster ? 90 : 80;
    fprintf(file,
            "-kernel name = tiny%zu\n-kernel id = %zu\n-grid dim = (%" PRIu64 ",1,1)\n"
            "-block dim = (%" PRIu64 ",1,1)\n-shmem = %u\n-nregs = %u\n-binary version = %u\n"
            "-cuda stream id = %u\n-shmem base_addr = 0x%" PRIx64 "\n"
            "-local mem base_addr = 0x%" PRIx64 "\n-accelsim tracer version = %u\n\n",
            id, id, blocks, 32 * warps, kernel->shared_bytes, kernel->registers,
            kernel->binary_version ? kernel->binary_version : usual_version, kernel->stream,
            SHARED_WINDOW, LOCAL_WINDOW, kernel->cluster ? 6 : 5);
    for (uint64_t block = 0; block < blocks; block++) {
        fprintf(file, "#BEGIN_TB\nthread block = %" PRIu64 ",0,0\n", block);
        if (kernel->cluster)
            fprintf(file,
                    "cluster id = %" PRIu64 ",0,0\ncluster cta = %" PRIu64
                    ",0,0\ncluster rank = %" PRIu64 "\n",
                    block / kernel->cluster, block % kernel->cluster, block % kernel->cluster);
        for (uint64_t warp = 0; warp < warps; warp++) {
            fprintf(file, "warp = %" PRIu64 "\n", warp);
            write_warp(file, kernel->code[(block * warps + warp) % codes],
                       max_of(kernel->repeats, 1));
        }
        fputs("#END_TB\n", file);
    }
}

const char *write_tiny_trace(const struct tiny_kernel *kernels, size_t count)
{
    FILE *list = fopen(TINY_TRACE, "w");
    assert_non_null(list);
    for (size_t i = 0; i < count; i++) {
        char name[64];
        snprintf(name, sizeof name, "kernel-%zu.traceg", i + 1);
        if (kernels[i].copy_bytes)
            fprintf(list, "MemcpyHtoD,0x%" PRIx64 ",%" PRIu64 "\n", kernels[i].copy_address,
                    kernels[i].copy_bytes);
        fprintf(list, "%s\n", name);
        FILE *file = fopen(name, "w");
        assert_non_null(file);
        write_kernel(file, &kernels[i], i + 1);
        assert_int_equal(fclose(file), 0);
    }
    assert_int_equal(fclose(list), 0);
    return TINY_TRACE;
}
