#include "sweep/grid.h"

#include "base/numbers.h"
#include "config/text.h"
#include "config/value.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

const char *axis_name(const struct axis *axis)
{
    return axis->key ? axis->key->name : GPU_AXIS_NAME;
}

static void axis_free(struct axis *axis)
{
    for (size_t i = 0; i < axis->count; i++)
        free(axis->values[i]);
    free((void *)axis->values);
}

static void add_value(struct axis *axis, char *value)
{
    axis->values = (char **)reallocate((void *)axis->values, axis->count + 1, sizeof value);
    axis->values[axis->count++] = value;
}

static bool parse_key(const char *name, struct axis *axis, struct error *error)
{
    if (strcasecmp(name, GPU_AXIS_NAME) == 0)
        return true;
    enum key_id id = find_key(name);
    if (id == KEY_TOTAL)
        return bad_input(error, "unknown key '%.80s'; did you mean '%s'?", name, nearest_key(name));
    axis->key = &config_keys[id];
    return true;
}

static bool parse_values(char *rest, struct axis *axis, struct error *error)
{
    bool has_own_commas = strchr(rest, ';') || (axis->key && axis->key->kind == KIND_SIZES);
    while (rest) {
        const char *value = trim_blanks(strsep(&rest, has_own_commas ? ";" : ","));
        if (!*value)
            return bad_input(error, "%s has an empty value", axis_name(axis));
        add_value(axis, format_text("%s", value));
    }
    return true;
}

/* In "100,200ns" the first would silently be cycles. */
static bool check_units(const struct axis *axis, struct error *error)
{
    if (!axis->key || (axis->key->kind != KIND_SIZE && axis->key->kind != KIND_TIME))
        return true;
    const char *bare = nullptr, *with_unit = nullptr;
    for (size_t i = 0; i < axis->count; i++) {
        const char *value = axis->values[i];
        if (value[strspn(value, "0123456789.")])
            with_unit = value;
        else if (value[strspn(value, "0.")])
            bare = value;
    }
    return !bare || !with_unit ||
           bad_input(error, "each value of %s needs its unit: '%.80s' has one, and '%.80s' none",
                     axis->key->name, with_unit, bare);
}

/* The caller frees the axis even if this fails. */
static bool parse_axis(const char *text, struct axis *axis, struct error *error)
{
    if (!strchr(text, '='))
        return bad_input(error, "'%.80s' is not a key with values, as in l2.ways=12", text);
    char *copy = format_text("%s", text), *values = copy;
    const char *name = trim_blanks(strsep(&values, "="));
    bool ok = parse_key(name, axis, error) && parse_values(values, axis, error) &&
              check_units(axis, error);
    free(copy);
    return ok;
}

static struct axis *find_axis(struct config_grid *grid, const struct key *key)
{
    for (struct axis *axis = grid->axes; axis <= &grid->axes[grid->key_count]; axis++)
        if (axis->key == key && axis->count)
            return axis;
    return nullptr;
}

bool grid_vary(struct config_grid *grid, const char *text, struct error *error)
{
    struct axis axis = {};
    bool ok = parse_axis(text, &axis, error);
    if (ok && find_axis(grid, axis.key))
        ok = bad_input(error, "%s is varied twice; give its values in one list", axis_name(&axis));
    if (ok && axis.key && grid->key_count + 1 == MAX_AXES_IN_GRID)
        ok = bad_input(error, "a sweep may vary at most %d keys", MAX_AXES_IN_GRID - 1);
    if (ok)
        grid->axes[axis.key ? ++grid->key_count : GPU_AXIS] = axis;
    else
        axis_free(&axis);
    return ok;
}

/* One spelling of each value, so that 1GHz is 1000 MHz. The caller frees it. */
static char *canonical(const struct key *key, const char *text)
{
    struct value value;
    struct error not_a_value;
    return key && value_parse(key, text, &value, &not_a_value) ? value_text(key, &value)
                                                               : format_text("%s", text);
}

static bool choose_baseline(struct axis *axis, const char *text, struct error *error)
{
    char *wanted = canonical(axis->key, text);
    bool is_found = false;
    for (size_t i = 0; !is_found && i < axis->count; i++) {
        char *value = canonical(axis->key, axis->values[i]);
        if ((is_found = strcmp(value, wanted) == 0))
            axis->baseline = i;
        free(value);
    }
    free(wanted);
    return is_found ||
           bad_input(error, "'%.80s' is not among the values of %s", text, axis_name(axis));
}

bool grid_set_baseline(struct config_grid *grid, const char *text, struct error *error)
{
    struct axis chosen = {};
    bool ok = parse_axis(text, &chosen, error);
    struct axis *axis = find_axis(grid, chosen.key);
    if (ok && chosen.count != 1)
        ok = bad_input(error, "give one value of %s, and repeat the option for other keys",
                       axis_name(&chosen));
    else if (ok && !axis)
        ok = bad_input(error, "%s is not varied", axis_name(&chosen));
    else if (ok)
        ok = choose_baseline(axis, chosen.values[0], error);
    axis_free(&chosen);
    return ok;
}

void grid_fix_gpu(struct config_grid *grid, char *name)
{
    add_value(&grid->axes[GPU_AXIS], name);
}

void grid_free(struct config_grid *grid)
{
    for (size_t i = 0; grid->gpus && i < grid->axes[GPU_AXIS].count; i++)
        settings_free(grid->gpus[i]);
    free((void *)grid->gpus);
    for (unsigned axis = 0; axis <= grid->key_count; axis++)
        axis_free(&grid->axes[axis]);
}

size_t grid_size(const struct config_grid *grid)
{
    size_t size = 1;
    for (unsigned axis = 0; axis <= grid->key_count; axis++)
        size = min_of(size * grid->axes[axis].count, MAX_POINTS + 1);
    return size;
}

size_t grid_baseline(const struct config_grid *grid)
{
    size_t config = 0;
    for (unsigned axis = 0; axis <= grid->key_count; axis++)
        config = config * grid->axes[axis].count + grid->axes[axis].baseline;
    return config;
}

size_t grid_place(const struct config_grid *grid, size_t config, unsigned axis)
{
    for (unsigned later = grid->key_count; later > axis; later--)
        config /= grid->axes[later].count;
    return config % grid->axes[axis].count;
}

const char *grid_value(const struct config_grid *grid, size_t config, unsigned axis)
{
    return grid->axes[axis].values[grid_place(grid, config, axis)];
}

char *grid_label(const struct config_grid *grid, size_t config, unsigned except)
{
    char *label = format_text("%s", "");
    for (unsigned axis = 0; axis <= grid->key_count; axis++) {
        const struct key *key = grid->axes[axis].key;
        if (axis == except || grid->axes[axis].count == 1)
            continue;
        char *longer = format_text("%s%s%s%s%s", label, *label ? " " : "", key ? key->name : "",
                                   key ? "=" : "", grid_value(grid, config, axis));
        free(label);
        label = longer;
    }
    return label;
}

struct settings *grid_settings(const struct config_grid *grid, size_t config,
                               struct config *resolved, struct error *error)
{
    struct settings *settings = settings_copy(grid->gpus[grid_place(grid, config, GPU_AXIS)]);
    bool ok = true;
    for (unsigned axis = 1; ok && axis <= grid->key_count; axis++) {
        char *assignment =
            format_text("%s=%s", grid->axes[axis].key->name, grid_value(grid, config, axis));
        ok = settings_assign(settings, assignment, error);
        free(assignment);
    }
    *resolved = (struct config){};
    if (ok && settings_resolve(settings, resolved, error))
        return settings;
    settings_free(settings);
    return nullptr;
}
