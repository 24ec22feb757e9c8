/* The model's state, by unit, so that a run resumes on any number of ranks.
 *
 * The state is a series of sections: what all ranks have in common, then for each rank that wrote
 * it, that rank's counts and each of its units. */
#include "run/simulation.h"

#include <stdlib.h>
#include <unistd.h>

constexpr uint64_t COMMON_SECTION = UINT64_MAX;
constexpr uint64_t COUNTS_SECTION = UINT64_MAX - 1;

struct section_head {
    uint64_t subject; /* a unit, or one of the above */
    uint64_t size;
};

char *checkpoint_path_of(const char *output)
{
    size_t length = strlen(output);
    if (length > 3 && strcmp(output + length - 3, ".h5") == 0)
        length -= 3;
    return format_text("%.*s.checkpoint.h5", (int)length, output);
}

static void archive_common(struct simulation *simulation, struct archive *archive)
{
    struct gpu *gpu = simulation->gpu;
    ARCHIVE(archive, simulation->now);
    ARCHIVE(archive, gpu->last_kernel_end);
    archive_buffer(archive, &simulation->unknown_opcodes.counts);
    ARCHIVE(archive, simulation->unresolved_waits);
    archive_buffer(archive, &gpu->ended_launches);
    dispatcher_archive(&gpu->dispatcher, archive);
    struct buffer slots = gpu_open_launches(gpu);
    for (size_t i = 0; i < BUFFER_COUNT(&slots, uint16_t); i++) {
        uint16_t slot = BUFFER_ITEMS(&slots, uint16_t)[i];
        struct kernel_facts facts = {};
        if (!archive_is_restoring(archive))
            facts = gpu->tally.records[slot]->facts;
        ARCHIVE(archive, facts);
        if (archive_is_restoring(archive))
            gpu_open_launch(gpu, slot, &facts);
    }
    buffer_free(&slots);
}

/* Counts are sums, so on a resume it does not matter which rank takes them. */
static void archive_counts(struct simulation *simulation, struct archive *archive)
{
    struct tally *tally = &simulation->gpu->tally;
    bool is_restoring = archive_is_restoring(archive);
    uint64_t thread_instructions = simulation->thread_instructions;
    struct timeline *timeline = is_restoring ? allocate(1, sizeof *timeline) : &tally->timeline;
    struct buffer restored = {}, slots = gpu_open_launches(simulation->gpu);
    ARCHIVE(archive, thread_instructions);
    archive_table(archive, timeline, sizeof *timeline);
    archive_buffer(archive, is_restoring ? &restored : &tally->requests);
    if (is_restoring) {
        simulation->thread_instructions += thread_instructions;
        timeline_add(&tally->timeline, timeline);
        buffer_append(&tally->requests, restored.data, restored.size);
        free(timeline);
    }
    for (size_t i = 0; i < BUFFER_COUNT(&slots, uint16_t); i++) {
        struct kernel_record *record = tally->records[BUFFER_ITEMS(&slots, uint16_t)[i]];
        struct buffer packed = {};
        if (!is_restoring)
            record_pack(record, &packed);
        archive_buffer(archive, &packed);
        if (is_restoring)
            record_add_packed(record, packed.data);
        buffer_free(&packed);
    }
    buffer_free(&restored);
    buffer_free(&slots);
}

static bool archive_section(struct simulation *simulation, uint64_t subject,
                            struct archive *archive, struct error *error)
{
    if (subject == COMMON_SECTION)
        archive_common(simulation, archive);
    else if (subject == COUNTS_SECTION)
        archive_counts(simulation, archive);
    else if (!gpu_archive_unit(simulation->gpu, (uint32_t)subject, archive, error))
        return false;
    *error = simulation->gpu->commons.error;
    return !gpu_has_error(simulation->gpu);
}

static void save_section(struct simulation *simulation, uint64_t subject, struct buffer *state)
{
    size_t start = state->size;
    struct error only_when_restoring;
    buffer_extend(state, sizeof(struct section_head));
    archive_section(simulation, subject, &(struct archive){.saved = state}, &only_when_restoring);
    struct section_head head = {subject, state->size - start - sizeof head};
    memcpy(state->data + start, &head, sizeof head);
}

bool save_checkpoint(struct simulation *simulation, struct error *error)
{
    const struct buffer *units = &simulation->gpu->own_units;
    struct buffer own = {}, state = {};
    if (is_first_rank(simulation))
        save_section(simulation, COMMON_SECTION, &own);
    save_section(simulation, COUNTS_SECTION, &own);
    for (size_t i = 0; i < BUFFER_COUNT(units, uint32_t); i++)
        save_section(simulation, BUFFER_ITEMS(units, uint32_t)[i], &own);
    comm_gather(simulation->comm, &own, &state, nullptr);
    buffer_free(&own);
    bool ok = write_outcome(simulation, &state, error);
    buffer_free(&state);
    simulation->owns_checkpoint |= ok;
    return ok;
}

static bool restore_sections(struct simulation *simulation, const struct buffer *state,
                             struct error *error)
{
    struct archive all = {.next = state->data, .end = state->data + state->size};
    while (all.next < all.end) {
        struct section_head head;
        ARCHIVE(&all, head);
        struct archive section = {.next = all.next, .end = all.next + head.size};
        all.next = section.end;
        uint32_t rank = comm_rank(simulation->comm);
        bool is_own =
            head.subject == COMMON_SECTION ||
            rank == (head.subject == COUNTS_SECTION ? 0 : simulation->owners[head.subject]);
        if (is_own && !archive_section(simulation, head.subject, &section, error))
            return false;
    }
    return true;
}

bool resume_from_checkpoint(struct simulation *simulation, struct error *error)
{
    struct buffer state = {};
    bool ok = !is_first_rank(simulation) || access(simulation->checkpoint_path, F_OK) != 0 ||
              results_resume(simulation->writer, simulation->checkpoint_path, &state, error);
    ok = comm_agree(simulation->comm, ok, 0, error);
    if (ok) {
        comm_broadcast(simulation->comm, 0, &state);
        simulation->owns_checkpoint = state.size;
        ok = !state.size ||
             comm_agree(simulation->comm, restore_sections(simulation, &state, error), 0, error);
    }
    buffer_free(&state);
    return ok;
}
