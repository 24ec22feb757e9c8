/* Numbers and units as Nsight Compute prints them, which follows the user's locale. */
#pragma once

enum decimal_mark { DECIMAL_POINT, DECIMAL_COMMA, DECIMAL_UNKNOWN };

struct reading {
    double value; /* NaN if the text is no number with this decimal mark */
    double step;  /* the worth of its last decimal; 0 if it has none */
};

/* Groups of digits may be set apart by the other mark, spaces or apostrophes. */
struct reading read_number(const char *text, enum decimal_mark mark);

enum dimension {
    DIMENSION_COUNT,
    DIMENSION_BYTES,
    DIMENSION_SECONDS,
    DIMENSION_PERCENT,
    DIMENSION_PER_SECOND,
    DIMENSION_UNKNOWN,
};

struct scaled_unit {
    enum dimension dimension;
    double scale; /* to the base unit: 1e6 for Mbyte */
};

struct scaled_unit read_unit(const char *text);
