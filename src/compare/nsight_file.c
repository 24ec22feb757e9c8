#include "compare/nsight.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

static bool read_whole(FILE *file, const char *path, struct buffer *text, struct error *error)
{
    enum { PIECE = 1 << 20 };
    do {
        void *piece = buffer_extend(text, PIECE);
        size_t size = fread(piece, 1, PIECE, file);
        text->size -= PIECE - size;
        if (ferror(file))
            return bad_input(error, "%s: %s", path, strerror(errno));
        if (text->size > NSIGHT_MOST_BYTES)
            return bad_input(error, "%s: larger than 1 GiB; export fewer metrics", path);
        if (memchr(piece, 0, size))
            return bad_input(error,
                             "%s: not UTF-8 text; save a UTF-16 file as UTF-8, or export a report "
                             "with ncu --import REPORT --csv --page raw",
                             path);
    } while (!feof(file));
    return true;
}

bool nsight_read(const char *path, const struct nsight_request *request,
                 struct nsight_export *export, struct error *error)
{
    FILE *file = fopen(path, "rb");
    if (!file)
        return bad_input(error, "%s: %s", path, strerror(errno));
    struct buffer text = {};
    bool is_read = read_whole(file, path, &text, error) &&
                   nsight_parse(path, (const char *)text.data, text.size, request, export, error);
    fclose(file);
    buffer_free(&text);
    return is_read;
}
