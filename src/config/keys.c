#include "config/keys.h"

#include "base/nearest.h"

#include <string.h>
#include <strings.h>

/* These bounds keep the model's arithmetic on times from overflowing. */
constexpr uint64_t LEAST_HERTZ = 1'000'000;
constexpr uint64_t MOST_HERTZ = 100'000'000'000;
#define MOST_CYCLES(id) (UINT64_C(1) << ((id) == KEY_kernel_launch_latency ? 26 : 20))
constexpr uint64_t MOST_LISTED_BYTES = UINT64_C(1) << 26;

#define NAME_OF(choice) #choice,
#define CHOICES(list) ((const char *const[]){list(NAME_OF)})
#define ROW(part, word, initial, what, ...)                                                        \
    {.name = #part "." #word,                                                                      \
     .section = #part,                                                                             \
     .default_text = (initial),                                                                    \
     .meaning = (what),                                                                            \
     .offset = offsetof(struct config, part##_##word),                                             \
     __VA_ARGS__},

#define COUNT(part, word, initial, low, high, what)                                                \
    ROW(part, word, initial, what, .kind = KIND_COUNT, .least = (low), .most = (high))
#define SIZE(part, word, initial, low, high, what)                                                 \
    ROW(part, word, initial, what, .kind = KIND_SIZE, .least = (low), .most = (high))
#define SIZES(part, word, initial, what)                                                           \
    ROW(part, word, initial, what, .kind = KIND_SIZES, .most = MOST_LISTED_BYTES)
#define FREQUENCY(part, word, initial, what)                                                       \
    ROW(part, word, initial, what, .kind = KIND_FREQUENCY, .least = LEAST_HERTZ, .most = MOST_HERTZ)
#define TIME(part, word, own, initial, low, what)                                                  \
    ROW(part, word, initial, what, .kind = KIND_TIME, .clock = CLOCK_##own, .least = (low),        \
        .most = MOST_CYCLES(KEY_##part##_##word))
#define FLAG(part, word, initial, what) ROW(part, word, initial, what, .kind = KIND_FLAG, .most = 1)
#define CHOICE(part, word, list, initial, what)                                                    \
    ROW(part, word, initial, what, .kind = KIND_CHOICE,                                            \
        .choices = (const char *const[]){list(NAME_OF)},                                           \
        .most = sizeof CHOICES(list) / sizeof(char *) - 1)

const struct key config_keys[KEY_TOTAL] = {
#include "config/keys.def"
};

const char *const clock_names[CLOCK_COUNT] = {
    [CLOCK_CORE] = "core", [CLOCK_NOC] = "noc", [CLOCK_L2] = "l2", [CLOCK_DRAM] = "dram"};

enum key_id find_key(const char *name)
{
    enum key_id id = 0;
    while (id < KEY_TOTAL && strcasecmp(config_keys[id].name, name) != 0)
        id++;
    return id;
}

const char *nearest_key(const char *name)
{
    const char *names[KEY_TOTAL];
    for (enum key_id id = 0; id < KEY_TOTAL; id++)
        names[id] = config_keys[id].name;
    return nearest_name(name, names, KEY_TOTAL);
}

const char *name_in_section(const struct key *key)
{
    return key->name + strlen(key->section) + 1;
}

struct key_order keys_by_section(void)
{
    struct key_order order = {};
    bool is_placed[KEY_TOTAL] = {};
    size_t count = 0;
    for (enum key_id first = 0; first < KEY_TOTAL; first++) {
        if (is_placed[first])
            continue;
        order.starts_section[count] = true;
        for (enum key_id id = first; id < KEY_TOTAL; id++) {
            if (strcmp(config_keys[id].section, config_keys[first].section) == 0) {
                order.ids[count++] = id;
                is_placed[id] = true;
            }
        }
    }
    return order;
}

uint64_t config_number(const struct config *config, enum key_id id)
{
    uint64_t number;
    memcpy(&number, (const char *)config + config_keys[id].offset, sizeof number);
    return number;
}
