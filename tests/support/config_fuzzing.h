/* What the fuzzers of the config parsers share. */
#pragma once

#include "config/settings.h"

/* Aborts if the settings resolve, but the text that we write for them gives another config. */
void check_config_loads_back(const struct settings *settings);
