/* A config as rows of keys and values, which a later release with other keys can still read. */
#include "config/keys.h"
#include "results/layout.h"
#include "results/utf8.h"

#include <stdlib.h>
#include <string.h>

/* Sees a single value as a list of one. */
static struct size_list values_of(const struct config *config, enum key_id id)
{
    if (config_keys[id].kind == KIND_SIZES)
        return *(const struct size_list *)((const char *)config + config_keys[id].offset);
    return (struct size_list){1, {config_number(config, id)}};
}

static const char *unit_of(const struct key *key)
{
    static const char *const cycles[CLOCK_COUNT] = {
        [CLOCK_CORE] = "core cycles",
        [CLOCK_NOC] = "network cycles",
        [CLOCK_L2] = "L2 cycles",
        [CLOCK_DRAM] = "DRAM cycles",
    };
    static const char *const units[] = {
        [KIND_COUNT] = "",       [KIND_SIZE] = "bytes", [KIND_SIZES] = "bytes",
        [KIND_FREQUENCY] = "Hz", [KIND_FLAG] = "flag",  [KIND_CHOICE] = "choice",
    };
    return key->kind == KIND_TIME ? cycles[key->clock] : units[key->kind];
}

void config_to_rows(const struct config *config, struct buffer *rows)
{
    for (enum key_id id = 0; id < KEY_TOTAL; id++) {
        struct size_list values = values_of(config, id);
        for (uint64_t i = 0; i < values.count; i++) {
            struct config_row *row = BUFFER_PUSH(rows, struct config_row);
            copy_valid_utf8(row->key, sizeof row->key, config_keys[id].name);
            copy_valid_utf8(row->unit, sizeof row->unit, unit_of(&config_keys[id]));
            row->value = values.bytes[i];
        }
    }
}

bool config_from_rows(struct config *config, const struct config_row *rows, size_t count)
{
    for (const struct key *key = config_keys; key < config_keys + KEY_TOTAL; key++) {
        struct size_list values = {};
        for (size_t i = 0; i < count && values.count < MAX_SIZES; i++)
            if (strcmp(rows[i].key, key->name) == 0)
                values.bytes[values.count++] = rows[i].value;
        void *place = (char *)config + key->offset;
        if (key->kind == KIND_SIZES)
            *(struct size_list *)place = values;
        else if (values.count && !values.bytes[0] && key->least && key->kind != KIND_TIME)
            return false;
        else if (values.count)
            *(uint64_t *)place = values.bytes[0];
    }
    return true;
}

char *differing_keys(const struct config *a, const struct config *b)
{
    char *list = nullptr;
    for (enum key_id id = 0; id < KEY_TOTAL; id++) {
        struct size_list left = values_of(a, id), right = values_of(b, id);
        if (memcmp(&left, &right, (1 + left.count) * sizeof(uint64_t)) == 0)
            continue;
        char *longer =
            format_text("%s%s%s", list ? list : "", list ? ", " : "", config_keys[id].name);
        free(list);
        list = longer;
    }
    return list;
}
