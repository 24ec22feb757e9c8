#include "config/gpgpusim/tokens.h"

#include <string.h>

static const char BLANKS[] = " \t\v\f\r";

/* A quoted token may span lines. Its pieces move down to join with single spaces. */
static char *join_piece(char *end, const char *piece)
{
    size_t length = strlen(piece);
    *end++ = ' ';
    memmove(end, piece, length + 1);
    return end + length;
}

bool split_tokens(char *text, const char *name, struct buffer *tokens, struct error *error)
{
    char *quoted_end = nullptr; /* of the last token, while its quote is open */
    unsigned token_line = 0;
    for (unsigned line_number = 1; text; line_number++) {
        char *line = strsep(&text, "\n"), *rest = nullptr;
        line[strcspn(line, "#")] = '\0';
        for (char *word = strtok_r(line, BLANKS, &rest); word;
             word = strtok_r(nullptr, BLANKS, &rest)) {
            if (quoted_end) {
                quoted_end = join_piece(quoted_end, word);
            } else {
                bool opens = word[0] == '"';
                token_line = line_number;
                *BUFFER_PUSH(tokens, struct token) = (struct token){word + opens, token_line};
                quoted_end = opens ? word + strlen(word) : nullptr;
                if (!word[opens])
                    continue;
            }
            if (quoted_end && quoted_end[-1] == '"') {
                quoted_end[-1] = '\0';
                quoted_end = nullptr;
            }
        }
    }
    return !quoted_end || bad_input(error, "%s:%u: this quote is never closed", name, token_line);
}
