/* --kernels, --kernel-name and --warm. */
#pragma once

#include <argp.h>

/* An argp child. At ARGP_KEY_INIT, its parent puts a struct trace_options * in child_inputs. */
extern const struct argp kernel_options_argp;
/* The same without --warm, for a command that does not simulate. */
extern const struct argp kernel_choice_argp;
