#include "base/memory.h"
#include "config/keys.h"
#include "support/random_case.h"

#include <stdlib.h>
#include <string.h>

#define CLOCKS "500 MHz|1 GHz|1 GHz|1132 MHz|1777 MHz|3 GHz"
#define LINES "32|64|128|128|256"

/* Flags, choices and times need no row: each is varied from its declaration, a new one too. */
static const char *const VALUES[KEY_TOTAL] = {
    [KEY_clock_core] = CLOCKS,
    [KEY_clock_noc] = CLOCKS,
    [KEY_clock_l2] = CLOCKS,
    [KEY_clock_dram] = CLOCKS,
    [KEY_kernel_launch_latency] = "0 cycles|7 cycles|300 cycles|40 us",
    [KEY_kernel_concurrent] = "1|2|3|128",
    [KEY_dispatch_latency] = "1 cycle|13 cycles|80 cycles|500 cycles",
    [KEY_sm_count] = "1|2|3|5|7|12",
    [KEY_sm_per_cluster] = "1|1|2|3|8",
    [KEY_sm_sub_cores] = "1|2|3|4|8",
    [KEY_sm_threads] = "256|608|2048",
    [KEY_sm_blocks] = "1|2|3|32",
    [KEY_sm_register_granule] = "1|8",
    [KEY_sm_register_banks] = "1|2|3|8",
    [KEY_sm_register_bank_reads] = "1|2",
    [KEY_fetch_piece] = "128|2 KiB",
    [KEY_sm_active_warps] = "1|2|6",
    [KEY_sm_issue_width] = "1|2",
    [KEY_tensor_macs_per_cycle] = "0|512|4096",
    [KEY_tensor_group_queue] = "1|3|16",
    [KEY_tma_outstanding] = "1|7|512",
    [KEY_tma_queue] = "1|2|32",
    [KEY_dsm_bytes_per_cycle] = "5|32|4096",
    [KEY_lsu_queue] = "1|2|3|16",
    [KEY_shared_carveouts] = "none|none|96 KiB|0, 8 KiB, 32 KiB, 96 KiB",
    [KEY_shared_reserved_per_block] = "0|1 KiB",
    [KEY_shared_banks] = "1|16|31|32|32|64",
    [KEY_l1_size] = "512|2 KiB|97 KiB|128 KiB",
    [KEY_l1_sets] = "1|3|4|4",
    [KEY_l1_line] = LINES,
    [KEY_l1_banks] = "1|3|4|64",
    [KEY_l1_mshrs] = "1|3|16|512",
    [KEY_l1_mshr_merges] = "1|2|8",
    [KEY_l1_miss_queue] = "1|4|16",
    [KEY_l1_write_buffer] = "0|0|1|8",
    [KEY_noc_latency] = "1 cycle|9 cycles|80 cycles|80 cycles|100 ns",
    [KEY_noc_flit] = "7|32|40|256",
    [KEY_noc_header] = "1|8|50",
    [KEY_noc_blocking] = "0|0|90|100",
    [KEY_noc_outstanding] = "1|5|512|512",
    [KEY_chip_count] = "1|1|2|3",
    [KEY_chip_latency] = "1 cycle|30 cycles|100 cycles",
    [KEY_chip_bytes_per_cycle] = "9|100|1 KiB",
    [KEY_l2_slices_per_channel] = "1|2|3",
    [KEY_l2_sets] = "1|2|5|32",
    [KEY_l2_ways] = "1|2|3|16",
    [KEY_l2_line] = LINES,
    [KEY_l2_sectors_per_cycle] = "1|2|3",
    [KEY_l2_mshrs] = "1|3|16|192",
    [KEY_l2_mshr_merges] = "1|2|8",
    [KEY_l2_reply_queue] = "1|4|64",
    [KEY_dram_channels] = "1|2|3|5|6|6",
    [KEY_dram_channel_interleave] = "32|256|4 KiB",
    [KEY_dram_banks] = "1|3|16|64",
    [KEY_dram_bank_groups] = "1|3|4",
    [KEY_dram_row_size] = "256|2 KiB",
    [KEY_dram_bank_interleave] = "32|256|2 KiB",
    [KEY_dram_interleaved_banks] = "1|2|3",
    [KEY_dram_bytes_per_cycle] = "12|32|64",
    [KEY_dram_burst] = "24|32|64",
    [KEY_dram_queue] = "1|5|64",
    [KEY_dram_outstanding] = "1|9|128|128",
    [KEY_dram_refi] = "0 cycles|50 cycles|1 us",
    [KEY_limit_cycles] = "0|0|0|0|0|0|0|0|0|0|700|2048|5000",
    [KEY_limit_thread_instructions] = "0|0|0|0|0|0|0|0|0|0|1000|20000",
    [KEY_limit_blocks] = "0|0|0|0|0|0|0|0|0|0|3|11",
    [KEY_stats_curve_sampling] = "0|1|3",
    [KEY_stats_request_sampling] = "0|0|1|7",
};

static char *pick(struct dice *dice, const char *values)
{
    size_t count = 1;
    for (const char *at = values; *at; at++)
        count += *at == '|';
    for (uint64_t skipped = roll(dice, count); skipped; skipped--)
        values += strcspn(values, "|") + 1;
    return format_text("%.*s", (int)strcspn(values, "|"), values);
}

/* nullptr keeps the default. */
static char *random_value(struct dice *dice, enum key_id id)
{
    const struct key *key = &config_keys[id];
    if (VALUES[id])
        return pick(dice, VALUES[id]);
    if (key->kind == KIND_CHOICE)
        return format_text("%s", key->choices[roll(dice, key->most + 1)]);
    if (key->kind == KIND_FLAG && one_in(dice, 2))
        return pick(dice, "yes|no");
    if (key->kind == KIND_TIME && one_in(dice, 3))
        return pick(dice, "0 cycles|1 cycle|2 cycles|5 cycles|11 ns|70 cycles");
    return nullptr;
}

/* Leaves the settings as they are if the change is refused. */
static struct settings *try_change(struct settings *settings, const char *key, const char *value)
{
    struct settings *changed = settings_copy(settings);
    char *assignment = format_text("%s=%s", key, value);
    struct config config;
    struct error error;
    bool is_accepted =
        settings_assign(changed, assignment, &error) && settings_resolve(changed, &config, &error);
    free(assignment);
    settings_free(is_accepted ? settings : changed);
    return is_accepted ? changed : settings;
}

struct settings *random_gpu(struct dice *dice)
{
    /* Every count of parts divides this. */
    struct settings *settings = try_change(settings_new(), "dram.channels", "6");
    for (enum key_id id = 0; id < KEY_TOTAL; id++) {
        char *value = random_value(dice, id);
        if (value)
            settings = try_change(settings, config_keys[id].name, value);
        free(value);
    }
    return settings;
}
