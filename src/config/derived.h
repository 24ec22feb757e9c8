/* Figures that follow from a config: sizes, peak rates, and latencies on an idle GPU. */
#pragma once

#include "config/config.h"

/* Of the whole GPU, per simulated second. A level that is turned off has 0. */
struct peak_rates {
    double warp_instructions;
    double shared_bytes, l1_bytes;
    double noc_bytes;  /* each way, headers included, through the side with fewer ports */
    double chip_bytes; /* from all parts to the others; 0 with one part */
    double l2_bytes, dram_bytes;
    double fp32_flops, fp16_flops, fp64_flops;
    double tensor_flops; /* dense fp16; 0 if tensor.macs_per_cycle is */
};

/* From the issue of a one-sector load to the use of its result, in core cycles. Where clocks
 * differ, a run adds the waits for the next clock edge. */
struct unloaded_latencies {
    double shared, l1_hit, l2_hit;
    double dram_open_row, dram_closed_row;
    double remote_extra; /* added when the address's home is in another part; 0 with one part */
};

struct derived_figures {
    uint64_t clusters, l2_slices;
    uint64_t l2_size; /* bytes in all slices; 0 if the L2 is off */
    struct peak_rates peak;
    struct unloaded_latencies latency;
};

struct derived_figures derive_figures(const struct config *config);

uint64_t clock_hertz(const struct config *config, enum clock clock);
