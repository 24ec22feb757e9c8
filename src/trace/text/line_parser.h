/* Turns instruction lines into steps. Nearly every line repeats the one that last followed its
 * predecessor, so the parser predicts that one and compares text, and reads fields only for news.
 */
#pragma once

#include "trace/text/kernel_file.h"

struct line_parser;

struct line_parser *line_parser_create(const struct conversion *conversion);
void line_parser_free(struct line_parser *parser);

/* Takes lines from `*text`, passing over blank ones, until `limit` or until `*count` is used up.
 * Returns nullptr, or what is wrong with the line at which it leaves `*text`. */
const char *parse_lines(struct line_parser *parser, const char **text, const char *limit,
                        uint64_t *count);
