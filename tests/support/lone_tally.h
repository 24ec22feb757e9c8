/* Somewhere for a component on its own to count: one kernel, in slot 0. */
#pragma once

#include "stats/tally.h"

struct tally *lone_tally_new(const struct config *config);
void lone_tally_free(struct tally *tally);
