#include "support/config_files.h"

#include "base/memory.h"
#include "config/ini_file.h"
#include "config/store.h"
#include "support/testing.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

int enter_config_folder(void **state)
{
    char *folder = format_text("%s/warploom-config-XXXXXX", P_tmpdir);
    *state = folder;
    return mkdtemp(folder) ? chdir(folder) : -1;
}

static int remove_entry(const char *path, [[maybe_unused]] const struct stat *status,
                        [[maybe_unused]] int type, [[maybe_unused]] struct FTW *walk)
{
    return remove(path);
}

int leave_config_folder(void **state)
{
    int result = nftw(*state, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
    free(*state);
    return result;
}

void write_config_file(const char *path, const char *text)
{
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    fputs(text, file);
    assert_int_equal(fclose(file), 0);
}

static bool apply_entry(void *settings, const struct ini_entry *entry, struct error *error)
{
    return settings_set_named(settings, entry->key, entry->value, entry->place, error);
}

bool apply_config_text(struct settings *settings, const char *text, struct error *error)
{
    return visit_ini_entries(text, "text", apply_entry, settings, error);
}

static bool try_config(const char *name, const char *const *assignments, struct config *config,
                       struct error *error)
{
    struct settings *settings = settings_new();
    bool ok = settings_load_all(settings, &name, 1, false, error);
    for (; ok && assignments && *assignments; assignments++)
        ok = settings_assign(settings, *assignments, error);
    ok = ok && settings_resolve(settings, config, error);
    settings_free(settings);
    return ok;
}

struct config accepted_config(const char *name, const char *const *assignments)
{
    struct config config = {};
    struct error error;
    if (!try_config(name, assignments, &config, &error))
        fail_msg("%s", error.message);
    return config;
}

void assert_config_refused(const char *name, const char *const *assignments, const char *part)
{
    struct config config;
    struct error error = {};
    assert_false(try_config(name, assignments, &config, &error));
    assert_int_equal(error.status, STATUS_BAD_INPUT);
    assert_contains(error.message, part);
}
