/* GPGPU-Sim's options, read by its own token rules. The last setting of each wins. */
#pragma once

#include "base/memory.h"
#include "config/settings.h"

enum option_id {
#define READ(id, ...) GPGPUSIM_##id,
#define UNMODELLED(...)
#define IDLE(...)
#include "config/gpgpusim/options.def"
#undef READ
#undef UNMODELLED
#undef IDLE
};

struct option_value {
    char *text, *place; /* both nullptr if it was not given */
};

struct unknown_option {
    char *name, *place;
};

struct options {
    struct settings *settings; /* takes the notes */
    struct option_value *values;
    struct buffer unknown; /* of struct unknown_option */
    unsigned depth, files_read;
};

/* A GPGPU-Sim config describes a whole GPU, so this resets the settings. */
struct options *options_new(struct settings *settings);
void options_free(struct options *options);

/* Whether the text starts with an option, as no INI file does. */
bool looks_like_options(const char *text);
/* Messages call the text `name`. */
bool options_read_text(struct options *options, const char *text, const char *name,
                       struct error *error);
bool options_read_file(struct options *options, const char *path, struct error *error);
bool options_read_arguments(struct options *options, size_t count, char *const *arguments,
                            struct error *error);

/* Refuses all unknown options at once, or notes them. Notes the unmodelled ones. */
bool options_review(const struct options *options, bool ignore_unknown, struct error *error);

const char *option_name(enum option_id id);
/* As given, or else Accel-Sim's default. */
const char *option_text(const struct options *options, enum option_id id);
/* Whether any instruction timing was given, as trace.config does. */
bool options_time_instructions(const struct options *options);
