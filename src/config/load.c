/* Finds out what a config's name stands for, and applies it. */
#include "config/store.h"

#include "config/ini_file.h"
#include "config/presets.h"
#include "config/text.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

struct loading {
    struct settings *settings;
    bool ignore_unknown;
    int depth; /* of `base` */
};

struct ini_loading {
    struct loading loading;
    const char *name;
    size_t entries;
};

static bool load_all(struct loading loading, const char *const *names, size_t count,
                     struct error *error);

static bool load_base(const struct ini_loading *ini, const struct ini_entry *entry,
                      struct error *error)
{
    struct loading deeper = ini->loading;
    if (ini->entries > 1)
        return bad_input(error, "%s: `base` must be the first setting", entry->place);
    if (++deeper.depth >= MAX_INCLUDE_DEPTH)
        return bad_input(error, "%s: `base` goes over %d files deep; does one name itself?",
                         entry->place, MAX_INCLUDE_DEPTH);
    char *name = path_beside(find_preset(entry->value) ? "" : ini->name, entry->value);
    bool ok = load_all(deeper, (const char *const[]){name}, 1, error);
    free(name);
    if (!ok && ini->loading.depth == 0)
        bad_input(error, "%s (reached from %s)", error->message, entry->place);
    return ok;
}

static bool apply_entry(void *context, const struct ini_entry *entry, struct error *error)
{
    struct ini_loading *ini = context;
    struct settings *settings = ini->loading.settings;
    ini->entries++;
    const char *dot = strrchr(entry->key, '.');
    if (strcasecmp(dot ? dot + 1 : entry->key, "base") == 0)
        return load_base(ini, entry, error);
    if (ini->loading.ignore_unknown && find_key(entry->key) == KEY_TOTAL) {
        settings_note(settings, "%s: ignored the unknown key %s", entry->place, entry->key);
        return true;
    }
    return settings_set_named(settings, entry->key, entry->value, entry->place, error);
}

static bool load_ini(struct loading loading, const char *text, const char *name,
                     struct error *error)
{
    struct ini_loading ini = {.loading = loading, .name = name};
    if (!visit_ini_entries(text, name, apply_entry, &ini, error))
        return false;
    return ini.entries || bad_input(error, "%s holds no settings", name);
}

static bool load_preset(struct loading loading, const struct preset *preset, struct error *error)
{
    settings_reset(loading.settings);
    char *name = format_text("preset %s", preset->name);
    bool ok = load_ini(loading, preset->text, name, error);
    free(name);
    return ok;
}

static bool refuse_missing(const char *name, struct error *error)
{
    char *names = list_presets();
    bad_input(error, "'%s' is neither a config file nor a preset (%s)", name, names);
    free(names);
    return false;
}

static bool load_one(struct loading loading, const char *name, struct error *error)
{
    const struct preset *preset = find_preset(name);
    if (preset)
        return load_preset(loading, preset, error);
    if (access(name, F_OK) != 0)
        return refuse_missing(name, error);
    char *text = read_config_text(name, error);
    bool ok = text && load_ini(loading, text, name, error);
    free(text);
    return ok;
}

static bool load_all(struct loading loading, const char *const *names, size_t count,
                     struct error *error)
{
    for (size_t i = 0; i < count; i++)
        if (!load_one(loading, names[i], error))
            return false;
    return true;
}

bool settings_load_all(struct settings *settings, const char *const *names, size_t count,
                       bool ignore_unknown, struct error *error)
{
    return load_all((struct loading){settings, ignore_unknown, 0}, names, count, error);
}

bool settings_load(struct settings *settings, const char *name, bool ignore_unknown,
                   struct error *error)
{
    return settings_load_all(settings, &name, 1, ignore_unknown, error);
}

static bool apply_stored_entry(void *settings, const struct ini_entry *entry, struct error *error)
{
    return settings_set_named(settings, entry->key, entry->value, entry->place, error);
}

/* Stored text names no `base`, so a results file from elsewhere cannot make us open other files. */
bool settings_load_text(struct settings *settings, const char *text, const char *name,
                        struct error *error)
{
    return visit_ini_entries(text, name, apply_stored_entry, settings, error);
}
