#include "support/cache_rig.h"
#include "support/dice.h"
#include "support/suite.h"

#include <ctype.h>

enum { STREAMING_PC = 0x100, REUSING_PC = 0x200, MOST_STEPS = 64 };

static bool is_hit(struct cache_rig *rig, uint64_t line, uint32_t pc)
{
    struct cache_access access = rig_access(rig, line * RIG_LINE, 1);
    access.pc = pc;
    if (cache_read(&rig->cache, &access, &rig->outcome) == CACHE_SERVED)
        rig_fill(rig);
    return rig->outcome.hits;
}

/* Each letter is a line; capitals come from one instruction and the rest from another. */
static void assert_hits(const struct replacement_policy *policy, uint32_t ways, const char *lines,
                        const char *expected)
{
    struct cache_rig *rig = cache_rig_new((struct cache_spec){.ways = ways, .replacement = policy});
    char found[MOST_STEPS] = "";
    for (size_t i = 0; lines[i]; i++) {
        uint8_t line = (uint8_t)lines[i];
        found[i] = is_hit(rig, line, isupper(line) ? REUSING_PC : STREAMING_PC) ? 'H' : '.';
    }
    assert_string_equal(found, expected);
    cache_rig_free(rig);
}

CASE(lru_keeps_the_line_that_was_hit)
{
    assert_hits(&replacement_lru, 2, "abacab", "..H.H.");
}

CASE(fifo_ignores_hits)
{
    assert_hits(&replacement_fifo, 2, "abacba", "..H.H.");
}

CASE(srrip_lets_a_short_scan_pass_where_lru_loses_its_lines)
{
    assert_hits(&replacement_lru, 3, "aabcdefa", ".H......");
    assert_hits(&replacement_srrip, 3, "aabcdefa", ".H.....H");
}

CASE(ship_learns_that_an_instructions_lines_are_never_reused)
{
    assert_hits(&replacement_srrip, 2, "AAbcdefghiA", ".H.........");
    assert_hits(&replacement_ship, 2, "AAbcdefghiA", ".H........H");
}

CASE(no_policy_evicts_a_line_with_sectors_on_their_way)
{
#define X(name) &replacement_##name,
    const struct replacement_policy *const policies[] = {REPLACEMENT_POLICIES(X)};
#undef X
    for (size_t i = 0; i < COUNT_OF(policies); i++) {
        struct cache_rig *rig = cache_rig_new((struct cache_spec){.replacement = policies[i]});
        rig_read(rig, 0, 1);
        for (uint64_t line = 1; line < 10; line++)
            is_hit(rig, line, 0);
        assert_int_equal(rig_read(rig, 10 * (uint64_t)RIG_LINE, 1), CACHE_SERVED);
        assert_int_equal(rig_read(rig, 11 * (uint64_t)RIG_LINE, 1), CACHE_STALLED);
        rig_read(rig, 0, 1);
        assert_int_equal(rig->outcome.merged, 1);
        cache_rig_free(rig);
    }
}

/* A policy as a user might add one. It notes the last PC of each event. */
struct sightings {
    uint32_t hit, fill, evict;
};

static void note_hit(const struct replacement_set *set, [[maybe_unused]] uint32_t way, uint32_t pc)
{
    ((struct sightings *)set->cache_state)->hit = pc;
}

static void note_fill(const struct replacement_set *set, [[maybe_unused]] uint32_t way, uint32_t pc)
{
    ((struct sightings *)set->cache_state)->fill = pc;
}

static void note_evict(const struct replacement_set *set, [[maybe_unused]] uint32_t way,
                       uint32_t pc)
{
    ((struct sightings *)set->cache_state)->evict = pc;
}

static int bypass_streams([[maybe_unused]] const struct replacement_set *set, uint32_t pc)
{
    return pc == STREAMING_PC ? VICTIM_BYPASS : 0;
}

static const struct replacement_policy bypassing = {.cache_bytes = sizeof(struct sightings),
                                                    .hit = note_hit,
                                                    .fill = note_fill,
                                                    .evict = note_evict,
                                                    .victim = bypass_streams};

CASE(a_policy_may_bypass_and_then_nothing_changes)
{
    assert_hits(&bypassing, 1, "AbbABB", "...H.H");
}

