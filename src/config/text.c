#include "config/text.h"

#include "base/memory.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool skip(const char **text, const char *prefix)
{
    bool is_there = **text == *prefix && strncmp(*text, prefix, strlen(prefix)) == 0;
    *text += is_there ? strlen(prefix) : 0;
    return is_there;
}

/* Joining files leaves byte-order marks in the middle, and pasting from the web no-break spaces. */
static void normalise(char *text)
{
    char *out = text;
    for (const char *in = text; *in;) {
        if (skip(&in, "\r\n") || skip(&in, "\r"))
            *out++ = '\n';
        else if (skip(&in, "\u00a0"))
            *out++ = ' ';
        else if (!skip(&in, "\ufeff"))
            *out++ = *in++;
    }
    *out = '\0';
}

static bool read_into(char *text, FILE *file, const char *path, struct error *error)
{
    size_t size = fread(text, 1, MAX_CONFIG_BYTES + 1, file);
    if (ferror(file))
        return bad_input(error, "cannot read %s: %s", path, strerror(errno));
    if (size > MAX_CONFIG_BYTES)
        return bad_input(error, "%s is too large for a config: the limit is %d bytes", path,
                         MAX_CONFIG_BYTES);
    if (memchr(text, '\0', size))
        return bad_input(error, "%s is binary or UTF-16; save a config as UTF-8 text", path);
    normalise(text);
    return true;
}

char *read_config_text(const char *path, struct error *error)
{
    FILE *file = fopen(path, "re");
    if (!file) {
        bad_input(error, "cannot read %s: %s", path, strerror(errno));
        return nullptr;
    }
    char *room = allocate(MAX_CONFIG_BYTES + 1, 1);
    char *text = read_into(room, file, path, error) ? format_text("%s", room) : nullptr;
    free(room);
    fclose(file);
    return text;
}

char *path_beside(const char *neighbour, const char *name)
{
    const char *slash = strrchr(neighbour, '/');
    int folder_length = slash && name[0] != '/' ? (int)(slash + 1 - neighbour) : 0;
    return format_text("%.*s%s", folder_length, neighbour, name);
}

char *trim_blanks(char *text)
{
    while (isspace((unsigned char)*text))
        text++;
    char *end = text + strlen(text);
    while (end > text && isspace((unsigned char)end[-1]))
        end--;
    *end = '\0';
    return text;
}
