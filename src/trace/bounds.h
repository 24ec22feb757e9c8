/* What a trace may hold. docs/traces.md states the same figures. */
#pragma once

#include <stdint.h>

enum {
    MAX_LINE_BYTES = 8 << 20,
    MAX_KERNEL_NAME_BYTES = 1 << 16,
    MAX_OPCODE_BYTES = 127,
    MAX_COMMANDS = 1 << 24,
    MAX_BLOCK_THREADS = 1024,
    MAX_CLUSTER_BLOCKS = 16,
    MAX_STATIC_INSTRUCTIONS = 1 << 20,
    MAX_TRANSFER_ELEMENTS = 1 << 18,
    MAX_TRANSFER_BYTES = 1 << 24,
    NAMED_BARRIERS = 16,
};

constexpr uint64_t MAX_GRID_BLOCKS = UINT64_C(1) << 32;
