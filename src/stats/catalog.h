/* The declarations of counters.def and record.h as tables, for files and reports to walk. */
#pragma once

#include "base/numbers.h"
#include "stats/record.h"

/* Initialises a list from an array. */
#define LIST_OF(array) {array, COUNT_OF(array)}

struct counter_info {
    const char *key, *unit, *nsight, *meaning;
};

struct counter_list {
    const struct counter_info *items;
    unsigned count;
};

struct sheet_info {
    const char *name;
    const char *axes;             /* of its dataset */
    struct counter_list counters; /* empty for the latency sheet, which holds histograms */
};

struct name_list {
    const char *const *names;
    unsigned count;
};

extern const struct sheet_info sheet_infos[SHEET_COUNT];
extern const struct counter_list timeline_counters;
extern const struct counter_info stage_infos[STAGE_COUNT];
/* The names of each enum's values. */
extern const struct name_list occupancy_limit_names, request_kind_names, outcome_names, space_names;

unsigned sheet_rows(const struct config *config, enum sheet sheet); /* 0 for instructions */
