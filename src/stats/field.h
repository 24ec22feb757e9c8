/* Describes a struct member by member, so that HDF5 tables, JSON, CSV and the reference all come
 * from one list. */
#pragma once

#include "stats/catalog.h"

#include <stddef.h>

enum field_type {
    FIELD_UNSIGNED, /* of any width */
    FIELD_DOUBLE,
    FIELD_FLAG,
    FIELD_ENUM,
    FIELD_CHARS, /* an array that holds a string */
    FIELD_TEXT,  /* a pointer to a string */
};

struct field {
    struct counter_info info;
    enum field_type type;
    uint32_t offset, size;
    const struct name_list *names; /* an enum's */
};

struct field_list {
    const struct field *items;
    unsigned count;
};

#define FOR_EACH_FIELD(item, list)                                                                 \
    for (const struct field *item = (list)->items; item < (list)->items + (list)->count; item++)

#define MEMBER_OF(row, member) (((row *)0)->member)
#define FIELD_TYPE_OF(value)                                                                       \
    _Generic(value,                                                                                \
        double: FIELD_DOUBLE,                                                                      \
        bool: FIELD_FLAG,                                                                          \
        char *: FIELD_CHARS,                                                                       \
        const char *: FIELD_TEXT,                                                                  \
        default: FIELD_UNSIGNED)
#define FIELD_PLACE(row, member) offsetof(row, member), sizeof(MEMBER_OF(row, member))

#define NSIGHT_FIELD(row, member, key, unit, nsight, meaning)                                      \
    {{key, unit, nsight, meaning},                                                                 \
     FIELD_TYPE_OF(MEMBER_OF(row, member)),                                                        \
     FIELD_PLACE(row, member),                                                                     \
     nullptr}
#define FIELD(row, member, key, unit, meaning) NSIGHT_FIELD(row, member, key, unit, "", meaning)
#define ENUM_FIELD(row, member, key, names, meaning)                                               \
    {{key, "", "", meaning}, FIELD_ENUM, FIELD_PLACE(row, member), &(names)}

uint64_t field_unsigned(const struct field *field, const void *row); /* flags and enums too */
double field_number(const struct field *field, const void *row);
/* nullptr for a number or a flag. */
const char *field_text(const struct field *field, const void *row);
/* The fields' bytes, without gaps. */
size_t fields_size(const struct field_list *fields);
