/* A comparison in each format. */
#pragma once

#include <stdio.h>

#include "compare/comparison.h"
#include "report/words.h"

void print_comparison_text(FILE *out, const struct comparison *comparison);
void print_comparison_json(FILE *out, const struct comparison *comparison);
void print_comparison_html(FILE *out, const struct comparison *comparison);

json_t *json_figure(double value);   /* null for NaN, and an integer where it is whole */
json_t *json_owned_text(char *text); /* frees the text */
struct words in_words(const struct measure *measure, double value);
