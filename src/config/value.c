#include "config/value.h"

#include "base/memory.h"
#include "base/nearest.h"
#include "base/numbers.h"
#include "base/quantity.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { NANOSECOND = 1000, MICROSECOND = 1000 * NANOSECOND, MILLISECOND = 1000 * MICROSECOND };

static bool parse_time(const struct key *key, const char *text, struct value *value,
                       struct error *error)
{
    /* Two spellings for each clock in the order of enum clock, the key's own clock, then time. */
    static const struct quantity_unit units[] = {
        {"core cycles", 1},
        {"core cycle", 1},
        {"noc cycles", 1},
        {"noc cycle", 1},
        {"l2 cycles", 1},
        {"l2 cycle", 1},
        {"dram cycles", 1},
        {"dram cycle", 1},
        {"cycles", 1},
        {"cycle", 1},
        {"", 1},
        {"ps", 1},
        {"ns", NANOSECOND},
        {"us", MICROSECOND},
        {"\u00b5s", MICROSECOND},
        {"\u03bcs", MICROSECOND},
        {"ms", MILLISECOND},
    };
    enum { FIRST_OF_OWN_CLOCK = 2 * CLOCK_COUNT, FIRST_OF_TIME = FIRST_OF_OWN_CLOCK + 3 };
    const struct quantity_unit *unit = parse_quantity(
        text, units, COUNT_OF(units), "a time, such as 80 cycles, 100 core cycles or 140 ns",
        &value->number, error);
    if (!unit)
        return false;
    ptrdiff_t place = unit - units;
    value->clock = place < FIRST_OF_OWN_CLOCK ? (enum clock)(place / 2) : key->clock;
    value->is_picoseconds = place >= FIRST_OF_TIME;
    return true;
}

static bool add_size(const struct key *key, const char *text, struct size_list *sizes,
                     struct error *error)
{
    uint64_t bytes;
    if (!parse_size(text, &bytes, error))
        return false;
    /* In "8, 16 KiB" the first would silently be bytes. */
    if (bytes && !text[strspn(text, "0123456789. \t")])
        return bad_input(error, "each size of the list needs its unit, and %" PRIu64 " has none",
                         bytes);
    if (bytes > key->most)
        return bad_input(error, "a size may be at most %s", format_size(key->most).text);
    if (sizes->count == MAX_SIZES)
        return bad_input(error, "the list may hold at most %d sizes", MAX_SIZES);
    if (sizes->count && bytes <= sizes->bytes[sizes->count - 1])
        return bad_input(error, "the sizes must rise, and %s does not", format_size(bytes).text);
    sizes->bytes[sizes->count++] = bytes;
    return true;
}

static bool parse_sizes(const struct key *key, const char *text, struct size_list *sizes,
                        struct error *error)
{
    if (strcasecmp(text, "none") == 0)
        return true;
    char *items = format_text("%s", text), *rest = items;
    bool ok = true;
    while (ok && rest)
        ok = add_size(key, strsep(&rest, ","), sizes, error);
    free(items);
    return ok;
}

static bool find_word(const char *text, const char *const *words, size_t count, uint64_t *place)
{
    for (*place = 0; *place < count; ++*place)
        if (strcasecmp(text, words[*place]) == 0)
            return true;
    return false;
}

static bool parse_flag(const char *text, uint64_t *flag, struct error *error)
{
    static const char *const words[] = {"no", "yes", "false", "true", "off", "on", "0", "1"};
    if (!find_word(text, words, COUNT_OF(words), flag))
        return bad_input(error, "'%.80s' is not yes or no", text);
    *flag %= 2;
    return true;
}

static bool refuse_as_outside(const struct key *key, const char *text, const char *relation,
                              struct error *error)
{
    char *range = value_range(key);
    bad_input(error, "'%.80s' is %s %s", text, relation, range);
    free(range);
    return false;
}

static bool check_range(const struct key *key, const char *text, uint64_t number,
                        struct error *error)
{
    return (number >= key->least && number <= key->most) ||
           refuse_as_outside(key, text, "outside the range", error);
}

bool value_parse(const struct key *key, const char *text, struct value *value, struct error *error)
{
    *value = (struct value){};
    uint64_t *number = &value->number;
    switch (key->kind) {
    case KIND_COUNT:
        return parse_count(text, number, error) && check_range(key, text, *number, error);
    case KIND_SIZE:
        return parse_size(text, number, error) && check_range(key, text, *number, error);
    case KIND_FREQUENCY:
        return parse_frequency(text, number, error) && check_range(key, text, *number, error);
    case KIND_SIZES:
        return parse_sizes(key, text, &value->sizes, error);
    case KIND_TIME: /* Its range depends on the clocks, so it is checked when they are known. */
        return parse_time(key, text, value, error);
    case KIND_FLAG:
        return parse_flag(text, number, error);
    case KIND_CHOICE:
        break;
    }
    return find_word(text, key->choices, key->most + 1, number) ||
           refuse_as_outside(key, text, "not one of", error);
}

static char *sizes_text(const struct size_list *sizes)
{
    struct quantity_text texts[MAX_SIZES];
    const char *names[MAX_SIZES] = {"none"};
    for (size_t i = 0; i < sizes->count; i++) {
        texts[i] = format_size(sizes->bytes[i]);
        names[i] = texts[i].text;
    }
    return list_names(names, max_of(sizes->count, 1));
}

static struct quantity_text number_text(const struct key *key, uint64_t number)
{
    if (key->kind == KIND_SIZE || key->kind == KIND_SIZES)
        return format_size(number);
    return key->kind == KIND_FREQUENCY ? format_frequency(number) : format_decimal(number, 1, "");
}

char *value_text(const struct key *key, const struct value *value)
{
    switch (key->kind) {
    case KIND_SIZES:
        return sizes_text(&value->sizes);
    case KIND_TIME:
        if (value->is_picoseconds)
            return format_text("%s", format_decimal(value->number, NANOSECOND, "ns").text);
        return format_text("%" PRIu64 " %s cycle%s", value->number, clock_names[value->clock],
                           value->number == 1 ? "" : "s");
    case KIND_FLAG:
        return format_text("%s", value->number ? "yes" : "no");
    case KIND_CHOICE:
        return format_text("%s", key->choices[value->number]);
    default:
        return format_text("%s", number_text(key, value->number).text);
    }
}

char *value_range(const struct key *key)
{
    struct quantity_text least = number_text(key, key->least), most = number_text(key, key->most);
    switch (key->kind) {
    case KIND_SIZES:
        return format_text("none, or up to %d sizes of %s to %s", MAX_SIZES, least.text, most.text);
    case KIND_TIME:
        return format_text("%s to %s %s cycles", least.text, most.text, clock_names[key->clock]);
    case KIND_FLAG:
        return format_text("yes, no");
    case KIND_CHOICE:
        return list_names(key->choices, key->most + 1);
    default:
        return key->most == UINT64_MAX ? format_text("%s and up", least.text)
                                       : format_text("%s to %s", least.text, most.text);
    }
}
