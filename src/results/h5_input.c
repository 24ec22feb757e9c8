#include "results/h5_input.h"

#include "results/utf8.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

bool input_open(struct h5_input *input, const char *path, struct error *error)
{
    *input = (struct h5_input){.file = H5I_INVALID_HID};
    input->path = input_own(input, valid_utf8(path));
    struct stat status;
    if (stat(path, &status) != 0 || access(path, R_OK) != 0)
        return bad_input(error, "cannot read %s: %m", path);
    if (!S_ISREG(status.st_mode))
        return bad_input(error, "%s is %s, not a results file", path,
                         S_ISDIR(status.st_mode) ? "a directory" : "a pipe or a device");
    SCOPED_ID properties = h5_file_access();
    input->file = H5Fopen(path, H5F_ACC_RDONLY, properties);
    if (input->file >= 0)
        return true;
    if (H5Fis_hdf5(path) > 0)
        return bad_input(error, "%s is cut short or damaged", path);
    return bad_input(error, "%s is not a results file: it is not in HDF5's format", path);
}

void input_close(struct h5_input *input)
{
    h5_release(&input->file);
    for (size_t i = 0; i < BUFFER_COUNT(&input->owned, void *); i++)
        free(BUFFER_ITEMS(&input->owned, void *)[i]);
    buffer_free(&input->owned);
}

void *input_own(struct h5_input *input, void *memory)
{
    *BUFFER_PUSH(&input->owned, void *) = memory;
    return memory;
}

bool input_is_damaged(const struct h5_input *input, const char *path, struct error *error)
{
    return bad_input(error, "%s is damaged: cannot read /%s", input->path, path);
}

/* Makes sure that a value from a file is one that its C type allows. */
static void tame(const struct field *field, void *row)
{
    char *place = (char *)row + field->offset;
    if (field->type == FIELD_CHARS) {
        char text[field->size];
        copy_valid_utf8(text, field->size, place);
        memcpy(place, text, field->size);
    } else if (field->type == FIELD_FLAG) {
        *place = (char)(*place != 0);
    } else if (field->type == FIELD_ENUM && field_unsigned(field, row) >= field->names->count) {
        memset(place, 0, field->size);
    }
}

static void own_text(struct h5_input *input, const struct field *field, void *row)
{
    if (field->type != FIELD_TEXT)
        return;
    char **text = (char **)((char *)row + field->offset), *read = *text;
    *text = input_own(input, valid_utf8(read));
    H5free_memory(read);
}

void input_attributes(struct h5_input *input, const char *path, const struct field_list *fields,
                      void *row)
{
    FOR_EACH_FIELD (field, fields) {
        SCOPED_ID attribute =
            H5Aopen_by_name(input->file, path, field->info.key, H5P_DEFAULT, H5P_DEFAULT);
        SCOPED_ID space = H5Aget_space(attribute);
        SCOPED_ID type = h5_field_type(field);
        char *place = (char *)row + field->offset;
        if (H5Sget_simple_extent_npoints(space) != 1 || H5Aread(attribute, type, place) < 0)
            memset(place, 0, field->size);
        tame(field, row);
        own_text(input, field, row);
    }
}

uint64_t input_length(const struct h5_input *input, const char *path)
{
    SCOPED_ID dataset = H5Dopen2(input->file, path, H5P_DEFAULT);
    hsize_t shape[MAX_AXES];
    return h5_shape(dataset, shape) ? shape[0] : 0;
}

struct h5_table h5_table_open(const struct h5_input *input, const struct table_layout *layout)
{
    hid_t type = h5_row_type(layout->fields, layout->row_size);
    return (struct h5_table){layout, rows_open(input->file, layout->path, type)};
}

bool h5_table_read(struct h5_table *table, uint64_t first, size_t count, void *rows)
{
    size_t size = table->layout->row_size;
    if (table->rows.axes != 1)
        return false;
    for (size_t i = 0; i < count; i++) {
        const void *row = rows_at(&table->rows, first + i);
        if (!row)
            return false;
        memcpy((char *)rows + i * size, row, size);
    }
    FOR_EACH_FIELD (field, table->layout->fields)
        for (size_t i = 0; field->type != FIELD_UNSIGNED && i < count; i++)
            tame(field, (char *)rows + i * size);
    return true;
}

void h5_table_close(struct h5_table *table)
{
    rows_close(&table->rows);
}

void *input_table(struct h5_input *input, const struct table_layout *layout, size_t *count,
                  struct error *error)
{
    *count = input_length(input, layout->path);
    char *rows = input_own(input, allocate(*count, layout->row_size));
    struct h5_table table = h5_table_open(input, layout);
    bool ok =
        h5_table_read(&table, 0, *count, rows) || input_is_damaged(input, layout->path, error);
    h5_table_close(&table);
    for (unsigned i = 0; ok && i < layout->fields->count; i++)
        for (size_t row = 0; row < *count; row++)
            own_text(input, &layout->fields->items[i], rows + row * layout->row_size);
    return ok ? rows : nullptr;
}
