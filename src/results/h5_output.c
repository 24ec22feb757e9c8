#include "results/h5_output.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { CHECKED_ROWS = 1024 }; /* under one checksum */

static const struct field text_field = {.type = FIELD_TEXT};

hid_t output_check(struct h5_output *output, hid_t result)
{
    if (result < 0 && !output->has_failed) {
        output->has_failed = true;
        output->failure = errno;
    }
    errno = 0;
    return result;
}

bool output_is_sound(const struct h5_output *output, struct error *error)
{
    return !output->has_failed ||
           fault(error, "cannot write %s: %s", output->staged.path,
                 output->failure ? strerror(output->failure) : "the HDF5 library failed");
}

bool output_create(struct h5_output *output, const char *path, struct error *error)
{
    *output = (struct h5_output){.file = H5I_INVALID_HID};
    if (!staged_begin(&output->staged, path, error))
        return false;
    SCOPED_ID access = h5_file_access();
    /* Chunks are written past the cache, which would therefore go stale. */
    H5Pset_cache(access, 0, 0, 0, 0);
    /* A few dozen attributes or links are cheaper in an object's header than in a heap and tree. */
    SCOPED_ID creation = H5Pcreate(H5P_FILE_CREATE);
    H5Pset_attr_phase_change(creation, 64, 32);
    H5Pset_link_phase_change(creation, 64, 32);
    output->file =
        output_check(output, H5Fcreate(output->staged.temporary, H5F_ACC_EXCL, creation, access));
    return output_is_sound(output, error);
}

static void close_file(struct h5_output *output)
{
    if (output->file >= 0)
        output_check(output, H5Fclose(output->file));
    output->file = H5I_INVALID_HID;
}

bool output_commit(struct h5_output *output, bool durably, struct error *error)
{
    close_file(output);
    return output_is_sound(output, error) && staged_commit(&output->staged, durably, error);
}

void output_close(struct h5_output *output)
{
    close_file(output);
    staged_close(&output->staged);
}

void output_group(struct h5_output *output, const char *path)
{
    hid_t group = H5Gcreate2(output->file, path, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
    output_check(output, H5Gclose(output_check(output, group)));
}

/* A count of 0 writes one value rather than a list. */
static void write_attribute(struct h5_output *output, hid_t object, const char *name,
                            const struct field *field, const void *values, hsize_t count)
{
    SCOPED_ID type = h5_field_type(field);
    SCOPED_ID space = count ? H5Screate_simple(1, &count, nullptr) : H5Screate(H5S_SCALAR);
    SCOPED_ID attribute =
        output_check(output, H5Acreate2(object, name, type, space, H5P_DEFAULT, H5P_DEFAULT));
    output_check(output, H5Awrite(attribute, type, values));
}

void output_attributes(struct h5_output *output, const char *path, const struct field_list *fields,
                       const void *row)
{
    SCOPED_ID object = output_check(output, H5Oopen(output->file, path, H5P_DEFAULT));
    FOR_EACH_FIELD (field, fields)
        write_attribute(output, object, field->info.key, field, (const char *)row + field->offset,
                        0);
}

/* Writes one member of each column's counter_info as a list, unless all are empty. */
static void write_column_texts(struct h5_output *output, hid_t dataset, const char *name,
                               const void *first, size_t member, size_t stride, unsigned count)
{
    const char **texts = allocate(count, sizeof *texts);
    bool is_empty = true;
    for (size_t i = 0; i < count; i++) {
        memcpy(&texts[i], (const char *)first + i * stride + member, sizeof *texts);
        is_empty &= !*texts[i];
    }
    if (!is_empty)
        write_attribute(output, dataset, name, &text_field, texts, count);
    free(texts);
}

static void describe(struct h5_output *output, hid_t dataset, const char *meaning,
                     const struct counter_info *first, size_t stride, unsigned count)
{
    write_attribute(output, dataset, "meaning", &text_field, &meaning, 0);
    write_column_texts(output, dataset, "units", first, offsetof(struct counter_info, unit), stride,
                       count);
    write_column_texts(output, dataset, "meanings", first, offsetof(struct counter_info, meaning),
                       stride, count);
    write_column_texts(output, dataset, "nsight", first, offsetof(struct counter_info, nsight),
                       stride, count);
}

void output_describe_table(struct h5_output *output, hid_t dataset,
                           const struct table_layout *layout)
{
    const struct field *first = layout->fields->items;
    describe(output, dataset, layout->meaning, &first->info, sizeof *first, layout->fields->count);
}

void output_describe_array(struct h5_output *output, hid_t dataset,
                           const struct array_layout *layout)
{
    const struct counter_info *first = layout->columns.items;
    unsigned count = layout->columns.count;
    write_column_texts(output, dataset, "columns", first, offsetof(struct counter_info, key),
                       sizeof *first, count);
    describe(output, dataset, layout->meaning, first, sizeof *first, count);
    if (layout->row_names.count)
        write_column_texts(output, dataset, "rows", layout->row_names.items,
                           offsetof(struct counter_info, key), sizeof *first,
                           layout->row_names.count);
}

void output_table(struct h5_output *output, const struct table_layout *layout, const void *rows,
                  size_t count)
{
    SCOPED_ID in_memory = h5_row_type(layout->fields, layout->row_size);
    SCOPED_ID in_file = h5_row_type(layout->fields, 0);
    SCOPED_ID space = H5Screate_simple(1, &(hsize_t){count}, nullptr);
    SCOPED_ID transfer = h5_transfer(count * layout->row_size);
    SCOPED_ID creation = H5Pcreate(H5P_DATASET_CREATE);
    if (count) {
        H5Pset_chunk(creation, 1, &(hsize_t){min_of(count, CHECKED_ROWS)});
        H5Pset_fletcher32(creation);
    }
    hid_t dataset = output_check(output, H5Dcreate2(output->file, layout->path, in_file, space,
                                                    H5P_DEFAULT, creation, H5P_DEFAULT));
    if (count)
        output_check(output, H5Dwrite(dataset, in_memory, H5S_ALL, H5S_ALL, transfer, rows));
    output_describe_table(output, dataset, layout);
    output_check(output, H5Dclose(dataset));
}
