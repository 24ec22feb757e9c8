/* Reads a dataset's entries along its first axis, a chunk at a time. */
#pragma once

#include "results/h5.h"

struct h5_rows {
    hid_t dataset, type;
    int axes; /* 0 if the dataset is missing */
    hsize_t shape[MAX_AXES];
    size_t row_bytes;
    bool is_direct; /* its chunks are as we write them, and need no conversion */
    uint64_t chunk_rows, first;
    uint8_t *chunk;
};

/* Takes over `type`, which is that of an element in memory. */
struct h5_rows rows_open(hid_t file, const char *path, hid_t type);
/* Valid until the next call. nullptr if there is no such row, or it is damaged. */
const void *rows_at(struct h5_rows *rows, uint64_t index);
void rows_close(struct h5_rows *rows);
