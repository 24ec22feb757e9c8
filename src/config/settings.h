/* Settings as users give them, with their units, before they become a struct config. */
#pragma once

#include "base/error.h"
#include "config/config.h"

#include <stddef.h>

struct settings;

/* Every key at its default. */
struct settings *settings_new(void);
struct settings *settings_copy(const struct settings *settings);
void settings_free(struct settings *settings);

/* Applies each in turn: a preset, an INI file, a GPGPU-Sim config file, or a folder that holds one.
 * All but an INI file without a `base` describe a whole GPU, and so replace what was set before.
 * GPGPU-Sim files that follow one another are read as one config. */
bool settings_load_all(struct settings *settings, const char *const *names, size_t count,
                       bool ignore_unknown, struct error *error);
/* Applies the command line of accel-sim.out, from argv[1] on: `-config FILE` and `-OPTION VALUE`.
 * `--ignore-unknown` or `-ignore_unknown_options 1` skips unknown options. On success `trace` is
 * the value of -trace or its default, which the caller frees. */
bool settings_load_accel_sim(struct settings *settings, int argc, char *const *argv, char **trace,
                             struct error *error);
/* Applies "key=value". */
bool settings_assign(struct settings *settings, const char *assignment, struct error *error);

/* Converts units and checks that the GPU can exist. */
bool settings_resolve(const struct settings *settings, struct config *config, struct error *error);
/* Restates each time as the cycles that it came to, so that it scales when its clock changes. */
void settings_fix_in_cycles(struct settings *settings, const struct config *config);

/* Every key as INI that loads back to the same config. The caller frees it. */
char *settings_text(const struct settings *settings);
/* The same for people: comments add the notes, each time both ways, and the derived figures. */
char *settings_explained(const struct settings *settings, const struct config *config);
/* What an import approximated or ignored, a line each; empty if nothing. */
const char *settings_notes(const struct settings *settings);
