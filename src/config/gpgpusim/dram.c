/* Imports the DRAM: its channels, timing and queues. */
#include "config/gpgpusim/import.h"

#include "base/numbers.h"
#include "config/gpgpusim/calibration.h"

#include <inttypes.h>
#include <string.h>

/* In the order of the form without names. The last three are optional. */
static const struct {
    const char *name;
    enum key_id key;
} timings[] = {
    {"nbk", KEY_dram_banks},     {"CCD", KEY_dram_ccd},  {"RRD", KEY_dram_rrd},
    {"RCD", KEY_dram_rcd},       {"RAS", KEY_dram_ras},  {"RP", KEY_dram_rp},
    {"RC", KEY_dram_rc},         {"CL", KEY_dram_cl},    {"WL", KEY_dram_wl},
    {"CDLR", KEY_dram_wtr},      {"WR", KEY_dram_wr},    {"nbkgrp", KEY_dram_bank_groups},
    {"CCDL", KEY_dram_ccd_long}, {"RTPL", KEY_dram_rtp},
};

enum {
    TIMINGS = COUNT_OF(timings),
    REQUIRED_TIMINGS = TIMINGS - 3,
    GROUPS_TIMING = REQUIRED_TIMINGS
};

static bool scan_named_timings(const char *text, uint64_t *values)
{
    static const char separators[] = "=:; ";
    uint64_t given = 0;
    while (*(text += strspn(text, separators))) {
        size_t length = strcspn(text, separators), index = 0;
        while (index < TIMINGS &&
               (strncmp(text, timings[index].name, length) != 0 || timings[index].name[length]))
            index++;
        text += length + strspn(text + length, separators);
        if (index == TIMINGS || !scan_numbers(&text, ':', &values[index], 1))
            return false;
        given |= bit_at(index);
    }
    return (given & low_bits(REQUIRED_TIMINGS)) == low_bits(REQUIRED_TIMINGS);
}

static void import_timing(struct import *import)
{
    const char *text = import_text(import, GPGPUSIM_DRAM_TIMING_OPT);
    uint64_t values[TIMINGS] = {[GROUPS_TIMING] = 1};
    if (strchr(text, '=') ? !scan_named_timings(text, values)
                          : scan_numbers(&text, ':', values, TIMINGS) < REQUIRED_TIMINGS)
        import_refuse(import, GPGPUSIM_DRAM_TIMING_OPT,
                      "NAME=cycles for nbk, CCD, RRD, RCD, RAS, RP, RC, CL, WL, CDLR, WR, and "
                      "optionally nbkgrp, CCDL, RTPL");
    for (size_t i = 0; i < TIMINGS; i++)
        import_set_number(import, timings[i].key, GPGPUSIM_DRAM_TIMING_OPT, values[i]);
    import_set_number(import, KEY_dram_refi, GPGPUSIM_DRAM_TIMING_OPT, 0);
    import_set_number(import, KEY_dram_rfc, GPGPUSIM_DRAM_TIMING_OPT, 0);
}

void import_plain_dram(struct import *import, enum option_id source, uint64_t bytes_per_cycle)
{
    for (size_t i = 0; i < TIMINGS; i++)
        if (config_keys[timings[i].key].kind == KIND_TIME)
            import_set_number(import, timings[i].key, source, 0);
    import_set_number(import, KEY_dram_burst, source, SECTOR_BYTES);
    import_set_number(import, KEY_dram_bytes_per_cycle, source, bytes_per_cycle);
}

static void import_bus(struct import *import)
{
    uint64_t width = min_of(import_number(import, GPGPUSIM_DRAM_BUSWIDTH) *
                                import_number(import, GPGPUSIM_N_MEM_PER_CTRLR),
                            MOST_IMPORTED);
    import_set_number(import, KEY_dram_bytes_per_cycle, GPGPUSIM_DRAM_BUSWIDTH,
                      width * import_number(import, GPGPUSIM_DRAM_DATA_COMMAND_FREQ_RATIO));
    import_set_number(import, KEY_dram_burst, GPGPUSIM_DRAM_BURST_LENGTH,
                      width * import_number(import, GPGPUSIM_DRAM_BURST_LENGTH));
}

static uint64_t queue_length(struct import *import, enum option_id id)
{
    uint64_t length = import_number(import, id);
    return length ? length : UNLIMITED_DRAM_QUEUE;
}

static void import_controller(struct import *import)
{
    uint64_t scheduler = import_number(import, GPGPUSIM_DRAM_SCHEDULER);
    if (scheduler > 1)
        import_refuse(import, GPGPUSIM_DRAM_SCHEDULER, "0 or 1");
    import_set(import, KEY_dram_scheduler, GPGPUSIM_DRAM_SCHEDULER, "%s",
               scheduler ? "frfcfs" : "fifo");
    uint64_t waiting = queue_length(import, GPGPUSIM_FRFCFS_DRAM_SCHED_QUEUE_SIZE);
    uint64_t returning = queue_length(import, GPGPUSIM_DRAM_RETURN_QUEUE_SIZE);
    import_set_nearest(import, KEY_dram_queue, GPGPUSIM_FRFCFS_DRAM_SCHED_QUEUE_SIZE, waiting);
    import_set_nearest(import, KEY_dram_outstanding, GPGPUSIM_DRAM_RETURN_QUEUE_SIZE,
                       (waiting + returning) / imported(import, KEY_l2_slices_per_channel));
    import_set_core_cycles(import, KEY_dram_latency, GPGPUSIM_DRAM_LATENCY,
                           import_number(import, GPGPUSIM_DRAM_LATENCY));
}

static void import_simple_model(struct import *import)
{
    const enum option_id rate = GPGPUSIM_SIMPLE_DRAM_CLOCK_MULTIPLIER;
    import_plain_dram(import, GPGPUSIM_SIMPLE_DRAM_MODEL, SECTOR_BYTES);
    import_set(import, KEY_clock_dram, rate, "%" PRIu64 " Hz",
               imported(import, KEY_clock_dram) * import_number_up_to(import, rate, UINT16_MAX));
    import_note(import, GPGPUSIM_SIMPLE_DRAM_MODEL,
                "a DRAM with no timing rules, clocked so as to serve one sector a cycle");
}

void import_dram(struct import *import)
{
    import_copy(import, KEY_dram_channels, GPGPUSIM_N_MEM);
    import_copy(import, KEY_l2_slices_per_channel, GPGPUSIM_N_SUB_PARTITION_PER_MCHANNEL);
    import_bus(import);
    import_timing(import);
    import_controller(import);
    if (import_number(import, GPGPUSIM_SIMPLE_DRAM_MODEL))
        import_simple_model(import);
}
