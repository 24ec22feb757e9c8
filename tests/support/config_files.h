/* Config files for tests, in a scratch folder that is the working directory while they run. */
#pragma once

#include "config/settings.h"

/* A CMocka group's setup and teardown. */
int enter_config_folder(void **state);
int leave_config_folder(void **state);

void write_config_file(const char *path, const char *text);
/* INI text without a `base`. */
bool apply_config_text(struct settings *settings, const char *text, struct error *error);

/* Loads a preset, file or folder, applies the assignments up to a nullptr, and resolves. */
struct config accepted_config(const char *name, const char *const *assignments);
/* As bad input, with `part` in the message. */
void assert_config_refused(const char *name, const char *const *assignments, const char *part);

#define ASSIGNING(...) ((const char *const[]){__VA_ARGS__, nullptr})
