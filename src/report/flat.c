#include "report/flat.h"

#include "report/words.h"

#include <csv.h>
#include <inttypes.h>
#include <jansson.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

void flatten(struct flat_record *record, const struct config *config, const struct totals *totals)
{
    analyse(config, totals, &record->analysis);
    record->parts[0] = (struct flat_part){&total_fields, totals};
    record->parts[1] = (struct flat_part){&figure_fields, &record->analysis};
}

static void write_number(FILE *out, const struct field *field, const void *row)
{
    double number = field_number(field, row);
    if (field->type == FIELD_FLAG)
        fputs_unlocked(number != 0 ? "true" : "false", out);
    else if (number == 0 || !isfinite(number))
        fputs_unlocked(field->type == FIELD_DOUBLE ? "0.0" : "0", out);
    else if (field->type == FIELD_DOUBLE)
        fprintf(out, "%.17g", number);
    else
        fprintf(out, "%" PRIu64, field_unsigned(field, row));
}

void write_json_text(FILE *out, const char *text)
{
    /* In ASCII, so that no control character of any kind reaches a terminal. */
    json_t *string = json_string(text);
    json_dumpf(string, out, JSON_ENCODE_ANY | JSON_ENSURE_ASCII);
    json_decref(string);
}

void write_json_value(FILE *out, const struct field *field, const void *row)
{
    const char *text = field_text(field, row);
    if (text)
        write_json_text(out, text);
    else
        write_number(out, field, row);
}

void write_csv_text(FILE *out, const char *text)
{
    char *shown = printable(text), first = shown[strspn(shown, " ")];
    char *cell = format_text("%s%s", first && strchr("=+-@", first) ? "'" : "", shown);
    csv_fwrite(out, cell, strlen(cell));
    free(cell);
    free(shown);
}

void write_csv_value(FILE *out, const struct field *field, const void *row)
{
    const char *text = field_text(field, row);
    if (text)
        write_csv_text(out, text);
    else
        write_number(out, field, row);
}
