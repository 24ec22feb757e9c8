#include "stats/field.h"

static const void *place(const struct field *field, const void *row)
{
    return (const char *)row + field->offset;
}

uint64_t field_unsigned(const struct field *field, const void *row)
{
    const void *value = place(field, row);
    switch (field->size) {
    case sizeof(uint8_t):
        return *(const uint8_t *)value;
    case sizeof(uint16_t):
        return *(const uint16_t *)value;
    case sizeof(uint32_t):
        return *(const uint32_t *)value;
    default:
        return *(const uint64_t *)value;
    }
}

double field_number(const struct field *field, const void *row)
{
    if (field->type == FIELD_DOUBLE)
        return *(const double *)place(field, row);
    return (double)field_unsigned(field, row);
}

const char *field_text(const struct field *field, const void *row)
{
    switch (field->type) {
    case FIELD_ENUM:
        return field->names->names[field_unsigned(field, row)];
    case FIELD_CHARS:
        return place(field, row);
    case FIELD_TEXT:
        return *(const char *const *)place(field, row);
    default:
        return nullptr;
    }
}

size_t fields_size(const struct field_list *fields)
{
    size_t size = 0;
    for (unsigned i = 0; i < fields->count; i++)
        size += fields->items[i].size;
    return size;
}
