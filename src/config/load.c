/* Finds out what a config's name stands for, and applies it. */
#include "config/store.h"

#include "base/numbers.h"
#include "config/gpgpusim/gpu.h"
#include "config/ini_file.h"
#include "config/presets.h"
#include "config/text.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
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

/* The names of one call, and the GPGPU-Sim files among them that are still to be imported. */
struct sequence {
    struct loading loading;
    const char *const *names, *const *end;
    struct options *pending;
};

static bool import_pending(struct sequence *sequence, struct error *error)
{
    bool ok = !sequence->pending ||
              import_gpu(sequence->pending, sequence->loading.ignore_unknown, error);
    options_free(sequence->pending);
    sequence->pending = nullptr;
    return ok;
}

static bool is_trace_config_to_come(const struct sequence *sequence)
{
    for (const char *const *name = sequence->names + 1; name < sequence->end; name++)
        if (strstr(*name, "trace.config"))
            return true;
    return false;
}

/* Accel-Sim keeps instruction timing in a second file, which users rarely think to name. */
static bool read_trace_config_beside(struct sequence *sequence, const char *path,
                                     struct error *error)
{
    static const char *const names[] = {"trace.config", "gpgpusim.trace.config"};
    bool ok = true, is_wanted = !is_trace_config_to_come(sequence) &&
                                !options_time_instructions(sequence->pending);
    for (size_t i = 0; is_wanted && i < COUNT_OF(names); i++) {
        char *beside = path_beside(path, names[i]);
        if (access(beside, F_OK) == 0) {
            settings_note(sequence->loading.settings, "also read %s", beside);
            ok = options_read_file(sequence->pending, beside, error);
            is_wanted = false;
        }
        free(beside);
    }
    return ok;
}

static bool load_options(struct sequence *sequence, const char *text, const char *path,
                         struct error *error)
{
    bool is_first = !sequence->pending;
    if (is_first)
        sequence->pending = options_new(sequence->loading.settings);
    return options_read_text(sequence->pending, text, path, error) &&
           (!is_first || read_trace_config_beside(sequence, path, error));
}

static bool load_file(struct sequence *sequence, const char *path, struct error *error)
{
    char *text = read_config_text(path, error);
    if (!text)
        return false;
    bool ok = looks_like_options(text) ? load_options(sequence, text, path, error)
                                       : import_pending(sequence, error) &&
                                             load_ini(sequence->loading, text, path, error);
    free(text);
    return ok;
}

static bool load_next(struct sequence *sequence, struct error *error)
{
    const char *name = *sequence->names;
    const struct preset *preset = find_preset(name);
    if (preset)
        return import_pending(sequence, error) && load_preset(sequence->loading, preset, error);
    struct stat status = {};
    if (stat(name, &status) != 0 && errno == ENOENT)
        return refuse_missing(name, error);
    const char *slash = name[strlen(name) - 1] == '/' ? "" : "/";
    char *path = S_ISDIR(status.st_mode) ? format_text("%s%sgpgpusim.config", name, slash)
                                         : format_text("%s", name);
    bool ok = load_file(sequence, path, error);
    free(path);
    return ok;
}

static bool load_all(struct loading loading, const char *const *names, size_t count,
                     struct error *error)
{
    struct sequence sequence = {.loading = loading, .names = names, .end = names + count};
    bool ok = true;
    for (; ok && sequence.names < sequence.end; sequence.names++)
        ok = load_next(&sequence, error);
    ok = ok && import_pending(&sequence, error);
    options_free(sequence.pending);
    return ok;
}

bool settings_load_all(struct settings *settings, const char *const *names, size_t count,
                       bool ignore_unknown, struct error *error)
{
    return load_all((struct loading){settings, ignore_unknown, 0}, names, count, error);
}
