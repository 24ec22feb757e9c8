/* Converts times to cycles, and refuses a GPU that cannot exist. */
#include "config/store.h"

#include "base/numbers.h"
#include "base/quantity.h"
#include "config/derived.h"

#include <inttypes.h>
#include <stdlib.h>

enum { MAX_CLOCK_RATIO = 64, MAX_L1_WAYS = 4096, MAX_PORTS = 65534 };
constexpr uint64_t MAX_SLICE_BYTES = UINT64_C(1) << 30;
constexpr uint64_t MAX_LEVEL_BYTES = UINT64_C(1) << 34;

struct review {
    const struct settings *settings;
    const struct config *config;
    struct error *error;
};

/* Adds to the error what each key is, and where it was set. */
static bool blame_keys(const struct review *review, const enum key_id *ids)
{
    for (const char *separator = ":"; *ids != KEY_TOTAL; ids++, separator = ",") {
        const char *place = review->settings->places[*ids];
        char *text = value_text(&config_keys[*ids], &review->settings->values[*ids]);
        bad_input(review->error, "%s%s %s = %s (%s)", review->error->message, separator,
                  config_keys[*ids].name, text, place ? place : "default");
        free(text);
    }
    return false;
}

#define KEYS(...) ((const enum key_id[]){__VA_ARGS__, KEY_TOTAL})
/* Whether the rule holds. If not, the error has the reason and the keys involved. */
#define REQUIRE(review, rule, keys, ...)                                                           \
    ((rule) || bad_input((review)->error, "impossible config: " __VA_ARGS__) ||                    \
     blame_keys(review, keys))

static const enum key_id clock_keys[CLOCK_COUNT] = {[CLOCK_CORE] = KEY_clock_core,
                                                    [CLOCK_NOC] = KEY_clock_noc,
                                                    [CLOCK_L2] = KEY_clock_l2,
                                                    [CLOCK_DRAM] = KEY_clock_dram};

static bool check_clocks(const struct review *review)
{
    for (enum clock fast = 0; fast < CLOCK_COUNT; fast++)
        for (enum clock slow = 0; slow < CLOCK_COUNT; slow++)
            if (!REQUIRE(review,
                         clock_hertz(review->config, fast) <=
                             MAX_CLOCK_RATIO * clock_hertz(review->config, slow),
                         KEYS(clock_keys[fast], clock_keys[slow]),
                         "one clock may be at most %d times as fast as another", MAX_CLOCK_RATIO))
                return false;
    return true;
}

static bool convert_time(const struct review *review, enum key_id id, uint64_t *cycles)
{
    const struct key *key = &config_keys[id];
    const struct value *time = &review->settings->values[id];
    uint64_t per_second =
        time->is_picoseconds ? PICOSECONDS_PER_SECOND : clock_hertz(review->config, time->clock);
    unsigned __int128 scaled =
        (unsigned __int128)time->number * clock_hertz(review->config, key->clock);
    unsigned __int128 whole = (scaled + per_second - 1) / per_second;
    *cycles = max_of((uint64_t)whole, key->least);
    return REQUIRE(review, whole <= key->most, KEYS(id),
                   "this time may be at most %" PRIu64 " %s cycles", key->most,
                   clock_names[key->clock]);
}

static bool check_at_most(const struct review *review, enum key_id low, enum key_id high)
{
    return REQUIRE(
        review, config_number(review->config, low) <= config_number(review->config, high),
        KEYS(high, low), "%s may not be below %s", config_keys[high].name, config_keys[low].name);
}

static bool check_orders(const struct review *review)
{
#define UNIT_ORDER(NAME, name, what) {KEY_##name##_interval, KEY_##name##_latency},
    static const enum key_id rising[][2] = {{KEY_l2_line, KEY_dram_channel_interleave},
                                            {KEY_l2_line, KEY_dram_bank_interleave},
                                            {KEY_dram_bank_interleave, KEY_dram_row_size},
                                            UNITS(UNIT_ORDER)};
#undef UNIT_ORDER
    for (size_t i = 0; i < COUNT_OF(rising); i++)
        if (!check_at_most(review, rising[i][0], rising[i][1]))
            return false;
    return true;
}

