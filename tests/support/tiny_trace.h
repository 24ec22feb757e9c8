/* Writes text traces of a few instructions into the working directory. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#define TINY_TRACE "kernelslist.g"
constexpr uint64_t SHARED_WINDOW = 0x7f9000000000;
constexpr uint64_t LOCAL_WINDOW = 0x7f8000000000;

enum { MOST_CODES = 6 };

/* Counts that are left at zero are 1. */
struct tiny_kernel {
    /* Trace lines without their PCs. The grid's warps take the codes in turn. */
    const char *code[MOST_CODES];
    unsigned repeats; /* of each warp's code */
    unsigned blocks, warps;
    unsigned cluster; /* blocks in one; if it is given, the file is a Hopper tracer's */
    unsigned shared_bytes, registers, stream, binary_version;
    uint64_t copy_address, copy_bytes; /* from the host, before the launch */
};

/* Kernel n is "tiny<n>", counted from 1. Returns the trace's name. */
const char *write_tiny_trace(const struct tiny_kernel *kernels, size_t count);

#define KERNELS(...)                                                                               \
    write_tiny_trace((const struct tiny_kernel[]){__VA_ARGS__},                                    \
                     sizeof((const struct tiny_kernel[]){__VA_ARGS__}) /                           \
                         sizeof(struct tiny_kernel))
/* The code comes first. */
#define KERNEL(...) KERNELS({.code = __VA_ARGS__})

/* Lines for a whole warp. */
#define OP(opcode, result, source) "ffffffff 1 " #result " " opcode " 1 " #source " 0 0\n"
#define OP3(opcode, result, a, b, c)                                                               \
    "ffffffff 1 " #result " " opcode " 3 " #a " " #b " " #c " 0 0\n"
/* Repeated, each waits for the one before. */
#define CHAIN OP("FADD", R1, R1)
#define BARE(opcode, immediates) "ffffffff 0 " opcode " 0 0 " #immediates "\n"
#define LOAD(opcode, result, source, base, stride)                                                 \
    "ffffffff 1 " #result " " opcode " 1 " #source " 4 1 " #base " " #stride " 0\n"
#define STORE(opcode, source, base, stride)                                                        \
    "ffffffff 0 " opcode " 1 " #source " 4 1 " #base " " #stride " 0\n"
