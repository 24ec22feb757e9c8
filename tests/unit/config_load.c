/* INI files, presets, and the text that we write. */
#include "base/memory.h"
#include "base/numbers.h"
#include "config/presets.h"
#include "config/value.h"
#include "support/config_files.h"
#include "support/suite.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static struct config config_of_text(const char *text)
{
    write_config_file("gpu.ini", text);
    return accepted_config("gpu.ini", nullptr);
}

static void assert_text_refused(const char *text, const char *part)
{
    write_config_file("gpu.ini", text);
    assert_config_refused("gpu.ini", nullptr, part);
}

CASE(values_take_their_units)
{
    struct config config = config_of_text("[clock]\ncore = 1.5 GHz\n"
                                          "[l1]\nsize = 192 KiB\nsectored = no\n"
                                          "[l2]\nwrite_policy = evict\n"
                                          "[shared]\ncarveouts = 0, 96 KiB\n");
    assert_int_equal(config.clock_core, 1500000000);
    assert_int_equal(config.l1_size, 196608);
    assert_int_equal(config.l1_sectored, 0);
    assert_int_equal(config.l2_write_policy, WRITE_EVICT);
    assert_int_equal(config.shared_carveouts.count, 2);
    assert_int_equal(config.shared_carveouts.bytes[1], 98304);
}

CASE(files_as_people_save_them_read_as_clean_ones)
{
    static const char *const texts[] = {
        "\xEF\xBB\xBF[l2]\r\nways = 12\r\nsets = 48\r\n",
        "[l2]\nways\u00a0=\u00a012\n\ufeffsets = 48",
        "[l2]\rways = 12\rsets = 48",
        "\n\n[ L2 ]  ; cache\n\tWays=12 # half\n    SETS : \"48\"\n",
        "l2.ways = 12\n[sm]\nl2.sets = 48\n",
        "[l2]\nways = 6\nsets = 48\nways = 12\n",
    };
    struct config clean = config_of_text("[l2]\nways = 12\nsets = 48\n");
    assert_int_equal(clean.l2_ways, 12);
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        struct config config = config_of_text(texts[i]);
        assert_memory_equal(&config, &clean, sizeof clean);
    }
}

CASE(a_long_comment_is_fine_and_a_long_value_is_refused)
{
    char *text = format_text("# %0500d\nl2.ways = 12 # %0500d\n", 0, 0);
    assert_int_equal(config_of_text(text).l2_ways, 12);
    free(text);
    text = format_text("\nl2.ways = %05000d\n", 12);
    assert_text_refused(text, "gpu.ini:2: the line has over");
    free(text);
}

CASE(an_unknown_key_gets_its_place_and_the_nearest_one)
{
    assert_text_refused("[l2]\n\nwyas = 12\n",
                        "gpu.ini:3: unknown key 'l2.wyas'; did you mean 'l2.ways'?");
    assert_config_refused("qv100", ASSIGNING("dram.chanels=3"), "did you mean 'dram.channels'?");
}

CASE(an_unknown_key_can_be_ignored_with_a_note)
{
    write_config_file("gpu.ini", "l3.ways = 4\n");
    struct settings *settings = settings_new();
    struct error error;
    assert_true(settings_load_all(settings, (const char *[]){"gpu.ini"}, 1, true, &error));
    assert_string_equal(settings_notes(settings), "gpu.ini:1: ignored the unknown key l3.ways\n");
    settings_free(settings);
}

CASE(a_bad_value_says_what_would_do)
{
    assert_text_refused("sm.count = 0", "gpu.ini:1: sm.count: '0' is outside the range 1 to 16384");
    assert_text_refused("l1.write_policy = back", "'back' is not one of through, evict");
    assert_text_refused("l1.enabled = maybe", "is not yes or no");
    assert_text_refused("l1.latency = 3 KiB", "is not a time");
    assert_text_refused("l1.latency =", "is not a time");
    assert_text_refused("shared.carveouts = 64 KiB, 32 KiB", "must rise");
    assert_text_refused("shared.carveouts = 0, 32, 96 KiB", "needs its unit");
    assert_config_refused("qv100", ASSIGNING("l2.ways"), "is not KEY=VALUE");
}

CASE(no_line_is_silently_dropped)
{
    assert_text_refused("[l2]\nways 12\n", "gpu.ini:2: expected KEY = VALUE");
    assert_text_refused("[l2\nways = 12\n", "gpu.ini:1: expected KEY = VALUE");
    assert_text_refused("[l2] ways = 12\n", "gpu.ini:1: a [section] needs a line of its own");
    assert_text_refused("# nothing\n", "gpu.ini holds no settings");
}

