#include "compare/match.h"

#include <inttypes.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/numbers.h"
#include "compare/kernel_name.h"

enum { SIDES = 2 };

/* The launches that are still to be matched. Those of one class cannot be told apart. */
struct side {
    struct launch_list list;
    size_t count;
    size_t *places, *classes;
    char **keys;
    size_t *class_sizes;
    bool has_templates, has_shapes;
};

static struct side new_side(struct launch_list list, size_t most_classes)
{
    struct side side = {.list = list,
                        .places = allocate(list.count, sizeof(size_t)),
                        .classes = allocate(list.count, sizeof(size_t)),
                        .keys = allocate(list.count, sizeof(char *)),
                        .class_sizes = allocate(most_classes, sizeof(size_t)),
                        .has_shapes = true};
    for (size_t i = 0; i < list.count; i++) {
        struct launch *launch = &list.launches[i];
        if (launch->verdict == MATCH_GIVEN)
            continue;
        char *key = kernel_name_key(launch->name);
        launch->partner = NO_PARTNER;
        side.has_templates |= strchr(key, '<') != nullptr;
        side.has_shapes &= launch->blocks && launch->threads_per_block;
        side.keys[side.count] = key;
        side.places[side.count++] = i;
    }
    return side;
}

static void free_side(struct side *side)
{
    for (size_t i = 0; i < side->count; i++)
        free(side->keys[i]);
    free(side->keys);
    free(side->places);
    free(side->classes);
    free(side->class_sizes);
}

static struct launch *launch_at(const struct side *side, size_t index)
{
    return &side->list.launches[side->places[index]];
}

/* Classes are numbered by what both sides can tell. True if the sides share one. */
static bool classify(struct side sides[SIDES], bool by_name, bool by_shape)
{
    const char *name_end = sides[0].has_templates && sides[1].has_templates ? "" : "<";
    json_t *classes = json_object();
    bool is_shared = false;
    for (struct side *side = sides; side < sides + SIDES; side++) {
        memset(side->class_sizes, 0, (sides[0].count + sides[1].count) * sizeof(size_t));
        for (size_t i = 0; i < side->count; i++) {
            const struct launch *launch = launch_at(side, i);
            char *key =
                format_text("%" PRIu64 " %" PRIu64 " %.*s", by_shape ? launch->blocks : 0,
                            by_shape ? launch->threads_per_block : 0,
                            by_name ? (int)strcspn(side->keys[i], name_end) : 0, side->keys[i]);
            if (!json_object_get(classes, key))
                json_object_set_new_nocheck(classes, key,
                                            json_integer((json_int_t)json_object_size(classes)));
            side->classes[i] = (size_t)json_integer_value(json_object_get(classes, key));
            side->class_sizes[side->classes[i]]++;
            is_shared |= side != sides && sides[0].class_sizes[side->classes[i]];
            free(key);
        }
    }
    json_decref(classes);
    return is_shared;
}

static void pair(const struct side *one, size_t index, const struct side *other, size_t other_index,
                 enum match_verdict verdict)
{
    struct launch *a = launch_at(one, index), *b = launch_at(other, other_index);
    a->partner = other->places[other_index];
    b->partner = one->places[index];
    a->verdict = b->verdict = verdict;
}

/* Where all of `part` runs unbroken within `whole`, if in just one place (Knuth, Morris, Pratt). */
static size_t find_only_run(const struct side *whole, const struct side *part)
{
    size_t *fallback = allocate(part->count + 1, sizeof(size_t));
    for (size_t i = 1, length = 0; i < part->count; i++) {
        while (length && part->classes[i] != part->classes[length])
            length = fallback[length];
        length += part->classes[i] == part->classes[length];
        fallback[i + 1] = length;
    }
    size_t runs = 0, start = 0;
    for (size_t i = 0, length = 0; part->count && i < whole->count; i++) {
        while (length && (length == part->count || whole->classes[i] != part->classes[length]))
            length = fallback[length];
        length += whole->classes[i] == part->classes[length];
        if (length == part->count) {
            runs++;
            start = i + 1 - length;
        }
    }
    free(fallback);
    return runs == 1 ? start : NO_PARTNER;
}

/* One side is often a stretch of the other: a range of kernels was traced, or profiled. */
static bool pair_as_stretch(struct side sides[SIDES], enum match_verdict verdict)
{
    bool is_first_longer = sides[0].count > sides[1].count;
    const struct side *whole = &sides[!is_first_longer], *part = &sides[is_first_longer];
    size_t start = find_only_run(whole, part);
    for (size_t i = 0; start != NO_PARTNER && i < part->count; i++)
        pair(part, i, whole, start + i, verdict);
    return start != NO_PARTNER;
}

static void pair_within_classes(struct side sides[SIDES], bool from_first,
                                enum match_verdict verdict)
{
    /* Each class's launches on the second side, as a list. */
    size_t class_count = sides[0].count + sides[1].count;
    size_t *first = allocate(class_count, sizeof(size_t));
    size_t *next = allocate(sides[1].count, sizeof(size_t));
    for (size_t class = 0; class < class_count; class++)
        first[class] = NO_PARTNER;
    for (size_t i = sides[1].count; i-- > 0;) {
        next[i] = first[sides[1].classes[i]];
        first[sides[1].classes[i]] = i;
    }
    for (size_t i = 0; i < sides[0].count; i++) {
        size_t class = sides[0].classes[i];
        bool is_clear = from_first || sides[0].class_sizes[class] == sides[1].class_sizes[class];
        if (is_clear && first[class] != NO_PARTNER) {
            pair(&sides[0], i, &sides[1], first[class], verdict);
            first[class] = next[first[class]];
        }
    }
    free(first);
    free(next);
}

static void explain(const struct side *side, const struct side *other, bool is_settled)
{
    for (size_t i = 0; i < side->count; i++) {
        struct launch *launch = launch_at(side, i);
        launch->alike_here = side->class_sizes[side->classes[i]];
        launch->alike_there = other->class_sizes[side->classes[i]];
        if (launch->partner == NO_PARTNER && launch->alike_there)
            launch->verdict = is_settled ? MATCH_SURPLUS : MATCH_AMBIGUOUS;
    }
}

void match_launches(struct launch_list ours, struct launch_list theirs, bool from_first)
{
    size_t most_classes = ours.count + theirs.count;
    struct side sides[SIDES] = {new_side(ours, most_classes), new_side(theirs, most_classes)};
    bool has_shapes = sides[0].has_shapes && sides[1].has_shapes;
    bool has_given = sides[0].count < ours.count;

    /* Shapes alone are evidence only if the lists agree in them from end to end. */
    bool is_settled = !classify(sides, true, false) && has_shapes && !has_given &&
                      sides[0].count == sides[1].count && classify(sides, false, true) &&
                      pair_as_stretch(sides, MATCH_BY_SHAPE);
    if (!is_settled) {
        classify(sides, true, has_shapes);
        is_settled = pair_as_stretch(sides, MATCH_BY_NAME);
    }
    if (!is_settled)
        pair_within_classes(sides, from_first, MATCH_BY_NAME);

    for (int side = 0; side < SIDES; side++)
        explain(&sides[side], &sides[!side], is_settled || from_first);
    free_side(&sides[0]);
    free_side(&sides[1]);
}
