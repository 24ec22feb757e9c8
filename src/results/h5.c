#include "results/h5.h"

void h5_release(const hid_t *id)
{
    if (*id >= 0)
        H5Idec_ref(*id);
}

hid_t h5_file_access(void)
{
    /* HDF5's exit handler crashes on a file whose close has failed, as on a full disk. */
    H5dont_atexit();
    H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
    hid_t access = H5Pcreate(H5P_FILE_ACCESS);
    /* The oldest format whose metadata has checksums. */
    H5Pset_libver_bounds(access, H5F_LIBVER_V18, H5F_LIBVER_V110);
    /* Nobody sees a file while it is written, and many cluster file systems have no locks. */
    H5Pset_file_locking(access, false, true);
    return access;
}

hid_t h5_transfer(size_t bytes)
{
    /* By default HDF5 clears a whole MiB for each conversion, however small. */
    hid_t transfer = H5Pcreate(H5P_DATASET_XFER);
    H5Pset_buffer(transfer, min_of(bytes + (16 << 10), 1 << 20), nullptr, nullptr);
    return transfer;
}

static hid_t unsigned_type(size_t size)
{
    return size == 1   ? H5T_NATIVE_UINT8
           : size == 2 ? H5T_NATIVE_UINT16
           : size == 4 ? H5T_NATIVE_UINT32
                       : H5T_NATIVE_UINT64;
}

static hid_t enum_type(hid_t base, const struct name_list *names)
{
    hid_t type = H5Tenum_create(base);
    for (uint32_t value = 0; value < names->count; value++) {
        uint8_t byte = (uint8_t)value;
        H5Tenum_insert(type, names->names[value], H5Tget_size(base) == 1 ? &byte : (void *)&value);
    }
    return type;
}

static hid_t string_type(size_t size)
{
    hid_t type = H5Tcopy(H5T_C_S1);
    H5Tset_size(type, size);
    H5Tset_cset(type, H5T_CSET_UTF8);
    return type;
}

hid_t h5_field_type(const struct field *field)
{
    /* h5py reads this enum as a bool. */
    static const char *const truths[] = {"FALSE", "TRUE"};
    switch (field->type) {
    case FIELD_UNSIGNED:
        return H5Tcopy(unsigned_type(field->size));
    case FIELD_DOUBLE:
        return H5Tcopy(H5T_NATIVE_DOUBLE);
    case FIELD_FLAG:
        return enum_type(H5T_NATIVE_INT8, &(struct name_list)LIST_OF(truths));
    case FIELD_ENUM:
        return enum_type(unsigned_type(field->size), field->names);
    case FIELD_CHARS:
        return string_type(field->size);
    default:
        return string_type(H5T_VARIABLE);
    }
}

hid_t h5_row_type(const struct field_list *fields, size_t size)
{
    size_t packed_offset = 0;
    hid_t row = H5Tcreate(H5T_COMPOUND, size ? size : fields_size(fields));
    FOR_EACH_FIELD (field, fields) {
        SCOPED_ID type = h5_field_type(field);
        if (H5Tinsert(row, field->info.key, size ? field->offset : packed_offset, type) < 0)
            panic("the column %s is declared twice", field->info.key);
        packed_offset += field->size;
    }
    return row;
}

int h5_shape(hid_t dataset, hsize_t shape[MAX_AXES])
{
    SCOPED_ID space = H5Dget_space(dataset);
    int axes = H5Sget_simple_extent_ndims(space);
    return axes > 0 && axes <= MAX_AXES ? H5Sget_simple_extent_dims(space, shape, nullptr) : 0;
}

bool h5_read_rows(hid_t dataset, hid_t type, uint64_t first, uint64_t count, void *rows)
{
    hsize_t start[MAX_AXES] = {first}, shape[MAX_AXES];
    int axes = h5_shape(dataset, shape);
    if (!axes || first > shape[0] || count > shape[0] - first)
        return false;
    shape[0] = count;
    SCOPED_ID in_file = H5Dget_space(dataset);
    SCOPED_ID in_memory = H5Screate_simple(axes, shape, nullptr);
    SCOPED_ID transfer = h5_transfer(count * H5Tget_size(type));
    return !count ||
           (H5Sselect_hyperslab(in_file, H5S_SELECT_SET, start, nullptr, shape, nullptr) >= 0 &&
            H5Dread(dataset, type, in_memory, in_file, transfer, rows) >= 0);
}
