/* Reads the CSV that Nsight Compute exports: its raw page or its details page. */
#pragma once

#include "base/error.h"
#include "base/memory.h"
#include "compare/number.h"

/* What a value must look like, which can settle how `69.988` is meant. */
enum value_kind { ANY_NUMBER, WHOLE_NUMBER };

struct nsight_metric {
    const char *name; /* a metric's name, or its label on the details page */
    enum dimension dimension;
    enum value_kind kind;
};

struct nsight_request {
    const struct nsight_metric *metrics;
    size_t metric_count;
    enum decimal_mark mark; /* DECIMAL_UNKNOWN leaves it to the file's numbers */
};

struct nsight_launch {
    uint64_t id;
    size_t line;
    char *name;
    uint64_t blocks, threads_per_block; /* 0 if the export does not say */
    struct reading *values; /* for each metric requested, in base units; NaN if absent */
};

struct nsight_export {
    struct nsight_launch *launches; /* in launch order */
    size_t launch_count;
    char *device;         /* nullptr if the export does not say */
    size_t skipped_lines; /* of other output below the header */
};

enum { NSIGHT_MOST_BYTES = 1 << 30, NSIGHT_MOST_LAUNCHES = 1 << 18 };

bool nsight_read(const char *path, const struct nsight_request *request,
                 struct nsight_export *export, struct error *error);
/* `path` is only for messages. */
bool nsight_parse(const char *path, const char *text, size_t size,
                  const struct nsight_request *request, struct nsight_export *export,
                  struct error *error);
void nsight_free(struct nsight_export *export);