static bool check_powers_of_two(const struct review *review)
{
    static const enum key_id sizes[] = {KEY_l1_line, KEY_l2_line, KEY_dram_channel_interleave,
                                        KEY_dram_bank_interleave, KEY_dram_row_size};
    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        if (!REQUIRE(review, count_bits(config_number(review->config, sizes[i])) == 1,
                     KEYS(sizes[i]), "this size must be a power of two"))
            return false;
    return true;
}

static bool check_sm(const struct review *review)
{
    const struct config *config = review->config;
    const struct size_list *carveouts = &config->shared_carveouts;
    uint64_t largest = carveouts->count ? carveouts->bytes[carveouts->count - 1] : 0;
    uint64_t way = config->l1_sets * config->l1_line;
    return REQUIRE(review, config->sm_threads % WARP_LANES == 0, KEYS(KEY_sm_threads),
                   "an SM holds whole warps of %d threads", WARP_LANES) &&
           REQUIRE(review, !carveouts->count || largest >= config->shared_size,
                   KEYS(KEY_shared_carveouts, KEY_shared_size),
                   "the largest carve-out must hold all of shared memory") &&
           REQUIRE(review, config->l1_size >= largest + way,
                   KEYS(KEY_l1_size, KEY_shared_carveouts, KEY_l1_sets, KEY_l1_line),
                   "the L1 needs one way (%s) beside the largest carve-out",
                   format_size(way).text) &&
           REQUIRE(review, config->l1_size / way <= MAX_L1_WAYS,
                   KEYS(KEY_l1_size, KEY_l1_sets, KEY_l1_line),
                   "the L1 may have at most %d ways, so give it more sets", MAX_L1_WAYS) &&
           REQUIRE(review, config->sm_count * config->l1_size <= MAX_LEVEL_BYTES,
                   KEYS(KEY_sm_count, KEY_l1_size), "the L1s may hold at most %s in all",
                   format_size(MAX_LEVEL_BYTES).text);
}

static bool check_memory_system(const struct review *review)
{
    const struct config *config = review->config;
    struct derived_figures figures = derive_figures(config);
    uint64_t slice = config->l2_sets * config->l2_ways * config->l2_line;
    return REQUIRE(
               review, figures.clusters + figures.l2_slices <= MAX_PORTS,
               KEYS(KEY_sm_count, KEY_sm_per_cluster, KEY_dram_channels, KEY_l2_slices_per_channel),
               "the network joins at most %d SM clusters and L2 slices", MAX_PORTS) &&
           REQUIRE(review, config->dram_channels % config->chip_count == 0,
                   KEYS(KEY_dram_channels, KEY_chip_count),
                   "the parts of the GPU must have equally many channels") &&
           REQUIRE(review, slice <= MAX_SLICE_BYTES && slice * figures.l2_slices <= MAX_LEVEL_BYTES,
                   KEYS(KEY_l2_sets, KEY_l2_ways, KEY_l2_line, KEY_dram_channels,
                        KEY_l2_slices_per_channel),
                   "the L2 may hold at most %s in a slice and %s in all",
                   format_size(MAX_SLICE_BYTES).text, format_size(MAX_LEVEL_BYTES).text) &&
           REQUIRE(review, !config->dram_refi || config->dram_rfc < config->dram_refi,
                   KEYS(KEY_dram_rfc, KEY_dram_refi), "a refresh must end before the next is due");
}

static void *field_of(struct config *config, enum key_id id)
{
    return (char *)config + config_keys[id].offset;
}

bool settings_resolve(const struct settings *settings, struct config *config, struct error *error)
{
    struct review review = {settings, config, error};
    for (enum key_id id = 0; id < KEY_TOTAL; id++) {
        if (config_keys[id].kind == KIND_SIZES)
            *(struct size_list *)field_of(config, id) = settings->values[id].sizes;
        else
            *(uint64_t *)field_of(config, id) = settings->values[id].number;
    }
    if (!check_clocks(&review))
        return false;
    for (enum key_id id = 0; id < KEY_TOTAL; id++)
        if (config_keys[id].kind == KIND_TIME && !convert_time(&review, id, field_of(config, id)))
            return false;
    return check_powers_of_two(&review) && check_orders(&review) && check_sm(&review) &&
           check_memory_system(&review);
}
