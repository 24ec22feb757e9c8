/* What Accel-Sim's pipelines add to the figures in its configs, and what it has no option for. */
#pragma once

enum {
    /* In core cycles. */
    UNIT_LATENCY_OVERHEAD = 5, /* issue, operand collection and write-back */
    SHARED_LATENCY_OVERHEAD = 5,
    L1_LATENCY_OVERHEAD = 4,
    L1_FILL_LATENCY = 4,

    L2_LATENCY = 4, /* its queues, and the hops through the crossbar */
    REGISTER_GRANULE = 4,
    CROSSBAR_FLIT_BYTES = 40, /* the crossbar moves a packet, a sector and its header, in a cycle */
    CROSSBAR_BLOCKING = 90,   /* percent: it has one queue at each input */
    UNLIMITED_DRAM_QUEUE = 1024,
};