CASE(what_is_not_a_config_is_refused)
{
    assert_config_refused("qv1000", nullptr, "neither a config file nor a preset (a100, ");
    write_config_file("zeros", "l2.ways = 12\n");
    assert_int_equal(truncate("zeros", 100), 0);
    assert_config_refused("zeros", nullptr, "binary or UTF-16");
    assert_int_equal(truncate("zeros", 1 << 21), 0);
    assert_config_refused("zeros", nullptr, "too large");
}

CASE(a_base_is_a_preset_or_a_file_beside_this_one)
{
    assert_int_equal(mkdir("study", 0700), 0);
    write_config_file("study/common.ini", "base = RTX3070\nl2.ways = 8\nl2.sets = 96\n");
    write_config_file("study/point.ini", "base = common.ini\nl2.ways = 4\n");
    struct config config = accepted_config("study/point.ini", nullptr);
    assert_int_equal(config.sm_count, 46);
    assert_int_equal(config.l2_sets, 96);
    assert_int_equal(config.l2_ways, 4);
}

CASE(a_base_comes_first_and_does_not_loop)
{
    assert_text_refused("l2.ways = 4\nbase = a100\n", "gpu.ini:2: `base` must be the first");
    assert_text_refused("base = gpu.ini\n", "over 16 files deep");
    assert_text_refused("\nbase = absent.ini\n", "(reached from gpu.ini:2)");
}

static struct config resolved(const struct settings *settings)
{
    struct config config = {};
    struct error error;
    if (!settings_resolve(settings, &config, &error))
        fail_msg("%s", error.message);
    return config;
}

CASE(a_preset_replaces_all_and_a_plain_file_only_its_keys)
{
    write_config_file("gpu.ini", "l2.ways = 5\n");
    struct settings *settings = settings_new();
    struct error error;
    assert_true(settings_load_all(settings, (const char *[]){"a100", "qv100", "gpu.ini"}, 3, false,
                                  &error));
    struct config config = resolved(settings);
    struct config expected = accepted_config("qv100", ASSIGNING("l2.ways=5"));
    assert_memory_equal(&config, &expected, sizeof config);
    settings_free(settings);
}

CASE(a_copy_changes_alone)
{
    struct settings *original = settings_new();
    struct error error;
    assert_true(settings_assign(original, "l2.ways=3", &error));
    struct settings *copy = settings_copy(original);
    assert_true(settings_assign(original, "l2.ways=7", &error));
    settings_free(original);
    assert_int_equal(resolved(copy).l2_ways, 3);
    settings_free(copy);
}

static void assert_loads_back_as(char *text, const struct config *expected)
{
    struct settings *settings = settings_new();
    struct error error;
    assert_true(apply_config_text(settings, text, &error));
    struct config config = resolved(settings);
    assert_memory_equal(&config, expected, sizeof config);
    settings_free(settings);
    free(text);
}

CASE(every_preset_resolves_and_its_text_loads_back)
{
    assert_true(preset_count >= 10);
    for (size_t i = 0; i < preset_count; i++) {
        struct settings *settings = settings_new();
        struct error error;
        assert_true(settings_load_all(settings, &presets[i].name, 1, false, &error));
        struct config config = resolved(settings);
        assert_loads_back_as(settings_text(settings), &config);
        assert_loads_back_as(settings_explained(settings, &config), &config);
        settings_free(settings);
    }
}

CASE(random_values_of_every_key_read_back_from_their_text)
{
    for (uint64_t seed = 0; seed < 20 * KEY_TOTAL; seed++) {
        const struct key *key = &config_keys[seed % KEY_TOTAL];
        if (key->kind == KIND_SIZES)
            continue;
        struct value value = {.number = max_of(scramble(seed) % max_of(key->most, 1) +
                                                   (key->most && seed / KEY_TOTAL % 2),
                                               key->least)};
        value.is_picoseconds = key->kind == KIND_TIME && scramble(~seed) % 2;
        if (key->kind == KIND_TIME)
            value.clock = value.is_picoseconds ? key->clock : (enum clock)(scramble(-seed) % 4);
        char *text = value_text(key, &value);
        struct value read;
        struct error error;
        assert_true(value_parse(key, text, &read, &error));
        assert_int_equal(read.number, value.number);
        assert_int_equal(read.clock, value.clock);
        assert_int_equal(read.is_picoseconds, value.is_picoseconds);
        free(text);
    }
}
