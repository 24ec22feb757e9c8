/* A self-contained page: data as JSON, and the scripts of web/ that draw it. Users' text reaches
 * the page only as JSON, and the scripts put it only in text nodes. */
#pragma once

#include <jansson.h>
#include <stdio.h>

void page_begin(FILE *out);

/* Adds data that a script gets with `pageData(id)`. Takes over `data`. */
void page_add_data(FILE *out, const char *id, json_t *data);
/* Between these two, the caller prints JSON that holds no text of a user's. */
void page_begin_data(FILE *out, const char *id);
void page_end_data(FILE *out);

/* Adds the chart library, then the named scripts of web/, a list ended by nullptr. The last of them
 * defines `drawPage(root)`. */
void page_end(FILE *out, const char *const *scripts);

/* A whole page of tables and plots. Takes over `content`, whose form web/plots.js describes. */
void page_of_plots(FILE *out, json_t *content);
