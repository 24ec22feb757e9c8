/* What crosses the network. One cache line of the host, and plain data, as it travels between
 * ranks. */
#pragma once

#include "cache/cache.h"

enum packet_kind {
    PACKET_READ,
    PACKET_WRITE,
    PACKET_ATOMIC,
    PACKET_REDUCE,
    PACKET_REPLY,
    PACKET_PEER
};

/* Flags in an SM's token: the packet is not for its L1, and a read wants no data back. */
enum { HOPPER_TOKEN = 1 << 29, PREFETCH_TOKEN = 1 << 30 };

/* From one SM to another. The packet's `id` is the thread-block cluster's, `sm` and `warp` name the
 * block that it is for, and `address` is an mbarrier's offset. */
enum peer_subject { PEER_SIGNAL, PEER_CLUSTER_ARRIVAL, PEER_REQUEST, PEER_REPLY };
struct peer_message {
    int32_t arrivals, transactions;
    uint16_t bytes, reply_bytes; /* of data */
    uint16_t passes;             /* through the shared-memory banks */
    uint16_t sender;             /* SM */
    uint8_t rank;                /* the sender's */
    uint8_t subject;
    bool drops; /* later phases expect that many arrivals fewer */
};

/* What happened to a request at the L2, in the low bits of core cycles. */
struct reply_times {
    uint32_t arrived, looked_up, replied;
    uint32_t dram_queue_cycles, dram_cycles;
};

enum { BLOCKING_UNIT = 32 };

struct packet {
    uint64_t time;                /* in flight: the network cycle at which its head arrives */
    uint64_t address;             /* of the granule */
    uint64_t id;                  /* of the SM's access that it serves */
    uint32_t token;               /* the requester's, returned in the reply */
    uint16_t source, destination; /* ports */
    uint16_t launch;              /* the slot of its kernel */
    uint16_t sm, flits;
    uint8_t warp;
    uint8_t kind : 4;
    uint8_t outcome : 4; /* a reply's, at the L2 */
    uint8_t sectors;     /* counted from `address` */
    uint8_t space;
    uint8_t wanted;   /* of `sectors`, those that an SM asked for; a slice may fetch more */
    uint8_t blocking; /* of the receiver's port after each flit, in 1/BLOCKING_UNIT cycles */
    union {
        struct {
            uint32_t bytes[GRANULE_SECTORS]; /* a write's, in each sector */
            uint32_t pc;
        };
        struct reply_times times;
        struct peer_message peer;
    };
};

static_assert(sizeof(struct packet) == 64, "a packet is one cache line");

static inline bool request_has_data(enum packet_kind kind)
{
    return kind != PACKET_READ;
}

static inline bool reply_has_data(enum packet_kind kind)
{
    return kind == PACKET_READ || kind == PACKET_ATOMIC;
}
