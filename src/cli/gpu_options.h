/* --gpu, --set and --ignore-unknown, for the commands that take a GPU. */
#pragma once

#include "base/memory.h"
#include "config/settings.h"

#include <argp.h>

/* Starts as all zeros. The texts stay those of argv. */
struct gpu_options {
    struct buffer configs, assignments; /* of const char * */
    bool ignore_unknown;
};

/* An argp child. At ARGP_KEY_INIT, its parent puts a struct gpu_options * in child_inputs. */
extern const struct argp gpu_options_argp;

/* As --gpu does. */
void gpu_options_add_config(struct gpu_options *options, const char *name);

/* Each --gpu in turn, or the default GPU, and then each --set. nullptr after an error. */
struct settings *gpu_options_load(const struct gpu_options *options, struct error *error);
/* What to call the GPU: the names given to --gpu. The caller frees it. */
char *gpu_options_name(const struct gpu_options *options);

void gpu_options_free(struct gpu_options *options);
