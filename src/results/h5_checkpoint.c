/* A checkpoint is a results file that also holds the model's state. */
#include "results/h5_reader.h"
#include "results/h5_writer.h"

#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

static uint64_t layout_signature(const struct results_writer *writer)
{
    uint64_t signature = 0;
    for (unsigned i = 0; i < STREAM_COUNT; i++)
        signature = scramble(signature + stream_signature(writer->streams[i]));
    return signature;
}

static void write_state(const struct results_writer *writer, struct h5_output *output,
                        const struct buffer *state)
{
    struct array_layout layout = state_layout();
    struct h5_stream *stream = stream_of_array(output, layout);
    uint64_t words = state->size / sizeof words, rest = 0;
    for (size_t at = words * sizeof words; at < state->size; at++)
        ((uint8_t *)&rest)[at % sizeof rest] = state->data[at];
    stream_put(stream, 0, state->data, words);
    stream_put(stream, words, &rest, 1);
    stream_finish(stream);
    stream_free(stream);
    struct checkpoint_header header = {layout_signature(writer), state->size,
                                       XXH3_64bits(state->data, state->size)};
    output_attributes(output, layout.path, &checkpoint_fields, &header);
}

bool results_save_checkpoint(struct results_writer *writer, const char *path,
                             const struct run_outcome *outcome, const struct buffer *state,
                             struct error *error)
{
    struct h5_output output;
    bool ok = output_create(&output, path, error);
    if (ok) {
        struct run_outcome so_far = *outcome;
        so_far.is_complete = false;
        writer_begin_file(writer, &output);
        for (unsigned i = 0; i < STREAM_COUNT; i++)
            if (writer_has_stream(writer, i))
                stream_copy_to(writer->streams[i], &output);
        writer_end_file(writer, &output, &so_far);
        write_state(writer, &output, state);
        ok = output_is_sound(&writer->output, error) && output_commit(&output, true, error);
    }
    output_close(&output);
    return ok;
}

static bool check_same_run(const struct results_writer *writer, const struct results *saved,
                           const struct checkpoint_header *header, struct error *error)
{
    const struct run_description *run = &writer->run;
    if (!header->layout)
        return bad_input(error, "%s holds results, but no checkpoint", saved->path);
    if (saved->run.trace_identity != run->trace_identity)
        return bad_input(error,
                         "%s is a checkpoint of another trace: the contents of %s differ "
                         "from those of %s when it was saved",
                         saved->path, run->trace_name, saved->run.trace_name);
    char *keys = differing_keys(saved->run.config, run->config);
    if (keys) {
        bad_input(error, "%s is a checkpoint of another config, which differs in %s", saved->path,
                  keys);
        free(keys);
        return false;
    }
    if (saved->run.model_version != run->model_version ||
        header->layout != layout_signature(writer))
        return bad_input(error,
                         "%s is a checkpoint of another model (version %u, of warploom %s), which "
                         "this one (version %u) cannot continue; `warploom report` still reads it",
                         saved->path, saved->run.model_version, saved->version, run->model_version);
    return true;
}

static bool read_state(const struct h5_input *input, const char *path,
                       const struct checkpoint_header *header, struct buffer *state,
                       struct error *error)
{
    SCOPED_ID dataset = H5Dopen2(input->file, path, H5P_DEFAULT);
    hsize_t shape[MAX_AXES];
    uint64_t words = header->bytes / sizeof words + 1;
    if (h5_shape(dataset, shape) != 2 || shape[0] != words || shape[1] != 1)
        return input_is_damaged(input, path, error);
    buffer_reserve(state, words * sizeof words);
    state->size = header->bytes;
    return (h5_read_rows(dataset, H5T_NATIVE_UINT64, 0, words, state->data) &&
            XXH3_64bits(state->data, state->size) == header->checksum) ||
           input_is_damaged(input, path, error);
}

static bool take_over(struct results_writer *writer, const struct results *saved,
                      struct error *error)
{
    for (unsigned i = 0; i < STREAM_COUNT; i++)
        if (writer_has_stream(writer, i))
            stream_copy_from(writer->streams[i], opened(saved)->input.file);
    for (uint32_t i = 0; i < saved->kernel_count; i++)
        writer_keep_kernel(writer, &saved->kernels[i]);
    writer->digest = saved->digest;
    return output_is_sound(&writer->output, error);
}

bool results_resume(struct results_writer *writer, const char *checkpoint_path,
                    struct buffer *state, struct error *error)
{
    struct results *saved = results_open(checkpoint_path, error);
    if (!saved)
        return false;
    struct h5_input *input = &opened(saved)->input;
    struct array_layout layout = state_layout();
    struct checkpoint_header header;
    input_attributes(input, layout.path, &checkpoint_fields, &header);
    bool ok = check_same_run(writer, saved, &header, error) &&
              read_state(input, layout.path, &header, state, error) &&
              take_over(writer, saved, error);
    results_free(saved);
    return ok;
}
