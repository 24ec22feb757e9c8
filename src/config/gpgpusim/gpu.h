/* Turns GPGPU-Sim's options into our keys. */
#pragma once

#include "config/gpgpusim/options.h"

bool import_gpu(const struct options *options, bool ignore_unknown, struct error *error);
