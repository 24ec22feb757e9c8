/* What a results file holds: its attributes and the columns of its tables. A later release may add
 * to these freely. FORMAT_VERSION rises only if an older reader would misread a file. */
#pragma once

#include "results/reader.h"

#define FORMAT_NAME "warploom results"
enum { FORMAT_VERSION = 1 };

/* The root's attributes. Hashes are 16 hexadecimal digits. */
struct file_header {
    const char *format, *version, *gpu, *trace, *trace_identity, *digest, *stop_reason;
    uint32_t format_version, model_version;
    bool is_complete;
    uint64_t cycles, window_cycles, bin_cycles;
    double wall_seconds;
};

struct hash_texts {
    char identity[17], digest[17];
};

/* The header points into `hashes`. */
struct file_header header_of(const struct run_description *run, const struct run_outcome *outcome,
                             uint64_t digest, struct hash_texts *hashes);

struct config_texts {
    const char *text, *notes;
};

/* A key that is a list has a row for each item. */
struct config_row {
    char key[48];
    uint64_t value;
    char unit[16];
};

struct mapping_row {
    uint32_t kind, index, rank;
    double cost;
};
enum { MAPPED_CLUSTER, MAPPED_PARTITION };

struct prediction_row {
    uint32_t ranks;
    double speedup;
};

struct checkpoint_header {
    uint64_t layout; /* a hash of the tables' columns and chunk sizes */
    uint64_t bytes, checksum;
};

/* A dataset of structs. */
struct table_layout {
    const char *path, *meaning;
    const struct field_list *fields;
    size_t row_size; /* in memory */
};

/* A dataset of counts, with named columns along its last axis. */
struct array_layout {
    char path[32];
    const char *meaning;
    unsigned rows; /* the size of a middle axis; 0 for none */
    struct counter_list columns;
    struct counter_list row_names; /* where rows are more than numbers */
};

/* Of results_kernel, up to its totals. */
extern const struct field_list kernel_fields;
extern const struct field_list header_fields, config_text_fields, checkpoint_fields, rank_fields;

extern const struct table_layout kernel_table, total_table, figure_table, instruction_table,
    request_table, config_table, rank_table, mapping_table, prediction_table;

/* Names the latency sheet's columns, which are numbered rather than declared. */
struct latency_columns {
    struct counter_info infos[LATENCY_COLUMNS];
    char keys[LATENCY_COLUMNS][12];
};

/* The layout points into `latency`. */
struct array_layout sheet_layout(const struct config *config, enum sheet sheet,
                                 struct latency_columns *latency);
struct array_layout timeline_layout(void);
struct array_layout state_layout(void);

/* Appends a struct config_row for each key. */
void config_to_rows(const struct config *config, struct buffer *rows);
/* Leaves keys that have no row as they were, and skips rows that are no key. False if a count is 0
 * that must be more, which figures would divide by. */
bool config_from_rows(struct config *config, const struct config_row *rows, size_t count);
/* The keys whose values differ, separated by commas, or nullptr. The caller frees it. */
char *differing_keys(const struct config *a, const struct config *b);
