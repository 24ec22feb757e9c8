/* --kernels, --kernel-name and --warm, for the commands that simulate. */
#pragma once

#include <argp.h>

/* An argp child. At ARGP_KEY_INIT, its parent puts a struct trace_options * in child_inputs. */
extern const struct argp kernel_options_argp;