CASE(a_policy_sees_each_hit_fill_and_eviction_with_its_pc)
{
    struct cache_rig *rig =
        cache_rig_new((struct cache_spec){.ways = 1, .replacement = &bypassing});
    const struct sightings *seen = rig->cache.policy_state;
    is_hit(rig, 1, 0x10);
    is_hit(rig, 1, 0x20);
    assert_memory_equal(seen, (&(struct sightings){0x20, 0x10, 0}), sizeof *seen);
    is_hit(rig, 2, 0x30);
    assert_memory_equal(seen, (&(struct sightings){0x20, 0x30, 0x30}), sizeof *seen);
    cache_rig_free(rig);
}

/* The textbook forms, with a time or a prediction for each way. */
enum { MOST_SETS = 7, MOST_WAYS = 40, DISTANT = 3 };
enum textbook { TEXTBOOK_LRU, TEXTBOOK_FIFO, TEXTBOOK_SRRIP, TEXTBOOKS };

struct naive_line {
    uint64_t number, time;
    unsigned prediction;
    uint8_t valid, dirty;
};

static struct naive_line *naive_victim(struct naive_line *set, uint32_t ways, enum textbook policy)
{
    struct naive_line *oldest = set;
    for (struct naive_line *line = set; line < set + ways; line++)
        oldest = line->time < oldest->time ? line : oldest;
    while (policy == TEXTBOOK_SRRIP && oldest->time) {
        for (struct naive_line *line = set; line < set + ways; line++)
            if (line->prediction == DISTANT)
                return line;
        for (struct naive_line *line = set; line < set + ways; line++)
            line->prediction++;
    }
    return oldest;
}

static struct naive_line *naive_touch(struct naive_line *set, uint32_t ways, enum textbook policy,
                                      struct naive_line wanted, struct naive_line *evicted)
{
    for (struct naive_line *line = set; line < set + ways; line++) {
        if (line->time && line->number == wanted.number) {
            line->time = policy == TEXTBOOK_FIFO ? line->time : wanted.time;
            line->prediction = 0;
            return line;
        }
    }
    struct naive_line *line = naive_victim(set, ways, policy);
    *evicted = *line;
    *line = wanted;
    return line;
}

static void compare_with_textbook(struct dice *dice, enum textbook policy)
{
    const struct replacement_policy *const policies[] = {&replacement_lru, &replacement_fifo,
                                                         &replacement_srrip};
    uint32_t sets = 1 + (uint32_t)roll(dice, MOST_SETS), ways = 1 + (uint32_t)roll(dice, MOST_WAYS);
    struct cache_rig *rig = cache_rig_new((struct cache_spec){
        .sets = divisor_of(sets), .ways = ways, .replacement = policies[policy]});
    struct naive_line lines[MOST_SETS][MOST_WAYS] = {};
    for (uint64_t time = 1; time <= 3000; time++) {
        uint64_t number = scramble(roll(dice, 2 * (uint64_t)sets * ways)) >> 8;
        uint8_t sectors = (uint8_t)(1 + roll(dice, 15));
        struct naive_line evicted = {}, wanted = {number, time, .prediction = DISTANT - 1};
        struct naive_line *line = naive_touch(lines[number % sets], ways, policy, wanted, &evicted);
        struct cache_access access = rig_access(rig, number * RIG_LINE, sectors);
        if (one_in(dice, 3)) {
            cache_write(&rig->cache, &access, nullptr, WRITE_BACK, ALLOCATE_LAZY, &rig->outcome);
            line->dirty |= sectors;
        } else {
            cache_read(&rig->cache, &access, &rig->outcome);
            rig_fill(rig);
        }
        assert_int_equal(rig->outcome.hits, sectors & line->valid);
        assert_int_equal(rig->outcome.misses, sectors & ~line->valid);
        assert_int_equal(rig->outcome.evicted_dirty, evicted.dirty);
        if (evicted.dirty)
            assert_int_equal(rig->outcome.evicted_address, evicted.number * RIG_LINE);
        line->valid |= sectors;
    }
    cache_rig_free(rig);
}

CASE(random_accesses_hit_and_evict_as_in_the_textbook)
{
    struct dice dice = dice_of(0);
    for (unsigned trial = 0; trial < 90; trial++)
        compare_with_textbook(&dice, trial % TEXTBOOKS);
}
