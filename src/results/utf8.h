/* Traces and paths are bytes, but HDF5's strings and JSON must be UTF-8. */
#pragma once

/* A copy with U+FFFD for each invalid sequence; "" for nullptr. The caller frees it. */
char *valid_utf8(const char *bytes);

/* Does the same within an array, cutting the text to fit and filling the rest with zeros. */
void copy_valid_utf8(char *array, unsigned size, const char *bytes);
