#include "gen/part.h"

#include "base/memory.h"
#include "base/quantity.h"
#include "gen/gen.h"
#include "registry.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* The limits are those of the largest GPUs. */
enum {
    MAX_SHARED_BYTES = 227 << 10,
    MAX_BLOCK_REGISTERS = 65536,
    MAX_GRID_HEIGHT = 65535,
    REGISTER_GRANULE = 8,
};

#define X(name) extern const struct kind kind_##name;
WORKLOADS(X)
#undef X

#define X(name) &kind_##name,
static const struct kind *const kinds[] = {WORKLOADS(X)};
#undef X

#define X(name) #name,
static const char *const kind_names[] = {WORKLOADS(X)};
#undef X

static const struct parameter common_parameters[COMMON_COUNT] = {
    [COMMON_KERNELS] = {"kernels", PARAMETER_COUNT, "1", "launches", .range = {1, 100000}},
    [COMMON_STREAMS] = {"streams", PARAMETER_COUNT, "1",
                        "streams that the launches take in turn, each with its own arrays",
                        .range = {1, 1024}},
    [COMMON_FIRST_STREAM] = {"first_stream", PARAMETER_COUNT, "1", "the first stream's id",
                             .range = {0, 1000000}},
    [COMMON_HOST_COPY] = {"host_copy", PARAMETER_FLAG, "no",
                          .meaning = "copy the inputs from the host first"},
};

/* A kind's own parameters and the common ones, as one list. */
struct keys {
    size_t count;
    const char *names[MAX_PARAMETERS + COMMON_COUNT];
    struct key {
        const struct parameter *parameter;
        uint64_t *value;
        const char *text; /* nullptr until it is given */
    } keys[MAX_PARAMETERS + COMMON_COUNT];
};

static void add_keys(struct keys *keys, const struct parameter *parameters, size_t count,
                     uint64_t *values)
{
    for (size_t i = 0; i < count && parameters[i].name; i++) {
        keys->names[keys->count] = parameters[i].name;
        keys->keys[keys->count++] = (struct key){&parameters[i], &values[i], nullptr};
    }
}

static bool prefix_error(struct error *error, const char *place)
{
    char *message = format_text("%s", error->message);
    bad_input(error, "%s: %s", place, message);
    free(message);
    return false;
}

static char *trim(char *text)
{
    while (isspace((unsigned char)*text))
        text++;
    for (char *end = strchr(text, '\0'); end > text && isspace((unsigned char)end[-1]);)
        *--end = '\0';
    return text;
}

static bool take_setting(struct keys *keys, char *setting, struct error *error)
{
    const char *name = trim(strsep(&setting, "="));
    size_t found = 0;
    if (!*name && !setting)
        return true;
    if (!find_name("key", name, keys->names, keys->count, &found, error))
        return false;
    struct key *key = &keys->keys[found];
    if (!setting)
        return bad_input(error, "%s needs a value, as in %s=%s", name, name,
                         key->parameter->fallback);
    if (key->text)
        return bad_input(error, "%s is given twice", name);
    key->text = trim(setting);
    return true;
}

static bool parse_settings(char *settings, struct part *part, struct error *error)
{
    struct keys keys = {};
    add_keys(&keys, part->kind->parameters, MAX_PARAMETERS, part->values);
    add_keys(&keys, common_parameters, COMMON_COUNT, part->common);
    while (settings)
        if (!take_setting(&keys, strsep(&settings, ","), error))
            return false;
    for (const struct key *key = keys.keys; key < keys.keys + keys.count; key++) {
        const char *text = key->text ? key->text : key->parameter->fallback;
        if (!parameter_parse(key->parameter, text, key->value, error))
            return prefix_error(error, key->parameter->name);
    }
    return true;
}

static bool check_limits(const struct launch *launch, struct error *error)
{
    uint64_t threads = (uint64_t)launch->block[0] * launch->block[1] * launch->block[2];
    if (launch->grid[0] > MAX_BLOCKS || max_of(launch->grid[1], launch->grid[2]) > MAX_GRID_HEIGHT)
        return bad_input(error, "a grid of %" PRIu64 " x %" PRIu64 " blocks is too large for a GPU",
                         launch->grid[0], launch->grid[1]);
    if (launch->shared_bytes > MAX_SHARED_BYTES)
        return bad_input(error, "a block needs %s of shared memory; the limit is %s",
                         format_size(launch->shared_bytes).text,
                         format_size(MAX_SHARED_BYTES).text);
    if (threads * launch->registers > MAX_BLOCK_REGISTERS)
        return bad_input(error, "a block needs %" PRIu64 " x %u registers; the limit is %d in all",
                         threads, launch->registers, MAX_BLOCK_REGISTERS);
    for (unsigned i = 0; i < MAX_ARRAYS; i++)
        if (launch->arrays[i].bytes > MAX_FOOTPRINT)
            return bad_input(error, "an array needs %s; the limit is %s",
                             format_size(launch->arrays[i].bytes).text,
                             format_size(MAX_FOOTPRINT).text);
    return true;
}

static bool plan(struct part *part, struct error *error)
{
    struct launch *launch = &part->launch;
    if (!part->kind->plan(part->values, launch, error))
        return false;
    double blocks = (double)part->common[COMMON_KERNELS];
    uint64_t threads = 1;
    for (unsigned axis = 0; axis < 3; axis++) {
        launch->grid[axis] = max_of(launch->grid[axis], 1);
        launch->block[axis] = (uint32_t)max_of(launch->block[axis], 1);
        blocks *= (double)launch->grid[axis];
        threads *= launch->block[axis];
    }
    launch->cluster = (uint32_t)max_of(launch->cluster, 1);

    /* With no active lanes, a warp jumps over the whole kernel. The middle block is typical. */
    struct warp survey = {.block = {(launch->grid[0] - 1) / 2}};
    part->kind->run(part->values, &survey);
    part->slot_count = survey.next_slot + 1; /* and the EXIT */
    if (!launch->registers)                  /* the last one named may be the first of four */
        launch->registers = (uint32_t)round_up(survey.named_registers + 3, REGISTER_GRANULE);

    double steps = blocks * (double)divide_up(threads, WARP_LANES) * (survey.skipped_steps + 1);
    if (steps > MAX_WARP_INSTRUCTIONS)
        return bad_input(error, "that is about %.2g warp instructions; the limit is %.2g", steps,
                         MAX_WARP_INSTRUCTIONS);
    return check_limits(launch, error);
}

bool part_parse(char *text, struct part *part, struct error *error)
{
    size_t found = 0;
    if (!find_name("workload", trim(strsep(&text, ":")), kind_names, COUNT_OF(kinds), &found,
                   error))
        return prefix_error(error, "gen");
    *part = (struct part){.kind = kinds[found]};
    if (parse_settings(text, part, error) && plan(part, error))
        return true;
    char *place = format_text("gen:%s", kind_names[found]);
    prefix_error(error, place);
    free(place);
    return false;
}

static void print_parameters(const struct parameter *parameters, size_t count, FILE *out)
{
    for (size_t i = 0; i < count && parameters[i].name; i++)
        parameter_print(&parameters[i], out);
}

void gen_print_kinds(FILE *out)
{
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        fprintf(out, "%s: %s\n", kind_names[i], kinds[i]->summary);
        print_parameters(kinds[i]->parameters, MAX_PARAMETERS, out);
        fputc('\n', out);
    }
    fputs("Every kind also takes:\n", out);
    print_parameters(common_parameters, COMMON_COUNT, out);
}
