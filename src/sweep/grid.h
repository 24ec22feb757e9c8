/* The configs of a sweep: every combination of its axes' values, the last axis changing fastest. */
#pragma once

#include "base/memory.h"
#include "config/keys.h"
#include "config/settings.h"

#define GPU_AXIS_NAME "gpu"
enum { GPU_AXIS, MAX_AXES_IN_GRID = 17, MAX_POINTS = 100000 };

struct axis {
    const struct key *key; /* nullptr for the GPU */
    char **values;         /* as typed, without the blanks around them */
    size_t count, baseline;
};

struct config_grid {
    struct axis axes[MAX_AXES_IN_GRID]; /* the GPU's has no values until one is added */
    unsigned key_count;                 /* the axes after the GPU's */
    struct settings **gpus;             /* one for each GPU; the grid frees them */
};

/* Both take KEY=VALUE,VALUE... as users type it, where the key may be `gpu`. An unknown key is an
 * error. A value that the key does not take is none: only its own configs fail. */
bool grid_vary(struct config_grid *grid, const char *text, struct error *error);
bool grid_set_baseline(struct config_grid *grid, const char *text, struct error *error);
/* For a grid that does not vary the GPU. Takes over the name. */
void grid_fix_gpu(struct config_grid *grid, char *name);
void grid_free(struct config_grid *grid);

const char *axis_name(const struct axis *axis);

/* At most MAX_POINTS + 1. */
size_t grid_size(const struct config_grid *grid);
size_t grid_baseline(const struct config_grid *grid);
/* Which of the axis's values a config has. */
size_t grid_place(const struct config_grid *grid, size_t config, unsigned axis);
const char *grid_value(const struct config_grid *grid, size_t config, unsigned axis);
/* "a100 l2.ways=12", without the values of the axis `except` and of axes that have only one. The
 * caller frees it. */
char *grid_label(const struct config_grid *grid, size_t config, unsigned except);
enum { NO_AXIS = MAX_AXES_IN_GRID };

/* nullptr if there can be no such GPU. Otherwise the caller frees it. */
struct settings *grid_settings(const struct config_grid *grid, size_t config,
                               struct config *resolved, struct error *error);
