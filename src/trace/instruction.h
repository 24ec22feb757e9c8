/* A static instruction: what a trace line holds apart from its mask, addresses and values. */
#pragma once

#include <stdint.h>

enum { WARP_LANES = 32, MAX_SOURCES = 5 };

/* Classes of work with a latency and an issue interval of their own. */
#define UNITS(X)                                                                                   \
    X(INT, int, "integer and logic")                                                               \
    X(IMAD, imad, "integer multiply-add")                                                          \
    X(FP32, fp32, "single-precision")                                                              \
    X(FP16, fp16, "half-precision")                                                                \
    X(FP64, fp64, "double-precision")                                                              \
    X(SFU, sfu, "transcendental")                                                                  \
    X(CONVERT, convert, "type conversion and bit count")                                           \
    X(SHUFFLE, shuffle, "cross-lane and special-register")                                         \
    X(TENSOR, tensor, "matrix")                                                                    \
    X(UNIFORM, uniform, "uniform-datapath")                                                        \
    X(BRANCH, branch, "control-flow")                                                              \
    X(CONSTANT, constant, "constant load")                                                         \
    X(TEXTURE, texture, "texture and surface")

enum unit {
#define X(NAME, name, what) UNIT_##NAME,
    UNITS(X)
#undef X
        UNIT_LOAD_STORE,
    UNIT_COUNT
};

enum action {
    ACTION_COMPUTE, /* takes its unit and does nothing else: also EXIT and unknown opcodes */
    ACTION_LOAD,
    ACTION_STORE,
    ACTION_ATOMIC,         /* returns the old value */
    ACTION_REDUCE,         /* an atomic that returns nothing */
    ACTION_COPY,           /* LDGSTS, with its global address */
    ACTION_COMMIT_COPIES,  /* LDGDEPBAR */
    ACTION_WAIT_GROUPS,    /* DEPBAR: until at most immediate[0] groups are unfinished */
    ACTION_BARRIER,        /* BAR that waits */
    ACTION_BARRIER_ARRIVE, /* BAR.ARV */
    ACTION_FENCE,          /* MEMBAR */
    ACTION_GROUP_MMA,      /* HGMMA and its kin */
    ACTION_WAIT_MMA,       /* WARPGROUP.DEPBAR */
    ACTION_BULK_LOAD,      /* TMA, global to shared */
    ACTION_BULK_STORE,     /* TMA, shared to global, reductions too */
    ACTION_BULK_OTHER,     /* a TMA line that moves no global data, or a prefetch */
    ACTION_COMMIT_BULK,    /* UTMACMDFLUSH */
    ACTION_MBARRIER,       /* SYNCS and ARRIVES: see enum mbarrier_operation */
    ACTION_CLUSTER_ARRIVE, /* UCGABAR_ARV */
    ACTION_CLUSTER_WAIT,   /* UCGABAR_WAIT */
    ACTION_REMOTE_STORE,   /* STAS and REDAS */
    ACTION_MARKER,         /* REPLAY_START and REPLAY_END, which no hardware issues */
};

enum mbarrier_operation {
    MBARRIER_INIT,
    MBARRIER_ARRIVE_EXPECT, /* one arrival, and expect `value` more bytes */
    MBARRIER_ARRIVE_ONE,
    MBARRIER_ARRIVE_COUNT,
    MBARRIER_EXPECT,
    MBARRIER_EXPECT_ONE,
    MBARRIER_COMPLETE,
    MBARRIER_OTHER, /* changes no count: SYNCS.CCTL.IV */
    MBARRIER_TEST,
    MBARRIER_WAIT,
    MBARRIER_COPIES_ARRIVE, /* ARRIVES.LDGSTSBAR.64.ARVCNT */
    MBARRIER_COPIES_HOLD,   /* ARRIVES.LDGSTSBAR.64.TRANSCNT */
};

enum space {
    SPACE_NONE,
    SPACE_GLOBAL,
    SPACE_LOCAL,
    SPACE_TEXTURE,
    SPACE_SHARED,
    SPACE_CONSTANT,
    SPACE_GENERIC, /* the address decides */
};

/* Registers are renumbered from FIRST_REGISTER in a way that keeps their order and spacing, so that
 * banks stay as they were: R0 is FIRST_REGISTER. Uniform registers follow R254. */
enum {
    NO_REGISTER = 0, /* an unused operand, a predicate, or a zero register (R255, UR63) */
    FIRST_REGISTER = 1,
    FIRST_UNIFORM_REGISTER = FIRST_REGISTER + 255,
    REGISTER_NAMES = FIRST_UNIFORM_REGISTER + 255,
};

struct trace_instruction {
    const char *opcode; /* with its modifiers */
    uint32_t pc;
    uint32_t source_line; /* 0 when the trace has none */
    uint16_t destination, sources[MAX_SOURCES];
    int64_t immediate[2]; /* kept only where an action uses them */
    bool has_addresses;   /* each step with a non-empty mask has a struct lane_addresses */
    bool has_transfer;    /* each step with a non-empty mask has a struct bulk_transfer instead */
    bool has_value;       /* each step with a non-empty mask has a value, after any addresses */
    bool commits_group;   /* a group MMA's flag */
    uint8_t stream;       /* private: see operand_stream_of */

    /* The rest follows from the opcode. */
    enum unit unit;
    enum action action;
    enum space space;
    enum mbarrier_operation mbarrier;
    uint8_t width;        /* true bytes for each lane */
    uint8_t matrices;     /* LDSM and STSM: lanes below 8 times this give a 16-byte row each */
    bool skips_l1;        /* .STRONG.GPU, .BYPASS */
    bool is_volatile;     /* .STRONG.SYS */
    bool is_unknown;      /* in no table: timed as integer work */
    uint8_t lane_flops;   /* floating-point operations of each active lane */
    uint32_t tensor_macs; /* multiply-adds of this warp's share of a matrix instruction */
    uint32_t tensor_work; /* the same, weighted by the type's cost against dense fp16 */
};
