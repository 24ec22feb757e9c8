/* Writes settings as INI. */
#include "config/store.h"

#include "base/quantity.h"
#include "config/derived.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { COMMENT_COLUMN = 44 };

static double nanoseconds(const struct config *config, double cycles, enum clock clock)
{
    return 1e9 * cycles / (double)clock_hertz(config, clock);
}

static void write_time_both_ways(FILE *out, const struct config *config, enum key_id id, int column)
{
    enum clock clock = config_keys[id].clock;
    uint64_t cycles = config_number(config, id);
    fprintf(out, "%*s# %" PRIu64 " %s cycle%s = %.2f ns",
            column < COMMENT_COLUMN ? COMMENT_COLUMN - column : 1, "", cycles, clock_names[clock],
            cycles == 1 ? "" : "s", nanoseconds(config, (double)cycles, clock));
}

/* With a config, a comment gives what each time came to. */
static void write_keys(FILE *out, const struct settings *settings, const struct config *config)
{
    struct key_order order = keys_by_section();
    for (size_t i = 0; i < KEY_TOTAL; i++) {
        enum key_id id = order.ids[i];
        const struct key *key = &config_keys[id];
        if (order.starts_section[i])
            fprintf(out, "%s[%s]\n", i ? "\n" : "", key->section);
        char *text = value_text(key, &settings->values[id]);
        int column = fprintf(out, "%s = %s", name_in_section(key), text);
        free(text);
        if (config && key->kind == KIND_TIME)
            write_time_both_ways(out, config, id, column);
        fputc('\n', out);
    }
}

static void write_notes(FILE *out, const char *notes)
{
    if (*notes)
        fputs("# Notes\n", out);
    while (*notes) {
        int length = (int)strcspn(notes, "\r\n");
        fprintf(out, "#   %.*s\n", length, notes);
        notes += length + 1;
        if (!*notes)
            fputc('\n', out);
    }
}

static void write_rate(FILE *out, const char *label, double rate, const char *unit)
{
    if (rate > 0)
        fprintf(out, "#   %-24s%12.1f %s\n", label, rate / 1e9, unit);
}

static void write_peaks(FILE *out, const struct peak_rates *peak)
{
    fputs("#\n# Peak rates\n", out);
    write_rate(out, "issue", peak->warp_instructions, "G warp instructions/s");
    write_rate(out, "shared memory", peak->shared_bytes, "GB/s");
    write_rate(out, "L1", peak->l1_bytes, "GB/s");
    write_rate(out, "network, each way", peak->noc_bytes, "GB/s");
    write_rate(out, "between parts", peak->chip_bytes, "GB/s");
    write_rate(out, "L2", peak->l2_bytes, "GB/s");
    write_rate(out, "DRAM", peak->dram_bytes, "GB/s");
    write_rate(out, "fp64", peak->fp64_flops, "Gflop/s");
    write_rate(out, "fp32", peak->fp32_flops, "Gflop/s");
    write_rate(out, "fp16", peak->fp16_flops, "Gflop/s");
    write_rate(out, "tensor, dense fp16", peak->tensor_flops, "Gflop/s");
}

static void write_latency(FILE *out, const struct config *config, const char *label, double cycles)
{
    fprintf(out, "#   %-24s%12.1f core cycles = %.1f ns\n", label, cycles,
            nanoseconds(config, cycles, CLOCK_CORE));
}

static void write_latencies(FILE *out, const struct config *config,
                            const struct unloaded_latencies *latency)
{
    fputs("#\n# Unloaded latencies\n", out);
    write_latency(out, config, "shared memory", latency->shared);
    if (config->l1_enabled)
        write_latency(out, config, "L1 hit", latency->l1_hit);
    if (config->l2_enabled)
        write_latency(out, config, "L2 hit", latency->l2_hit);
    write_latency(out, config, "DRAM, open row", latency->dram_open_row);
    write_latency(out, config, "DRAM, closed row", latency->dram_closed_row);
    if (config->chip_count > 1)
        write_latency(out, config, "added by a remote part", latency->remote_extra);
}

static void write_figures(FILE *out, const struct config *config)
{
    struct derived_figures figures = derive_figures(config);
    fprintf(out, "\n# %" PRIu64 " SMs in %" PRIu64 " clusters\n", config->sm_count,
            figures.clusters);
    fprintf(out, "# L2 size: %s in %" PRIu64 " slices\n", format_size(figures.l2_size).text,
            figures.l2_slices);
    write_peaks(out, &figures.peak);
    write_latencies(out, config, &figures.latency);
}

char *settings_explained(const struct settings *settings, const struct config *config)
{
    char *text = nullptr;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    if (!out)
        panic("out of memory");
    if (config)
        write_notes(out, settings_notes(settings));
    write_keys(out, settings, config);
    if (config)
        write_figures(out, config);
    if (fclose(out) != 0)
        panic("out of memory");
    return text;
}

char *settings_text(const struct settings *settings)
{
    return settings_explained(settings, nullptr);
}
