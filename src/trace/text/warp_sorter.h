/* Groups lines by warp in bounded memory, keeping their order: an external merge sort. */
#pragma once

#include "base/error.h"

#include <stddef.h>
#include <stdint.h>

struct warp_sorter;

/* Whole lines of one warp, followed by LINE_PADDING readable bytes. */
struct sorted_lines {
    uint64_t warp;
    const char *text, *end;
};

struct warp_sorter *sorter_create(const char *scratch_folder, uint64_t most_bytes);
void sorter_free(struct warp_sorter *sorter);

void sorter_add(struct warp_sorter *sorter, uint64_t warp, const char *line, size_t length);
bool sorter_end_input(struct warp_sorter *sorter, struct error *error);
/* Warps come in rising order, some in several stretches. `text` is nullptr after the last. */
bool sorter_next(struct warp_sorter *sorter, struct sorted_lines *lines, struct error *error);
