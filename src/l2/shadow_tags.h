/* Untimed copies of a slice's tags at other capacities, for the miss-ratio curve. They are the real
 * cache code, with its hash and policy, and never affect the model. */
#pragma once

#include "cache/cache.h"

struct shadow_spec {
    struct cache_spec caches[CURVE_ROWS];
};

struct shadow_tags {
    struct cache caches[CURVE_ROWS];
};

struct shadow_spec shadow_spec_of(const struct cache_spec *real);
struct shadow_tags *shadow_tags_new(const struct shadow_spec *spec, struct arena *arena);
void shadow_tags_archive(struct shadow_tags *shadow, struct archive *archive);
void shadow_tags_empty(struct shadow_tags *shadow);
void shadow_tags_foresee(const struct shadow_tags *shadow, uint64_t line_number);

/* `curve` is the sheet to count in, or nullptr. */
void shadow_tags_read(struct shadow_tags *shadow, const struct cache_access *access,
                      uint64_t *curve);
void shadow_tags_write(struct shadow_tags *shadow, const struct cache_access *access,
                       const uint32_t *bytes, enum write_policy policy,
                       enum write_allocation allocation);
