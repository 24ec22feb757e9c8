#include "l2/shadow_tags.h"

struct shadow_spec shadow_spec_of(const struct cache_spec *real)
{
    struct shadow_spec spec;
    for (unsigned row = 0; row < CURVE_ROWS; row++) {
        uint64_t eighths = (uint64_t)real->sets.value << row;
        uint64_t sets = max_of(eighths >> CURVE_ACTUAL_ROW, 1);
        spec.caches[row] = *real;
        spec.caches[row].sets = divisor_of(sets);
        /* Where the sets do not divide, the ways make up the difference. */
        spec.caches[row].ways =
            (uint32_t)max_of((eighths * real->ways >> CURVE_ACTUAL_ROW) / sets, 1);
    }
    return spec;
}

struct shadow_tags *shadow_tags_new(const struct shadow_spec *spec, struct arena *arena)
{
    struct shadow_tags *shadow = arena_take(arena, 1, sizeof *shadow);
    for (unsigned row = 0; row < CURVE_ROWS; row++)
        cache_init(&shadow->caches[row], &spec->caches[row], arena);
    return shadow;
}

void shadow_tags_archive(struct shadow_tags *shadow, struct archive *archive)
{
    for (unsigned row = 0; row < CURVE_ROWS; row++)
        cache_archive(&shadow->caches[row], archive);
}

void shadow_tags_empty(struct shadow_tags *shadow)
{
    for (unsigned row = 0; row < CURVE_ROWS; row++)
        cache_empty(&shadow->caches[row], false);
}

void shadow_tags_foresee(const struct shadow_tags *shadow, uint64_t line_number)
{
    for (unsigned row = 0; row < CURVE_ROWS; row++)
        cache_foresee_access(&shadow->caches[row], line_number);
}

void shadow_tags_read(struct shadow_tags *shadow, const struct cache_access *access,
                      uint64_t *curve)
{
    for (size_t row = 0; row < CURVE_ROWS; row++) {
        struct cache_outcome outcome;
        if (cache_read(&shadow->caches[row], access, &outcome) == CACHE_SERVED && outcome.fetch)
            cache_fill(&shadow->caches[row], outcome.line, outcome.fetch);
        if (curve) {
            curve[row * CURVE_COLUMNS + CURVE_READ_SECTORS] += count_bits(access->sectors);
            curve[row * CURVE_COLUMNS + CURVE_READ_MISSES] += count_bits(outcome.misses);
        }
    }
}

void shadow_tags_write(struct shadow_tags *shadow, const struct cache_access *access,
                       const uint32_t *bytes, enum write_policy policy,
                       enum write_allocation allocation)
{
    for (unsigned row = 0; row < CURVE_ROWS; row++) {
        struct cache_outcome outcome;
        cache_write(&shadow->caches[row], access, bytes, policy, allocation, &outcome);
        if (outcome.fetch)
            cache_fill(&shadow->caches[row], outcome.line, outcome.fetch);
    }
}
