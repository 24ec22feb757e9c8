/* Hopper's instructions for tiny traces, field for field as version 6 of the tracer writes them.
 * Addresses and values are strings. */
#pragma once

#include "support/model_run.h"

/* The plain GPU with a scheduler for each warp, an SM for each block, and these times. */
enum { HOPPER_SLOW = 100, HOPPER_TMA = 40, HOPPER_DSM = 60, HOPPER_TENSOR = 30 };
#define HOPPER(...)                                                                                \
    ASSIGNING("sm.count=4", "sm.sub_cores=4", "sfu.latency=100 cycles", "tma.latency=40 cycles",   \
              "dsm.latency=60 cycles", "dsm.bytes_per_cycle=40 B", "tensor.latency=30 cycles",     \
              "tensor.macs_per_cycle=2048", __VA_ARGS__)
#define PLAIN_HOPPER HOPPER(nullptr)

#define ALL "ffffffff"
#define LANE_0 "00000001"

/* The instruction after it issues AFTER_PAUSE cycles after its start. */
#define PAUSE ALL " 1 R1 MUFU.RCP 1 R0 0 0 0 NoVal \n" ALL " 1 R2 FADD 1 R1 0 0 0 NoVal \n"
enum { AFTER_PAUSE = HOPPER_SLOW + 1 };

/* The state that expects so many arrivals, as the compiler builds it. */
#define COUNT_1 "7ffff800001ffffe"
#define COUNT_2 "7ffff000001ffffc"
#define COUNT_32 "7fff0000001fffc0"
#define INIT(address, state)                                                                       \
    LANE_0 " 1 UR63 SYNCS.EXCH.64 2 UR4 UR6 8 2 " address                                          \
           " 0 0 Val 1 00000000 1 00000400 1 " state " \n"

#define SIGNAL_BY(mask, form, addresses, value)                                                    \
    mask " 1 R255 SYNCS.ARRIVE.TRANS64" form " 2 R255 R9 4 " addresses                             \
         " 0 0 Val 1 00000000 1 00000000 1 " value " \n"
#define SIGNAL(form, address, value) SIGNAL_BY(LANE_0, form, "2 " address, value)
#define ARRIVE(address) SIGNAL(".A1T0", address, "00000000")
#define REMOTE_ARRIVE(address) SIGNAL(".RED.A1T0", address, "00000000")
#define ARRIVE_AND_EXPECT(address, bytes) SIGNAL("", address, bytes)

/* A check passes once the phase with its parity is complete. */
#define EVEN "00000000"
#define ODD "80000000"
#define CHECK(form, address, parity)                                                               \
    ALL " 0 SYNCS.PHASECHK.TRANS64" form " 2 UR4 R3 4 1 " address                                  \
        " 0 0 0 Val 1 00000400 1 " parity " \n"
#define TRY(address, parity) CHECK(".TRYWAIT", address, parity)
#define LOOP_START ALL " 0 REPLAY_START 0 0 0 0 \n"
#define LOOP_END ALL " 0 REPLAY_END 0 0 0 0 \n"
#define WAIT(address, parity) LOOP_START TRY(address, parity) LOOP_END

/* `fields` run from the mbarrier's address to the last element, which has 32 bytes. */
#define BULK(opcode, fields) ALL " 0 " opcode " 0 32 " fields " 0 0 NoVal \n"
#define SIMPLE(opcode, immediate) ALL " 0 " opcode " 0 0 " #immediate " 0 NoVal \n"

#define GROUP_MMA(shape, commits)                                                                  \
    ALL " 1 R24 HGMMA." shape ".F32 2 UR4 R24 " #commits                                           \
        " 0 0 0 Val 1 00000000 1 00000000 1 00000000 \n"
#define CLUSTER_ARRIVE SIMPLE("UCGABAR_ARV", 0)
#define CLUSTER_WAIT SIMPLE("UCGABAR_WAIT", 0)
#define ACCESS(mask, result, opcode, addresses)                                                    \
    mask " 1 " #result " " opcode " 1 R8 4 " addresses " 0 0 NoVal \n"
