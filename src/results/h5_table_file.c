#include "results/h5_table_file.h"

#include "results/h5_output.h"

bool table_file_write(const char *path, const struct table_file *file, struct error *error)
{
    struct h5_output output;
    bool ok = output_create(&output, path, error);
    if (ok) {
        output_attributes(&output, "/", file->header_fields, file->header);
        output_table(&output, file->layout, file->rows, file->row_count);
        ok = output_commit(&output, false, error);
    }
    output_close(&output);
    return ok;
}
